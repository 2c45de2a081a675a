package main_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

// serveConfined starts a server whose commands run in the sandbox.
func serveConfined(t *testing.T, arena *arenabin.Installation, flags ...string) *arenabin.Process {
	t.Helper()
	server := arena.Serve(flags...)
	if said := server.Stderr(); strings.Contains(said, "there is no command sandbox") && os.Getenv("CI") == "true" {
		t.Fatal(said)
	} else if strings.Contains(said, "there is no command sandbox") {
		t.Skip(said)
	}
	return server
}

// run returns all that a command printed, which must have run unasked.
func (c chat) run(command string) string {
	c.t.Helper()
	reply := c.call(rand.Text(), "bash", args{"command": command, "timeout": 100})
	result := decode[struct {
		Success bool
		Data    struct{ Stdout, Stderr string }
	}](c.t, reply)
	if !result.Success {
		c.t.Fatalf("%s: %s", command, reply)
	}
	return result.Data.Stdout + result.Data.Stderr
}

func TestCommandsKeepToTheirWorkspace(t *testing.T) {
	user, toolchain := t.TempDir(), t.TempDir()
	write(t, user, ".config/cloud/login", "the user's secret")
	write(t, toolchain, "version", "toolchain 1")
	arena := arenabin.New(t, "HOME="+user, "ARENA_SANDBOX_READ="+toolchain,
		"ARENA_TOKEN=secret-token", "ARENA_API_KEY=secret-key", "ARENA_GATEWAY_TOKEN=secret-gateway", "OTHER_TOKEN=secret-other")
	server := serveConfined(t, arena)
	mine, other := createChat(t, server, "secret-token"), createChat(t, server, "secret-token")
	other.request(http.MethodPost, "/uploads", "another's secret", "X-File-Name", "plan.txt")
	tenant := filepath.Join(arena.Home, "tenants", "local")
	contains(t, request(t, http.MethodGet, server.URL+"/api/config", "secret-token", ""), `"sandbox":true`)

	for _, path := range []string{
		filepath.Join(user, ".config/cloud/login"),
		filepath.Join(tenant, "arena.db"),
		filepath.Join(tenant, "sessions", other.SessionID, "workspace/uploads/plan.txt"),
		fmt.Sprintf("/proc/%d/environ", server.PID()),
	} {
		if read(t, path, "") == "" {
			t.Errorf("%s is empty, which shows nothing", path)
		}
		got := mine.run("cat " + path)
		contains(t, got, "Permission denied")
		lacks(t, got, "secret", "SQLite")
	}
	for _, dir := range []string{user, toolchain, arena.Home, arena.Workspace, filepath.Join(tenant, "sessions", other.SessionID, "workspace")} {
		contains(t, mine.run("touch "+dir+"/left || echo refused"), "refused")
		if _, err := os.Stat(filepath.Join(dir, "left")); err == nil {
			t.Errorf("a command wrote in %s", dir)
		}
	}
	environment := mine.run("env")
	contains(t, environment, "PATH=")
	lacks(t, environment, "secret")
	contains(t, mine.run("cat "+toolchain+"/version; echo a >own; echo b >$TMPDIR/t; cat own $TMPDIR/t"), "toolchain 1a\nb\n")
}

func TestOrdinaryWorkRunsInTheSandbox(t *testing.T) {
	arenabin.Require(t, "git", "python3", "npm", "go")
	arena := arenabin.New(t, "HOME="+os.Getenv("HOME")) // version managers keep their toolchains there
	write(t, arena.Workspace, "package.json", `{"scripts": {"test": "node -p 6*7"}}`)
	write(t, arena.Workspace, "go.mod", "module app\ngo 1.21\n")
	write(t, arena.Workspace, "word/word.go", "package word\n")
	session := createChat(t, serveConfined(t, arena), "")
	for command, want := range map[string]string{
		`git init -q; git add go.mod; git -c user.name=t -c user.email=t@example.com commit -qm first; git log --format=%s`: "first\n",
		`python3 -c "open('/home/user/a b', 'w').write('quoted')"; cat "/home/user/a b"`:                                    "quoted",
		`npm test --silent`:             "42\n",
		`go build ./word && echo built`: "built\n",
	} {
		if got := session.run(command); got != want {
			t.Errorf("%s printed %q", command, got)
		}
	}

	caches := func() int {
		found, _ := filepath.Glob(filepath.Join(arena.Home, "cache", "sandbox", "*")) // the pattern is valid
		return len(found)
	}
	before := caches()
	session.request(http.MethodDelete, "", "")
	if after := caches(); before != 1 || after != 0 {
		t.Errorf("deleting the session took its %d caches to %d", before, after)
	}
}

