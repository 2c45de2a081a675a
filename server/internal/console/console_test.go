//go:build unix

package console_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/internal/console"
	"github.com/arena/arena/testing/arenabin"
)

func TestOnlyTheOperatorReachesTheConsole(t *testing.T) {
	further := listen()
	s := newSite(t, nil, func(o *server.Options) {
		o.APIToken, o.GatewayListener, o.RateLimits.FailedSignIns = "api", further, 1000
	})
	for _, row := range new(console.Face).Routes() {
		path := regexp.MustCompile(`\{.*?\}`).ReplaceAllString(row.Path, "x")
		for _, token := range []string{"", "api", gatewayToken} {
			s.send(row.Method, s.url+path, token, "", nil).is(401)
		}
		s.send(row.Method, "http://"+further.Addr().String()+path, s.token, "", nil).is(404, "error", "not found")
	}
}

func TestAStaleSaveIsRefused(t *testing.T) {
	s := newSite(t, nil)
	write(s.dir, "a.txt", "one\n")
	hash := s.call("read_file", object{"path": "a.txt", "hash": true}).is(200, "data.content", "one\n").at("data.hash")
	hash = s.call("write_file", object{"path": "a.txt", "content": "two\n", "expected_hash": hash}).is(200, "success", "true").at("data.hash")
	s.mcp("write_file", object{"path": "a.txt", "content": "the client's\n"})
	s.call("write_file", object{"path": "a.txt", "content": "three\n", "expected_hash": hash}).is(200, "error.code", "conflict")
	if got := string(must(os.ReadFile(filepath.Join(s.dir, "a.txt")))); got != "the client's\n" {
		t.Errorf("the file holds %q", got)
	}
	s.get("audit?order=newest&search=CONSOLE+write_file").is(200, "entries.#.outcome", `["conflict","success"]`, "entries.0.origin.kind", "host")
	first := s.get("audit?order=newest&limit=3").is(200, "entries.#.origin.kind", `["host","gateway","host"]`)
	s.get("audit?order=newest&cursor="+first.at("nextCursor")).is(200, "entries.#.name", `["read_file"]`, "nextCursor", "")
	s.get("audit?order=sideways").says(400, "oldest or newest")
}

func TestOnlyTextThatSurvivesASaveIsEditable(t *testing.T) {
	s := newSite(t, nil)
	for content, editable := range map[string]string{
		"": "true", "a\r\nb\n": "true", "\uFEFF你好": "true", "caf\xe9": "", "\xff\xfe\x60\x4f\x7d\x59": "", "\x00\x01": "", strings.Repeat("long\n", 150_000): "",
	} {
		write(s.dir, "a.txt", content)
		read := s.call("read_file", object{"path": "a.txt", "hash": true}).is(200, "data.editable", editable)
		if got := read.at("data.byteOrderMark") + read.at("data.content"); editable != "" && got != content {
			t.Errorf("%q would be saved as %q", content, got)
		}
	}
}

func TestTheConsolesCallsAreGoverned(t *testing.T) {
	s := newSite(t, nil)
	s.call("write_file", object{"path": "locked.txt", "content": ""}).is(200, "error.code", "denied")
	s.call("read_file", object{"path": "../outside"}).is(200, "error.code", "denied")
	s.call("run_command", object{"command": "true"}).says(400, "calls only")

	write(s.dir, ".env", "KEY=1")
	read := func() reply {
		return s.do("POST", s.in+"/calls", object{"callId": "c", "name": "read_file", "params": object{"path": ".env"}})
	}
	read().is(202)
	asked := s.get("requests").is(200, "requests.0.workspace", s.dir, "requests.0.origin.id", "console")
	s.do("POST", "sessions/"+asked.at("requests.0.sessionId")+"/requests/"+asked.at("requests.0.requestId"), object{"decision": "allow"}).is(202)
	s.until(read, "data.content", "KEY=1")

	s.in = "workspaces/" + s.addWorkspace().ID
	s.call("list_files", object{}).is(200, "success", "true")
	s.call("write_file", object{"path": "a.txt", "content": ""}).says(200, "trust").is(200, "error.code", "denied")
	s.in = "workspaces/none"
	s.call("list_files", object{}).is(404)
}

func TestCommandsAreWatchedAndStopped(t *testing.T) {
	arenabin.Require(t, "bash")
	s := newSite(t, map[string]string{"ARENA_REQUIRE_APPROVAL": "false"})
	output := strings.Repeat("好", 100_000)
	write(s.dir, "out", output)
	path := "commands/" + s.mcp("run_command", object{"command": "cat out; sleep 60", "background": true}).at("command_id")
	s.until(func() reply { return s.get("commands") }, "commands.0.total_bytes", "300000").is(200, "commands.0.workspace", s.dir, "commands.0.status", "running")
	s.get(path+"/output").is(200, "output", strings.Repeat("好", 256<<10/3), "next_offset", "300000")
	s.get(path+"/output?offset=299997").is(200, "output", "好")
	s.get(path + "/output?offset=1").is(400)
	s.get(path + "/output?offset=x").is(400)
	if got := s.get(path + "/download").is(200).body; got != output {
		t.Errorf("downloaded %d bytes", len(got))
	}
	s.do("DELETE", s.in+"/trust", nil).is(200)
	s.do("POST", path+"/stop", nil).is(204)
	s.get("commands").is(200, "commands.0.status", "stopped")
	s.get("audit?order=newest").is(200, "entries.0.name", "stop_command", "entries.0.origin.id", "console")
	s.do("POST", "commands/none/stop", nil).is(404)
}

