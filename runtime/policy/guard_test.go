package policy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
)

func TestBroadRulesLiftNoGuard(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	link(t, w, "notes.txt", ".env")
	env := policy.Environment{Sandboxed: sandboxed.Sandboxed, PolicyFile: filepath.Join(w.Dir(), "ci", "policy.yaml")}
	for _, file := range []string{
		`rules: [{effect: allow}]`,
		`rules: [{effect: allow, tools: [read_file, write_file, bash]}]`,
		`rules: [{effect: allow, paths: ["**", other.key]}, {effect: allow, commands: ["cat *", "cp *", "wc .env"], redirects: "**"}]`,
	} {
		p := newPolicy(t, w, file, policy.Defaults(env)...)
		want(t, p, onFile("read_file", ".env"), ask, "default:secrets")
		want(t, p, onFile("read_file", "notes.txt"), ask, "default:secrets")
		want(t, p, onFile("write_file", ".mcp.json"), ask, "default:configuration")
		want(t, p, onFile("write_file", "CI/Policy.yaml"), ask, "default:policy-file")
		wantCommands(t, p, ask, "default:secrets", "cat .env", "cat a && cat < .env")
		wantCommands(t, p, ask, "default:policy-file", "cp a ci/policy.yaml", "cat a > ci/policy.yaml")
		want(t, p, onFile("write_file", "a.txt"), allow, "rule-1")
		wantCommands(t, p, allow, "", "cat a ci/policy.yaml")

		if why := p.Explain(t.Context(), onFile("read_file", ".env")).Skipped[2].Why; !strings.Contains(why, `".env" is guarded`) {
			t.Errorf("the rule was passed over because %s", why)
		}
	}
}

func TestARuleThatNamesAGuardedFileAllowsIt(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	check(t, os.Mkdir(filepath.Join(w.Dir(), "certs"), 0o700))
	link(t, w, "certs/link.pem", "../id_rsa")
	p := newPolicy(t, w, `
rules:
  - {name: files, effect: allow, paths: [.env.test, "certs/*.pem", .git/hooks/]}
  - {name: run, effect: allow, commands: ["node --env-file=.env *", "sh -c 'wc .env'"], redirects: .env.out}
  - {name: look, effect: allow, commands: "cat *"}
`, policy.Defaults(sandboxed)...)
	for _, path := range []string{".env.test", "/home/user/certs/a.pem", ".git/hooks/pre-commit"} {
		want(t, p, onFile("write_file", path), allow, "files")
	}
	wantCommands(t, p, allow, "run", "node --env-file=.env a.js > .env.out", "sh -c 'wc .env'")
	wantCommands(t, p, allow, "look", "node --env-file=.env a.js | cat")
	wantCommands(t, p, ask, "default:secrets", "node --env-file=.env a.js; cat .env", "node --env-file=.env id_rsa", "cat certs/link.pem")
}

func TestNoRuleOpensArenasHome(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	p := newPolicy(t, w, `rules: [{effect: allow, paths: state/policy.yaml}, {effect: allow}]`,
		policy.Defaults(policy.Environment{Home: filepath.Join(w.Dir(), "state")})...)
	want(t, p, onFile("write_file", "state/policy.yaml"), deny, "default:arena-home")
}

func TestCommandsAskBesideThePolicyFile(t *testing.T) {
	w, elsewhere := openWorkspace(t, t.TempDir()), openWorkspace(t, t.TempDir())
	link(t, w, "linked.yaml", filepath.Join(elsewhere.Dir(), "policy.yaml"))
	env := policy.Environment{Sandboxed: sandboxed.Sandboxed, PolicyFile: filepath.Join(w.Dir(), "linked.yaml")}
	p := newPolicy(t, w, `rules: [{effect: allow, commands: make}]`, policy.Defaults(env)...)
	wantCommands(t, p, ask, "default:policy-in-workspace", "python3 a.py")
	wantCommands(t, p, allow, "rule-1", "make")
	wantCommands(t, newPolicy(t, openWorkspace(t, t.TempDir()), "", policy.Defaults(env)...), allow, "default:commands", "python3 a.py")
}

func TestDefaultsForScriptsAndWidgets(t *testing.T) {
	p := newPolicy(t, nil, "", policy.Defaults(sandboxed)...)
	from := func(origin executor.OriginKind, source string, hints registry.Hints) runtime.Request {
		return runtime.Request{Tool: registry.Descriptor{Name: "t", Source: source, Hints: hints}, Origin: executor.Origin{Kind: origin}}
	}
	want(t, p, from(executor.FromModel, "script", registry.Hints{}), allow, "default:scripts")
	want(t, p, from(executor.FromModel, "script:t", registry.Hints{Destructive: true}), allow, "default:scripts")
	want(t, p, from(executor.FromModel, "scripted", registry.Hints{}), ask, "default:other-tools")
	want(t, p, from(executor.FromWidget, "mcp:a", registry.Hints{WidgetOnly: true}), allow, "default:view-tools")
	want(t, p, from(executor.FromWidget, "mcp:a", registry.Hints{WidgetOnly: true, Destructive: true}), ask, "default:other-tools")
	want(t, p, from(executor.FromWidget, "mcp:a", registry.Hints{}), ask, "default:other-tools")
	want(t, p, from(executor.FromHost, "mcp:a", registry.Hints{WidgetOnly: true}), ask, "default:other-tools")
	for _, profile := range []string{policy.Chat, policy.Headless, policy.Gateway, policy.Interactive, ""} {
		for _, tool := range []string{"show_widget", "patch_widget", "unmount_widget", "reload_widget"} {
			want(t, p, request(profile, tool, nil), allow, "default:widget-tools")
		}
	}
}

func TestPathRulesCoverTheFilesThatWidgetsRead(t *testing.T) {
	p := newPolicy(t, openWorkspace(t, t.TempDir()), `rules: [{effect: deny, paths: payroll/}]`, policy.Defaults(sandboxed)...)
	const file = "payroll/may.csv"
	for _, props := range []args{{"path": file}, {"source": args{"path": file}}} {
		want(t, p, request("", "show_widget", args{"props": props}), deny, "rule-1")
	}
	for pointer, value := range map[string]any{"/path": file, "/source/path": file, "/source": args{"path": file}, "": args{"source": args{"path": file}}} {
		want(t, p, request("", "patch_widget", args{"patch": []args{{"op": "replace", "path": pointer, "value": value}}}), deny, "rule-1")
	}
	want(t, p, request("", "patch_widget", args{"patch": []args{{"op": "replace", "path": "/title", "value": file}}}), allow, "")
}