// listening returns a command that calls a server of the test's own, and its count of calls.
func listening(t *testing.T) (command string, calls *atomic.Int32) {
	calls = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	t.Cleanup(server.Close)
	address := strings.Replace(server.Listener.Addr().String(), ":", "/", 1)
	return `exec 3<>/dev/tcp/` + address + ` && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && head -1 <&3`, calls
}

func TestLoopbackIsClosedUntilGranted(t *testing.T) {
	command, calls := listening(t)
	online := args{"command": command, "network": true}
	arena, llm := scripted(t)
	session := createChat(t, serveConfined(t, arena), "")
	lacks(t, session.run(command), "200 OK")
	contains(t, session.call("1", "bash", online), pending)
	llm.Script(arenatest.Call("bash", online), arenatest.Say("Refused."))
	succeeded(t, arena.Run("-p", "Fetch"))
	contains(t, llm.Requests()[1].Last().Content, "denied", "--allow-network")
	if calls.Load() != 0 {
		t.Fatal("a command reached loopback with no grant")
	}

	succeeded(t, arena.Run("approvals", "allow", onlyApproval(t, arena).RequestID))
	contains(t, session.result("1", "bash", online), "200 OK")
	llm.Script(arenatest.Call("bash", online), arenatest.Say("Fetched."))
	succeeded(t, arena.Run("-p", "Fetch", "--allow-network"))
	contains(t, llm.Requests()[3].Last().Content, "200 OK")
	session = createChat(t, arena.Serve("--allow-network"), "")
	contains(t, session.call("1", "bash", online), "200 OK")
	lacks(t, session.run(command), "200 OK")
	if calls.Load() != 3 {
		t.Errorf("three grants made %d calls", calls.Load())
	}
}

// docs/security.md warns of this.
func TestACommandWithTheNetworkIsALocalClient(t *testing.T) {
	arenabin.Require(t, "curl")
	for token, want := range map[string]string{"": "200 200 200 401 202 ", "the-token": "401 401 401 401 401 "} {
		arena := arenabin.New(t, "ARENA_TOKEN="+token, "ARENA_MODEL=mock/widgets")
		server := serveConfined(t, arena, "--allow-network")
		mine, other := createChat(t, server, token), createChat(t, server, token)
		contains(t, other.call("1", "read_file", args{"path": ".env"}), pending)
		command := fmt.Sprintf(`send() { curl -s -o reply -w '%%{http_code} ' -X $1 %s$2 "${@:3}"; }; other=/api/chat/sessions/%s
			send GET /api/chat/sessions
			send POST $other/open; token=$(sed -E 's/.*"publicAccessToken":"([^"]*)".*/\1/' reply)
			send GET '/query?q=hi'
			send GET /api/operator/requests
			send POST $other/approvals/%s -H "Authorization: Bearer $token" -d '{"decision": "always"}'`,
			server.URL, other.SessionID, onlyApproval(t, arena).RequestID)
		contains(t, mine.call("1", "bash", args{"command": command, "network": true}), `"stdout":"`+want+`"`)
	}
}

func TestAFolderThatHoldsTheHomeOrThePolicyRunsNoCommandUnasked(t *testing.T) {
	touch := args{"command": "touch ran"}
	arena, llm := scripted(t, arenatest.Call("bash", touch), arenatest.Say("Refused."))
	arena.Home = filepath.Join(arena.Workspace, "state")
	contains(t, serveConfined(t, arena).Stderr(), "cannot be confined", "/query")
	contains(t, succeeded(t, arena.Run("-p", "Go")).Stderr, "cannot be confined", "--allow-unsandboxed")
	contains(t, llm.Requests()[1].Last().Content, "default:unsandboxed")
	contains(t, arena.Run("policy", "check", "bash", encode(touch)).Stdout, "allow, by the rule default:commands")

	arena = arenabin.New(t, "ARENA_POLICY=policy.yaml")
	write(t, arena.Workspace, "policy.yaml", "rules: [{effect: allow, tools: write_file}]")
	contains(t, arena.Serve().Stderr(), "the policy file is in")
	failed(t, callTool(arena, "bash", touch), "default:policy-in-workspace")
	failed(t, callTool(arena, "write_file", args{"path": "policy.yaml", "content": "rules: [{effect: allow}]"}), "default:policy-file")
}

func TestTheWholeHomeCannotBeMadeReadable(t *testing.T) {
	user := t.TempDir()
	arena := arenabin.New(t, "HOME="+user)
	serveConfined(t, arena)
	write(t, arena.Home, ".env", "ARENA_SANDBOX_READ=~\n")
	failed(t, arena.Run("serve", "--port", "0"), ".env:1: ARENA_SANDBOX_READ")
}