func TestTodosAndMemoriesAreSharedWithTheClient(t *testing.T) {
	s := newSite(t, nil)
	s.do("POST", s.in+"/todos", object{"text": "first"}).is(200)
	s.do("POST", s.in+"/todos", object{"text": "second"}).is(200)
	s.do("POST", s.in+"/todos", object{"text": " "}).is(400)
	s.do("PATCH", s.in+"/todos/2", object{"status": "done"}).is(200)
	s.do("DELETE", s.in+"/todos/1", nil).is(200)
	s.do("DELETE", s.in+"/todos/x", nil).is(404)
	s.mcp("report_progress", object{"message": "halfway"})
	s.get(s.in+"/todos").is(200, "notes.0.message", "halfway")
	s.do("DELETE", s.in+"/notes", nil).is(204)

	own := s.do("POST", s.in+"/memories/project", object{"content": "tabs"}).is(200).at("id")
	s.do("POST", s.in+"/memories/global", object{"content": "answer briefly"}).is(200)
	s.do("POST", s.in+"/memories/other", object{"content": "x"}).is(400)
	s.do("PATCH", s.in+"/memories/project/"+own, object{"content": "indent with spaces"}).is(200)
	s.get(s.in+"/memories?query=spaces").is(200, "memories.#.id", `["`+own+`"]`)
	s.mcp("get_task_briefing", nil).is(200, "todos.#.text", `["second"]`, "todos.0.status", "done", "progress.#", "0").says(200, "indent with spaces")
	s.get("workspaces/"+s.addWorkspace().ID+"/memories").is(200, "memories.#.scope", `["global"]`)
	s.do("DELETE", s.in+"/memories/project/"+own, nil).is(200)
	s.get(s.in+"/memories").is(200, "memories.#", "1")
}

func TestASkillIsUsedOnlyAsItWasReviewed(t *testing.T) {
	s, source := newSite(t, nil), t.TempDir()
	const head = "---\nname: tidy\ndescription: Tidies up\n---\n"
	write(source, "tidy/SKILL.md", head+"Sweep.")
	s.do("POST", "skills", object{"method": "carry", "location": source}).is(400)
	s.do("POST", "skills", object{"method": "link", "location": source}).is(200, "imported.0.status", "pending")
	s.get(s.in+"/skills").is(200, "inUse.#", "0")
	seen := s.get("skills/tidy").is(200, "files.0.text", head+"Sweep.").at("hash")
	write(source, "tidy/SKILL.md", head+"Burn.")
	s.do("PATCH", "skills/tidy", object{"approve": seen}).is(409)
	s.do("PATCH", "skills/tidy", object{"approve": s.get("skills/tidy").at("hash")}).is(204)
	s.mcp("get_task_briefing", nil).says(200, "Tidies up")
	s.do("PATCH", "skills/tidy", object{}).is(400)
	s.do("PATCH", "skills/tidy", object{"enabled": false}).is(204)
	s.get(s.in+"/skills").is(200, "inUse.#", "0", "imported.0.status", "approved")
	s.do("DELETE", "skills/tidy", nil).is(204)
	s.get("skills/tidy").is(404)
}

func TestToolsAndWhatAwaitsTrust(t *testing.T) {
	s := newSite(t, nil)
	must(trust.New(s.host.Store()).Check(t.Context(), "/project/mcp.json", []byte("{}")))
	listed := s.get("tools").is(200, `tools.#(name=="run_command").source`, "builtin", "changes.0.content", "{}")
	s.do("POST", "tools/trust", object{"key": "/project/mcp.json", "hash": "another"}).is(409)
	s.do("POST", "tools/trust", object{"key": "/project/mcp.json", "hash": listed.at("changes.0.hash")}).is(204)
	s.get("tools").is(200, "changes.#", "0")
}

func TestSettingsBeatTheEnvironmentAndReachThePolicy(t *testing.T) {
	s := newSite(t, map[string]string{"ARENA_REQUIRE_APPROVAL": "on", "ARENA_GATEWAY_PORT": "8789"})
	const path, row = "settings/ARENA_REQUIRE_APPROVAL", `settings.#(name=="ARENA_REQUIRE_APPROVAL").source`
	check := func(name string, params any) reply {
		return s.do("POST", s.in+"/policy/check", object{"name": name, "params": params})
	}
	check("run_command", object{"command": "ls"}).is(200, "effect", "ask")
	s.do("PUT", path, object{"value": "false"}).is(204)
	s.get("settings").is(200, row, "console")
	check("run_command", object{"command": "ls"}).is(200, "effect", "allow")
	s.do("DELETE", path, nil).is(204)
	s.get("settings").is(200, row, "environment")

	s.do("PUT", path, object{"value": "perhaps"}).says(400, "true or false")
	s.do("PUT", "settings/ARENA_SHELL", object{}).is(400)
	s.do("PUT", "settings/ARENA_GATEWAY_PORT", object{"value": "1"}).is(409)
	s.do("PUT", "settings/ARENA_ALLOW_SELF_APPROVAL", object{"value": "true"}).is(409)
	s.do("PUT", "settings/PATH", object{"value": "x"}).is(404)

	check("write_file", object{"path": "locked.txt"}).is(200, "effect", "deny", "line", "2")
	check("none", object{}).is(404)
	check("write_file", nil).is(400)
	s.get("policy").is(200, "rules.0.name", "default:arena-home", `rules.#(name=="locked").match.paths.0`, "locked.txt")
}
