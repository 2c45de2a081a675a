package shell

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// workspaceVariable holds the workspace's real path in every command.
const workspaceVariable = "ARENA_WORKSPACE"

// inherited returns this process's variables without its secrets, for a command
// that has no sandbox.
func inherited() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return isSecret(strings.ToUpper(name))
	})
}

type envKey struct{}

// WithEnv returns a context whose programs get env, over what ctx gives them.
func WithEnv(ctx context.Context, env map[string]string) context.Context {
	merged := map[string]string{}
	maps.Copy(merged, envFrom(ctx))
	maps.Copy(merged, env)
	return context.WithValue(ctx, envKey{}, merged)
}

// Inherit returns ctx with the variables of call, for a program that outlives the call.
func Inherit(ctx, call context.Context) context.Context { return WithEnv(ctx, envFrom(call)) }

func envFrom(ctx context.Context) map[string]string {
	env, _ := ctx.Value(envKey{}).(map[string]string)
	return env
}

// environment returns what is laid over the inherited variables. Of two with one
// name, the later counts.
func (p Program) environment(ctx context.Context) ([]string, error) {
	locale := "C.UTF-8"
	if goruntime.GOOS == "darwin" {
		locale = "en_US.UTF-8" // older versions have no C.UTF-8
	}
	env := []string{"LANG=" + locale, "LC_ALL=" + locale}
	if !p.OwnHome {
		env = append(env, "HOME="+p.Workspace.Dir())
	}
	for name, value := range envFrom(ctx) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.ContainsRune(value, 0) {
			return nil, arenaerr.Configuration.Errorf("the variable %q cannot be passed on: a name is not empty and has no =, and neither name nor value has a NUL", name)
		}
		env = append(env, name+"="+value)
	}
	env = append(env, workspaceVariable+"="+filepath.ToSlash(p.Workspace.Dir()), "PWD="+p.Dir,
		// What reads the output cannot work an editor or a pager.
		"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
		"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "AWS_PAGER=",
		"GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "TERM=dumb")
	if p.Terminal == nil {
		env = append(env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "DEBIAN_FRONTEND=noninteractive")
	} else {
		env = append(env, "HISTFILE="+os.DevNull) // else it lands in the workspace
	}
	return append(env, p.Env...), nil
}

// isSecret judges by whole words, so that KEYBOARD and TOKENIZERS_PARALLELISM pass.
func isSecret(name string) bool {
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") { // a setting's name; git fails if one is missing
		return false
	}
	words := strings.Split(name, "_")
	switch words[0] {
	case "ARENA", "ANTHROPIC", "DASHSCOPE", "GEMINI", "LITELLM", "OPENAI":
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimSuffix(word, "S")
		return word == "KEY" || word == "PAT" || slices.ContainsFunc(
			[]string{"APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL"},
			func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}
