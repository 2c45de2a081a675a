package policy_test

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/dashscope"
	"github.com/arena/arena/executor/fetch"
	"github.com/arena/arena/executor/git"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
)

const allow, ask, deny = runtime.Allow, runtime.Ask, runtime.Deny

type args = map[string]any

var sandboxed = policy.Environment{Sandboxed: func(context.Context) bool { return true }}

// reporter is a testing.TB or a *rapid.T.
type reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func check(t reporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func openWorkspace(t reporter, dir string) *workspace.Workspace {
	t.Helper()
	check(t, os.MkdirAll(dir, 0o700))
	w, err := workspace.New(dir, workspace.Options{Virtual: true})
	check(t, err)
	return w
}

func link(t *testing.T, w *workspace.Workspace, name, target string) {
	t.Helper()
	if err := os.Symlink(target, filepath.Join(w.Dir(), name)); err != nil {
		t.Skipf("no symbolic links here: %v", err)
	}
}

// newPolicy returns the rules in file, and then more.
func newPolicy(t reporter, w *workspace.Workspace, file string, more ...policy.Rule) *policy.Policy {
	t.Helper()
	rules, err := policy.Parse("policy.yaml", []byte(cmp.Or(file, "rules: []")))
	check(t, err)
	p, err := policy.New(policy.Options{Rules: append(rules, more...), Workspace: w})
	check(t, err)
	return p
}

// request is the model's call of a built-in tool, or else of the host's.
func request(profile, tool string, arguments args) runtime.Request {
	params, _ := json.Marshal(arguments)
	r := runtime.Request{
		Tool: registry.Descriptor{Name: tool}, Params: params,
		Origin: executor.Origin{Kind: executor.FromModel}, Scope: runtime.Scope{Profile: profile},
	}
	for _, known := range builtinTools {
		if known, ok := known.(*executor.Tool); ok && known.Name == tool {
			r.Tool = known.Descriptor
		}
	}
	return r
}

var builtinTools = func() []executor.ToolExecutor {
	paid, _ := dashscope.Tools(dashscope.Options{Getenv: func(name string) string { return map[string]string{"DASHSCOPE_API_KEY": "unused"}[name] }})
	return slices.Concat(builtin.Tools(builtin.Options{}), paid, git.Tools(git.Options{}), []executor.ToolExecutor{fetch.Tool(fetch.Options{})})
}()

func bash(command string) runtime.Request {
	return request(policy.Chat, "bash", args{"command": command})
}

func onFile(tool, path string) runtime.Request { return request(policy.Chat, tool, args{"path": path}) }

// want checks a decision, and its rule unless that is empty.
func want(t reporter, p *policy.Policy, r runtime.Request, effect runtime.Effect, rule string) {
	t.Helper()
	got := p.Decide(context.Background(), r)
	if got.Effect != effect || rule != "" && got.Rule != rule || got.Rule == "" {
		t.Errorf("%s %.200s as %q: got %+v, want %s %s", r.Tool.Name, r.Params, r.Scope.Profile, got, effect, rule)
	}
}

func wantCommands(t reporter, p *policy.Policy, effect runtime.Effect, rule string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		want(t, p, bash(command), effect, rule)
	}
}
