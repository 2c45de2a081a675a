package main_test

import (
	"os"
	"path/filepath"
	"testing"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

func TestSessionsAreListedShownExportedAndDeleted(t *testing.T) {
	arena, llm := scripted(t, arenatest.Call("write_file", args{"path": "kept", "content": "b"}), arenatest.Say("**Written.**"), arenatest.Say("Hello."), arenatest.Say("Yes."))
	succeeded(t, arena.Run("-p", "Write <b>it</b>", "--session-id", "work-one"))
	succeeded(t, arena.Run("-p", "Greet", "--session-id", "work-two"))
	contains(t, arena.Run("sessions", "list").Stdout, "work-one", "Greet", "idle")
	if latest := decode[[]args](t, arena.Run("sessions", "list", "--json", "--limit", "1").Stdout); len(latest) != 1 || latest[0]["id"] != "work-two" {
		t.Errorf("the latest is %v", latest)
	}

	contains(t, succeeded(t, arena.Run("sessions", "show", "work-o")).Stdout, "❯ Write <b>it</b>\n", "✓ write_file kept", "● Written.\n")
	failed(t, arena.Run("sessions", "show", "work"), "several ids")
	failed(t, arena.Run("sessions", "show", "play"), "no session play")
	write(t, arena.Workspace, "h.json", arena.Run("sessions", "show", "work-one", "--json").Stdout)
	succeeded(t, arena.Run("-p", "Done?", "--history-file", "h.json"))
	contains(t, string(llm.Requests()[3].Body), "**Written.**")

	succeeded(t, arena.Run("sessions", "export", "work-one"))
	contains(t, read(t, arena.Workspace, "arena-work-one.html"), "<strong>Written.</strong>", "&lt;b&gt;")
	contains(t, arena.Run("sessions", "export", "work-two", "-").Stdout, "Hello.")
	failed(t, arena.Run("sessions", "export", "work-two", "kept"), "exists")

	failed(t, arena.Run("sessions", "delete", "work-one", "work-t"), "work-t")
	succeeded(t, arena.Run("sessions", "delete", "work-one", "work-two"))
	lacks(t, arena.Run("sessions", "list").Stdout, "work-")
	contains(t, read(t, arena.Workspace, "kept"), "b")
	contains(t, arena.Run("audit").Stdout, "write_file")
}

func TestCompletionOffersSessionsAndTools(t *testing.T) {
	arena, _ := scripted(t, arenatest.Say("Hello."))
	succeeded(t, arena.Run("-p", "Greet", "--session-id", "notes"))
	write(t, arena.Home, "tools/own.js", scriptThat("return 1"))
	for want, typed := range map[string][]string{
		"notes\tGreet\n": {"sessions", "show", "n"},
		"notes\t":        {"tui", "--session-id", ""},
		"notes":          {"audit", "--session-id", ""},
		"own\t":          {"tools", "call", "o"},
		"write_file\t":   {"policy", "check", "wr"},
		"stream-json\n":  {"--output", ""},
	} {
		got := succeeded(t, arena.Run(append([]string{"__complete"}, typed...)...)).Stdout
		contains(t, got, want)
		lacks(t, got, "read_file")
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		contains(t, succeeded(t, arena.Run("completion", shell)).Stdout, "__complete")
	}
}

func TestDoctorPassesASoundInstallation(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("OK"))
	servers, _ := mcpFile(t, "notes")
	write(t, arena.Home, "mcp.json", servers)
	contains(t, succeeded(t, arena.Run("doctor")).Stdout, "openai/test answered", "SQLite", "sandbox", "notes is connected (tools: 1)")
	if count := len(llm.Requests()); count != 1 {
		t.Errorf("the model was asked %d times", count)
	}
}

func TestDoctorFailsForEachFault(t *testing.T) {
	for name, c := range map[string]struct {
		reply         arenatest.Reply
		file, content string
		check, detail string
	}{
		"key":      {reply: arenatest.Status(401, "bad key"), check: "model", detail: "bad key"},
		"outage":   {reply: arenatest.Status(503, "come back later"), check: "model", detail: "come back later"},
		"settings": {file: ".env", content: "ARENA_MAX_STEPS=many", check: "settings", detail: ".env:1"},
		"store":    {file: "tenants/local/arena.db", content: "This text is no database.", check: "store", detail: "is damaged"},
		"policy":   {file: "policy.yaml", content: "rules: 7", check: "policy", detail: "policy.yaml"},
		"server":   {file: "mcp.json", content: encode(args{"mcpServers": args{"lost": args{"command": filepath.Join(os.TempDir(), "arena-absent")}}}), check: "mcp", detail: "lost"},
		"script":   {file: "tools/torn.js", content: "export default {", check: "tools", detail: "torn.js"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.file != "" {
				c.reply = arenatest.Say("OK")
			}
			llm := arenatest.NewModelServer(t)
			llm.Otherwise(c.reply)
			arena := arenabin.New(t, "ARENA_MODEL=openai/test", "ARENA_API_BASE="+llm.URL)
			if c.file != "" {
				write(t, arena.Home, c.file, c.content)
			}
			got := arena.Run("doctor", "--json")
			failed(t, got, "failed")
			for _, finding := range decode[[]struct{ Check, State, Detail string }](t, got.Stdout) {
				if finding.State == "failed" && finding.Check == c.check {
					contains(t, finding.Detail, c.detail)
					return
				}
			}
			t.Errorf("%s did not fail: %s", c.check, got.Stdout)
		})
	}
}
