package policy_test

import (
	"path/filepath"
	"testing"

	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
)

func TestDefaultsByProfile(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	defaults := func(env policy.Environment) *policy.Policy { return newPolicy(t, w, "", policy.Defaults(env)...) }
	for profile, row := range map[string]struct{ edit, command, unsandboxedByFlag runtime.Effect }{
		policy.Chat: {allow, allow, ask}, policy.Headless: {allow, allow, allow}, policy.Gateway: {allow, ask, ask},
		policy.Interactive: {ask, ask, ask}, "": {ask, ask, ask}, "kiosk": {ask, ask, ask},
	} {
		p := defaults(sandboxed)
		command, online := request(profile, "bash", args{"command": "make"}), request(profile, "bash", args{"command": "make", "network": true})
		want(t, p, request(profile, "read_file", args{"path": "a"}), allow, "default:builtin-tools")
		want(t, p, request(profile, "ask_user", nil), allow, "default:builtin-tools")
		want(t, p, request(profile, "write_file", args{"path": "a"}), row.edit, "")
		want(t, p, request(profile, "edit_file", args{"path": "a"}), row.edit, "")
		want(t, p, command, row.command, "")
		want(t, p, online, ask, "default:network")
		want(t, defaults(policy.Environment{Sandboxed: sandboxed.Sandboxed, AllowNetwork: true}), online, row.command, "")
		want(t, defaults(policy.Environment{AllowNetwork: true}), command, ask, "default:unsandboxed")
		want(t, defaults(policy.Environment{AllowUnsandboxed: true}), command, row.unsandboxedByFlag, "")
	}
}

func TestDefaultsBySource(t *testing.T) {
	p := newPolicy(t, nil, `rules: [{effect: allow, commands: ls}]`, policy.Defaults(sandboxed)...)
	want(t, p, request("", "deploy", nil), allow, "default:host-tools")
	want(t, p, onFile("read_file", "a"), ask, "default:no-workspace")
	for _, source := range []string{"mcp:files", "host", "Builtin"} {
		foreign := bash("ls")
		foreign.Tool.Source = source
		want(t, p, foreign, ask, "default:other-tools")
		foreign.Tool.Hints.ReadOnly = true
		want(t, p, foreign, allow, "default:read-only-tools")
	}
}

func TestSensitiveFilesAsk(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	link(t, w, "notes.txt", ".env")
	link(t, w, ".env.local", "plain.txt")
	link(t, w, "tools", ".git/hooks")
	p := newPolicy(t, w, "", policy.Defaults(sandboxed)...)
	for _, path := range []string{".env", "./.ENV", "~/.env", "/home/user/app/.env.production", "a/../.env", "notes.txt", ".env.local", ".env.", "tls/Server.KEY", ".ssh/deploy", "id_ed25519"} {
		for _, tool := range []string{"read_file", "edit_file", "write_file", "present_file"} {
			want(t, p, onFile(tool, path), ask, "default:secrets")
		}
	}
	for _, path := range []string{".git/hooks/pre-commit", ".GIT/config", "tools/pre-push", ".git/modules/a/config", "sub/.git", ".arena/tools/a.js", "mcp.json"} {
		want(t, p, onFile("write_file", path), ask, "default:configuration")
		want(t, p, onFile("read_file", path), allow, "")
	}
	for _, path := range []string{".env.example", "env.go", "id_rsa.pub", ".gitignore", "config/hooks/a", ".env/lib/a.py"} {
		want(t, p, onFile("write_file", path), allow, "default:edits")
	}
	wantCommands(t, p, ask, "default:secrets", "cat .env", "cat < '.e'nv", "cat notes.txt", "node --env-file=.env", `cat "$PWD/.env"`, "cat .env*", "sh -c 'cat .env'", "f=.env; cat $f")
	wantCommands(t, p, ask, "default:configuration", "echo x >> .git/config", "cp a .git/hooks/pre-commit", "mkdir .arena")
	wantCommands(t, p, allow, "", "cat .env.example .git/config", "grep -r process.env .", "tar c --exclude .git .", "jq .key a.json")
	want(t, p, request(policy.Chat, "bash", args{"command": "touch pre-commit", "cwd": "tools"}), ask, "default:configuration")
}

func TestFileToolsStayOutOfArenasHome(t *testing.T) {
	dir := openWorkspace(t, t.TempDir()).Dir()
	env := policy.Environment{Sandboxed: sandboxed.Sandboxed, Home: filepath.Join(dir, "state")}
	around := openWorkspace(t, dir)
	link(t, around, "shortcut", "state")
	p := newPolicy(t, around, "", policy.Defaults(env)...)
	for _, path := range []string{"state/arena.db", "STATE/x", "shortcut/x", filepath.Join(env.Home, "x")} {
		want(t, p, onFile("read_file", path), deny, "default:arena-home")
	}
	want(t, p, onFile("read_file", "statement"), allow, "")
	wantCommands(t, p, ask, "default:unsandboxed", "ls")

	want(t, newPolicy(t, openWorkspace(t, env.Home), "", policy.Defaults(env)...), onFile("read_file", "x"), deny, "default:arena-home")

	p = newPolicy(t, openWorkspace(t, filepath.Join(env.Home, "workspaces", "one")), "", policy.Defaults(env)...)
	want(t, p, onFile("write_file", "x"), allow, "")
	want(t, p, onFile("read_file", filepath.Join(env.Home, "arena.db")), deny, "default:arena-home")
	wantCommands(t, p, allow, "", "ls")
}

func TestArenasHomeIsKnownUnderAnotherName(t *testing.T) {
	around := openWorkspace(t, t.TempDir())
	env := policy.Environment{Sandboxed: sandboxed.Sandboxed, Home: filepath.Join(around.Dir(), "state")}
	p := newPolicy(t, around, "", policy.Defaults(env)...)
	link(t, around, "state", openWorkspace(t, filepath.Join(around.Dir(), "moved")).Dir())
	want(t, p, onFile("read_file", "moved/arena.db"), deny, "default:arena-home")
}

func BenchmarkDecide(b *testing.B) {
	env := policy.Environment{Sandboxed: sandboxed.Sandboxed, Home: b.TempDir()}
	p := newPolicy(b, openWorkspace(b, b.TempDir()), "", policy.Defaults(env)...)
	for _, r := range []runtime.Request{request(policy.Chat, "weather", nil), onFile("read_file", "src/main.go"), bash("go test ./... | tail -n 5")} {
		b.Run(r.Tool.Name, func(b *testing.B) {
			for b.Loop() {
				p.Decide(b.Context(), r)
			}
		})
	}
}
