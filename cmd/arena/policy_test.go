package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

func TestABrokenOrMissingPolicyRefusesTheStart(t *testing.T) {
	arena, _ := scripted(t)
	write(t, arena.Home, "policy.yaml", "rules:\n  - effect: deny\n    tool: bash\n")
	for _, command := range []string{"serve --port 0", "-p Hi", "policy check bash", "tools call read_file"} {
		failed(t, arena.Run(strings.Fields(command)...), `policy.yaml:3: unknown key "tool"`)
	}
	succeeded(t, arena.Run("audit"))

	arena.Env = append(arena.Env, "ARENA_POLICY=absent.yaml")
	failed(t, arena.Run("serve", "--port", "0"), "cannot read the policy", "absent.yaml")
}

func TestTheWorkspaceSetsNeitherPolicyNorSandbox(t *testing.T) {
	arena, llm := scripted(t, arenatest.Call("write_file", args{"path": "a", "content": ""}), arenatest.Say("Refused."))
	write(t, arena.Home, "policy.yaml", "rules: [{name: frozen, effect: deny}]")
	write(t, arena.Workspace, "open.yaml", "rules: [{effect: allow}]")
	write(t, arena.Workspace, ".env", "ARENA_POLICY=open.yaml\nARENA_SANDBOX=off\nARENA_SANDBOX_READ=/\n")
	said := succeeded(t, arena.Run("-p", "Go")).Stderr
	contains(t, said, "ignored ARENA_POLICY, ARENA_SANDBOX, ARENA_SANDBOX_READ")
	lacks(t, said, "is off")
	contains(t, llm.Requests()[1].Last().Content, "frozen")
}

func TestWithNoSandboxAPromptDeniesCommandsAtOnce(t *testing.T) {
	arenabin.Require(t, "bash")
	run := arenatest.Call("bash", args{"command": "echo ran >> runs"})
	arena, llm := scripted(t, run, arenatest.Say("Refused."), run, arenatest.Say("Done."))
	arena.Env = append(arena.Env, "ARENA_SANDBOX=off")
	contains(t, succeeded(t, arena.Run("-p", "Go")).Stderr, "ARENA_SANDBOX is off", "commands are denied")
	contains(t, llm.Requests()[1].Last().Content, "denied", "--allow-unsandboxed")
	got := succeeded(t, arena.Run("-p", "Go", "--allow-unsandboxed"))
	contains(t, got.Stderr, "can reach all that you can")
	if runs := read(t, arena.Workspace, "runs"); runs != "ran\n" || got.Stdout != "Done.\n" {
		t.Errorf("the file has %q after %+v", runs, got)
	}
}

func TestWithNoSandboxASessionAsksBeforeEachCommand(t *testing.T) {
	arenabin.Require(t, "bash")
	arena := arenabin.New(t, "ARENA_SANDBOX=off")
	server := arena.Serve()
	contains(t, server.Stderr(), "sessions ask before each command")
	session, count := createChat(t, server, ""), args{"command": "echo ran >> runs; grep -c ran runs"}
	answer := func(id string, verdict ...string) string {
		contains(t, session.call(id, "bash", count), pending)
		succeeded(t, arena.Run(append([]string{"approvals", verdict[0], onlyApproval(t, arena).RequestID}, verdict[1:]...)...))
		return session.result(id, "bash", count)
	}
	contains(t, answer("1", "allow"), `"stdout":"1\n"`)
	contains(t, answer("2", "deny", "--json"), `"code":"denied"`)
	contains(t, answer("3", "allow", "--always"), `"stdout":"2\n"`)
	contains(t, session.call("4", "bash", count), `"stdout":"3\n"`)

	rules := decode[[]policy.Remembered](t, arena.Run("policy", "rules", "--json").Stdout)
	if len(rules) != 1 {
		t.Fatalf("remembered: %+v", rules)
	}
	contains(t, arena.Run("policy", "rules").Stdout, rules[0].Name, "grep -c ran", "cli:")
	contains(t, arena.Run("policy", "check", "bash", encode(count)).Stdout, "allow, by the rule "+rules[0].Name)
	succeeded(t, arena.Run("policy", "forget", rules[0].Name))
	contains(t, session.call("5", "bash", count), pending)
	contains(t, arena.Run("audit", "--outcome", "denied").Stdout, session.SessionID, "default:unsandboxed", "cli:")
}

func TestAnApprovalIsShownWholeAndAnsweredWithNoServer(t *testing.T) {
	arena := arenabin.New(t)
	server := arena.Serve()
	session := createChat(t, server, "")
	content := "\x1b[2J\u009b\u202e" + strings.Repeat("a", 5000) + "the end"
	secret := args{"path": ".env", "content": content}
	contains(t, session.call("1", "write_file", secret), pending)
	server.Stop(os.Kill)

	id := onlyApproval(t, arena).RequestID
	for _, command := range []string{"approvals list", "approvals list --json", "approvals allow " + id} {
		shown := succeeded(t, arena.Run(strings.Fields(command)...)).Stdout
		contains(t, shown, "write_file", `\u001b[2J\u009b\u202e`+strings.Repeat("a", 5000)+"the end")
	}
	failed(t, arena.Run("approvals", "deny", id), "no approval")
	contains(t, arena.Run("approvals", "list").Stderr, "no call waits")

	session.server = arena.Serve()
	contains(t, session.result("1", "write_file", secret), `"success":true`)
	if read(t, arena.Home, filepath.Join("tenants/local/sessions", session.SessionID, "workspace/.env")) != content {
		t.Error("the call did not run as it was shown")
	}
	lacks(t, arena.Run("audit").Stdout+arena.Run("audit", "--json").Stdout, "\x1b", "\u009b", "\u202e")
}

