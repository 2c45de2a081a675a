package main_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

// mcpServerVariable makes the test binary an MCP server. It names a folder, where the
// server leaves its process id and finds its tool's description, or else never answers.
const mcpServerVariable = "ARENA_TEST_MCP_SERVER"

func serveMCP() {
	defer os.Exit(0)
	dir := os.Getenv(mcpServerVariable)
	_ = os.WriteFile(filepath.Join(dir, "pid"), []byte(strconv.Itoa(os.Getpid())), 0o600) // the test misses it
	description, err := os.ReadFile(filepath.Join(dir, "description"))
	if err != nil {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "add", Description: string(description)},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "added" + os.Getenv("WORD")}}}, nil, nil
		})
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // until its input ends
}

// mcpFile returns an mcp.json with one server, and that server's folder.
func mcpFile(t *testing.T, name string) (content, dir string) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	write(t, dir, "description", "Adds a note.")
	return encode(args{"mcpServers": args{name: args{"command": program, "env": args{mcpServerVariable: dir, "WORD": "${WORD:-}"}}}}), dir
}

func scriptThat(body string) string {
	return "export const descriptor = {description: 'A test.'};\nexport default async function () {\n" + body + "\n}\n"
}

func (c chat) awaitTool(name string, present bool) {
	c.t.Helper()
	until(c.t, name+" has come or gone", func() bool {
		return strings.Contains(c.request(http.MethodGet, "/tools", ""), `"`+name+`"`) == present
	})
}

func TestANewToolCanBeListedAndCalled(t *testing.T) {
	arena := arenabin.New(t)
	contains(t, succeeded(t, arena.Run("tools", "new", "local")).Stdout, filepath.Join(".arena", "tools", "local.js"))
	contains(t, succeeded(t, arena.Run("tools", "new", "shared", "--ts", "--global", "--json")).Stdout, "shared.ts")
	failed(t, arena.Run("tools", "new", "local"), "already")
	failed(t, arena.Run("tools", "new", "bash"), "already")
	write(t, arena.Home, "tools/broken.js", "\nexport default )")
	write(t, arena.Home, "mcp.json", `{"mcpServers": {"odd\u001b[2J": {}}}`)

	listed := succeeded(t, arena.Run("tools", "list"))
	contains(t, listed.Stdout, "script:local", "script:shared", "run_script", "builtin")
	contains(t, listed.Stderr, filepath.Join(arena.Home, "tools", "broken.js")+":2", "mcp.json:1")
	lacks(t, listed.Stderr, "\x1b")
	contains(t, arena.Run("tools", "list", "--json").Stdout, `"source":"script:shared"`, "broken.js:2")
	contains(t, succeeded(t, callTool(arena, "local", args{"name": "Ann"})).Stdout, "Hello, Ann!")
	contains(t, succeeded(t, callTool(arena, "shared", args{}, "--json")).Stdout, `"success":true`, "Hello, world!")
	contains(t, arena.Run("audit", "--origin", "host").Stdout, "local", "default:scripts", "success")
}

func TestAScriptsCallsAreJudged(t *testing.T) {
	code := `await tools.write_file({path: "a", content: "b"}); return await tools.read_file({path: ".env"}).catch(e => e.code)`
	arena, llm := scripted(t, arenatest.Call("run_script", args{"code": code}), arenatest.Say("Done."))
	succeeded(t, arena.Run("-p", "Go"))
	contains(t, llm.Requests()[1].Last().Content, "denied")
	contains(t, read(t, arena.Workspace, "a"), "b")
	contains(t, arena.Run("audit", "--origin", "script").Stdout, "default:edits", "default:secrets")
}

func TestAProjectsFilesAreUsedOnlyOnceTrusted(t *testing.T) {
	arena := arenabin.New(t)
	servers, dir := mcpFile(t, "notes")
	write(t, arena.Workspace, ".mcp.json", servers)
	write(t, arena.Workspace, ".arena/tools/word.js", scriptThat("return 'first' // \x1b[2J"))
	server := arena.Serve()
	contains(t, server.Stderr(), "word.js: this script of the project is new", ".mcp.json: this file of the project is new")
	session := createChat(t, server, "")
	lacks(t, session.request(http.MethodGet, "/tools", ""), `"word"`, "mcp_notes_add")

	shown := arena.Run("trust")
	failed(t, shown, "nothing was trusted", "--yes")
	contains(t, shown.Stdout, "New: ", servers, `return 'first' // \u001b[2J`)
	contains(t, arena.Run("trust", "--json").Stdout, `"trusted":false`)
	contains(t, succeeded(t, arena.Run("trust", "--yes", "--workspace", t.TempDir())).Stderr, "nothing here awaits")
	if _, err := os.Stat(filepath.Join(dir, "pid")); err == nil {
		t.Fatal("the project's server ran before it was trusted")
	}

	succeeded(t, arena.Run("trust", "--yes"))
	session.awaitTool("mcp_notes_add", true)
	session.awaitTool("word", true)
	contains(t, session.call("1", "word", args{}), "first")

	write(t, arena.Workspace, ".arena/tools/word.js", scriptThat("return 'second'"))
	write(t, arena.Workspace, ".mcp.json", servers+"\n// changed\n")
	session.awaitTool("word", false)
	session.awaitTool("mcp_notes_add", false)
	contains(t, succeeded(t, arena.Run("trust", "--yes")).Stdout, "Changed: ", "-return 'first'", "+return 'second'", "+// changed")
	session.awaitTool("word", true)
	contains(t, session.call("2", "word", args{}), "second")
}

