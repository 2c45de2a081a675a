package shell

import (
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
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

// overrides returns the variables that every command gets.
func overrides(home, dir string) []string {
	locale := "C.UTF-8"
	if goruntime.GOOS == "darwin" {
		locale = "en_US.UTF-8" // older versions have no C.UTF-8
	}
	return []string{
		"HOME=" + home, workspaceVariable + "=" + filepath.ToSlash(home), "PWD=" + dir, "LANG=" + locale, "LC_ALL=" + locale,
		// Nobody is there to edit, page or answer.
		"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
		"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "AWS_PAGER=",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
		"DEBIAN_FRONTEND=noninteractive", "TERM=dumb",
	}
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