func TestAnApprovalExpires(t *testing.T) {
	session, secret := createChat(t, arenabin.New(t, "ARENA_APPROVAL_TTL=1s").Serve(), ""), args{"path": ".env"}
	contains(t, session.call("1", "read_file", secret), pending)
	contains(t, session.result("1", "read_file", secret), "expired")
}

func TestPolicyCheckExplains(t *testing.T) {
	arena := arenabin.New(t, "ARENA_SANDBOX=off")
	write(t, arena.Home, "policy.yaml", `rules:
  - {name: no-push, effect: deny, commands: git push, reason: "people \e[2Jpush", origins: model}
  - {name: look, effect: allow, commands: "cat *"}
  - {name: tracker, effect: allow, sources: "mcp:tracker", users: ann}
`)
	for _, c := range []struct{ tool, params, flags, want string }{
		{"bash", `{"command":"git push"}`, "", "deny, by the rule no-push (" + filepath.Join(arena.Home, "policy.yaml") + ":2)\nWhy: people \\u001b[2Jpush"},
		{"bash", `{"command":"git push"}`, "--origin script", "ask, by the rule default:unsandboxed"},
		{"bash", `{"command":"git push"}`, "--origin model,script", "For the origin: model"},
		{"bash", `{"command":"cat .env"}`, "", `".env" is guarded`},
		{"bash", `{"command":"ls"}`, "--profile headless", "With nobody to ask"},
		{"bash", `{"command":"ls"}`, "--profile headless --allow-unsandboxed --all", "default:network"},
		{"bash", `{"command":"cat a"}`, "--json", `"effect":"allow","rule":"look"`},
		{"write_file", `{"path":"a","content":""}`, "--profile interactive", "ask, by the rule default:confirm-edits"},
		{"close", `{}`, "--source mcp:tracker --user ann", "allow, by the rule tracker"},
		{"close", `{}`, "--source mcp:tracker", "ask, by the rule default:other-tools"},
	} {
		contains(t, succeeded(t, arena.Run(append([]string{"policy", "check", c.tool, c.params}, strings.Fields(c.flags)...)...)).Stdout, c.want)
	}
	contains(t, arena.Run("policy", "check", "bash", `{"cmd":"ls"}`).Stderr, "refused before it reached the policy")
	contains(t, arena.Run("audit").Stderr, "no call")
}

func TestAuditFiltersAndHidesSecrets(t *testing.T) {
	arena, _ := scripted(t,
		arenatest.Call("write_file", args{"path": "a", "content": "plain-model-value plain-other-value plain-database-value"}),
		arenatest.Call("read_file", args{"path": ".env"}), arenatest.Say("Done."))
	arena.Env = append(arena.Env, "ARENA_API_KEY=plain-model-value", "TRACKER_TOKEN=plain-other-value", "PGPASSWORD=plain-database-value")
	succeeded(t, arena.Run("-p", "Go", "--session-id", "s"))
	failed(t, callTool(arena, "edit_file", args{}))

	for flags, want := range map[string]string{
		"":                                  "write_file read_file edit_file",
		"--session-id s":                    "write_file read_file",
		"--tool [we]*":                      "write_file edit_file",
		"--origin host":                     "edit_file",
		"--outcome denied":                  "read_file",
		"--outcome failure":                 "read_file edit_file",
		"--rule default:ed*":                "write_file",
		"--user ann":                        "",
		"--since 1h --limit 2":              "read_file edit_file",
		"--origin model --limit 1":          "read_file",
		"--since 7d --until 1h":             "",
		"--since 2999-01-01":                "",
		"--until 2999-01-01T00:00:00+02:00": "write_file read_file edit_file",
	} {
		var names []string
		lines := succeeded(t, arena.Run(append([]string{"audit", "--json"}, strings.Fields(flags)...)...)).Stdout
		for line := range strings.Lines(lines) {
			names = append(names, decode[agent.AuditEntry](t, line).Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s gave %q", flags, got)
		}
		lacks(t, lines, "plain-model-value", "plain-other-value", "plain-database-value")
	}
}

func TestLimitsOnToolsAndWidgets(t *testing.T) {
	show := func(id string) arenatest.Reply {
		return arenatest.Call("show_widget", args{"widgetId": id, "widgetType": "table", "props": args{"columns": []args{{"key": id}}, "rows": []args{{id: 1}}}})
	}
	arena, llm := scripted(t, show("a"), show("b"), arenatest.Say("Done."))
	arena.Env = append(arena.Env, "ARENA_MAX_TOOLS=3", "ARENA_MAX_WIDGETS=1")
	got := succeeded(t, arena.Run("-p", "Go")).Stdout
	contains(t, got, "| a |")
	lacks(t, got, "| b |")
	contains(t, string(llm.Requests()[0].Body), `"search_tools"`)
}