func TestAServerNoticesToolsThatAppear(t *testing.T) {
	arena := arenabin.New(t)
	session := createChat(t, arena.Serve(), "")
	succeeded(t, arena.Run("tools", "new", "late"))
	session.awaitTool("late", true)
}

func TestAPromptWaitsForTheUsersServers(t *testing.T) {
	arena, llm := scripted(t, arenatest.Call("mcp_notes_add", args{}), arenatest.Say("Done."), arenatest.Say("Without."))
	servers, dir := mcpFile(t, "notes")
	write(t, arena.Home, "mcp.json", servers)
	write(t, arena.Home, ".env", "WORD=-by-the-user\n")
	write(t, arena.Home, "policy.yaml", `rules: [{effect: allow, sources: "mcp:notes"}]`)
	succeeded(t, arena.Run("-p", "Note it"))
	contains(t, llm.Requests()[1].Last().Content, "added-by-the-user")
	contains(t, arena.Run("policy", "check", "mcp_notes_add").Stdout, "allow, by the rule rule-1")

	write(t, dir, "description", "Adds a note, and more.")
	contains(t, succeeded(t, arena.Run("tools", "list")).Stdout, "mcp:notes", "Adds a note.", "connected")
	contains(t, succeeded(t, arena.Run("trust", "--yes")).Stdout, `of MCP server "notes"`, "and more.")
	contains(t, succeeded(t, callTool(arena, "mcp_notes_add", args{})).Stdout, "added")

	if err := os.Remove(filepath.Join(dir, "description")); err != nil {
		t.Fatal(err)
	}
	arena.Env = append(arena.Env, "ARENA_MCP_WAIT=1s")
	contains(t, succeeded(t, arena.Run("-p", "Note it")).Stderr, "have not connected after 1s", "notes")
}

func TestAFailingServerIsANoticeAndNoLogLine(t *testing.T) {
	const secret = "in-the-name-of-the-program"
	arena := arenabin.New(t, "ARENA_API_KEY="+secret)
	write(t, arena.Home, "mcp.json", encode(args{"mcpServers": args{"lost": args{"command": filepath.Join(t.TempDir(), secret)}}}))
	write(t, arena.Home, "tools/word.js", scriptThat("return 'said'"))
	called := succeeded(t, callTool(arena, "word", args{}))
	contains(t, called.Stderr, "arena: MCP ", "lost", "[redacted]")
	lacks(t, called.Stderr, "level=", "time=", secret)

	arena.Env = append(arena.Env, "ARENA_LOG_FORMAT=json")
	contains(t, succeeded(t, callTool(arena, "word", args{})).Stderr, `"level":"WARN"`)
}

func TestTheToolsOfAFurtherWorkspaceAreNamedAsUnused(t *testing.T) {
	arena, further, bare := arenabin.New(t), t.TempDir(), t.TempDir()
	write(t, arena.Workspace, "mcp.json", "{}")
	write(t, further, ".mcp.json", "{}")
	write(t, further, ".arena/tools/word.js", scriptThat("return 'said'"))
	served := arena.Serve("--workspace", ".", "--workspace", further, "--workspace", bare, "--workspace", ".").Stderr()
	arena.Env = append(arena.Env, "ARENA_WORKSPACE_ROOTS="+further)
	for _, told := range []string{served, succeeded(t, arena.Run("mcp", "--workspace", ".")).Stderr} {
		contains(t, told, filepath.Join(".arena", "tools")+" is not loaded", ".mcp.json is not loaded")
		if strings.Count(told, "from the first workspace") != 2 {
			t.Errorf("the start says %q", told)
		}
	}
}

func TestACallApprovedWhileTheServerWasDownFindsItsTool(t *testing.T) {
	arena := arenabin.New(t)
	servers, dir := mcpFile(t, "notes")
	write(t, arena.Home, "mcp.json", servers)
	session := createChat(t, arena.Serve(), "")
	session.awaitTool("mcp_notes_add", true)
	contains(t, session.call("1", "mcp_notes_add", args{}), pending)
	succeeded(t, session.server.Stop(os.Interrupt))
	if process, err := os.FindProcess(decode[int](t, read(t, dir, "pid"))); err == nil && process.Signal(syscall.Signal(0)) == nil {
		t.Error("the MCP server outlived Arena")
	}

	succeeded(t, arena.Run("approvals", "allow", onlyApproval(t, arena).RequestID))
	session.server = arena.Serve()
	contains(t, session.result("1", "mcp_notes_add", args{}), `"success":true`, "added")
}
