package server_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
)

func (s *site) playground() *chat {
	opened := s.do("POST", "/api/playground", "").is(s.t, 200)
	return &chat{s, opened.get("sessionId"), opened.get("publicAccessToken")}
}

func TestTheUserCallsTools(t *testing.T) {
	c, tools := gaugeChat(t)
	c.call("GET", "tools", "").is(t, 200, `tools.#(name=="for_views")`, "", `tools.#(name=="tick").hints`, "{}",
		`tools.#(name=="read_file").hints.readOnly`, "true", `tools.#(name=="read_file").parameters.type`, "object")
	live := c.listen("0")
	done := c.runTool("write_file", `{"path":"a.txt","content":"hi"}`).is(t, 200, "success", "true", "files.0.path", "a.txt")
	seen := live.until("data-call-complete")
	has(t, seen.named("data-workspace").last().Data, "data.url", c.path("workspace/a.txt"), "data.sourceTool", "write_file")
	has(t, seen.last().Data, "data.origin", `{"kind":"host","id":"playground"}`, "data.toolCallId", done.get("toolCallId"))
	c.call("POST", "calls", callBody("write_file", "{}", done.get("callId"))).is(t, 200, "success", "true", "toolCallId", done.get("toolCallId"))

	c.runTool("for_views", "{}").fails(t, 403, "denied", "serves widgets")
	c.runTool("banned", "{}").is(t, 200, "error.code", "denied")
	c.runTool("teleport", "{}").is(t, 200, "error.code", "unknown_tool")
	c.runTool("tick", `{"n":"one"}`).is(t, 200, "error.code", "validation")
	c.runTool("", "{}").fails(t, 400, "validation", "name")
	c.runTool("tick", quote(strings.Repeat("x", 1<<20))).fails(t, 413, "limit", "request body")
	c.call("POST", "calls", callBody("tick", "{}", strings.Repeat("x", 129))).fails(t, 400, "validation", "callId")
	for range 64 {
		c.runTool("risky", "{}").is(t, 202)
	}
	c.runTool("tick", "{}").fails(t, 429, "rate_limited", "64 calls")
	tools.ran(t, 0)
}

func TestApprovalDecisions(t *testing.T) {
	c, tools := gaugeChat(t)
	c.policy = runtime.PolicyFunc(func(ctx context.Context, request runtime.Request) runtime.Decision {
		return must(policy.New(policy.Options{Settings: c.host.Store()})).Decide(ctx, request) // asks, unless it remembers
	})
	c.restart()
	tools.addTo(c.site)
	live := c.listen("0")
	for _, row := range []struct{ decision, success string }{{"deny", "false"}, {"allow", "true"}, {"always", "true"}} {
		id := c.runTool("tick", "{}").is(t, 202).get("callId")
		request := c.call("GET", "requests", "").is(t, 200, "requests.#", "1").get("requests.0.requestId")
		c.decide(request, "perhaps").fails(t, 400, "validation", "allow, deny or always")
		c.decide(request, row.decision).is(t, 202)
		has(t, live.until("data-call-complete").last().Data, "data.success", row.success)
		c.decide(request, row.decision).fails(t, 409, "conflict", "pending")
		c.call("POST", "calls", callBody("tick", "{}", id)).is(t, 200, "success", row.success)
	}
	c.runTool("tick", "{}").is(t, 200, "data.runs", "3")
	c.runTool("tick", `{"n":1}`).is(t, 202)
}

func TestAQuestionThatItsToolGivesUpIsWithdrawn(t *testing.T) {
	c := newSite(t).open()
	patience, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	if err := c.host.Tools().Add(executor.Func("impatient", "", func(ctx context.Context, _ struct{}) (bool, error) {
		_, err := executor.CallFrom(ctx).Ask(patience, []executor.Question{
			{ID: "q", Question: "Well?", Options: []executor.Option{{ID: "a", Label: "A"}, {ID: "b", Label: "B"}}},
		})
		return err != nil, nil
	})); err != nil {
		t.Fatal(err)
	}
	c.script.Script(arenatest.Call("impatient", "{}"), arenatest.Say("Done."))
	live := c.listen("0")
	c.send("go").is(t, 202)
	request := live.until("[waiting-for-input]").join("data-user-input-request", "data.requestId")
	c.call("GET", "requests", "").is(t, 200, "requests.0.toolName", "impatient", "requests.0.origin.kind", "model", "requests.0.approval", "")
	c.decide(request, "allow").is(t, 400)
	giveUp()
	has(t, live.next().Data, "type", "data-user-input-withdrawn", "data.requestId", request, "data.toolCallId", "call_1")
	c.call("GET", "requests", "").is(t, 200, "requests", "[]")
	if seen := live.until(complete); len(seen.named("data-call-complete")) > 0 {
		t.Errorf("a model's call is reported twice: %v", seen)
	}
}

func TestAReplayHasThePromptAndSaysWhatWasImported(t *testing.T) {
	s := newSite(t)
	c := s.npmSession("0b9d6c1e-5a54-4f0e-8d55-3f1d2f6a7c10", time.Now().Add(time.Hour),
		`[{"role":"system","content":"Be brief."},{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]`)
	c.call("POST", "uploads", "1,2", "X-File-Name", "a.csv").is(t, 201)
	c.script.Script(arenatest.Say("Read."))
	c.call("POST", "in/append", message("m", `{"type":"text","text":"Look <here>"},{"type":"file","path":"uploads/a.csv"}`)).is(t, 202)
	has(t, c.listen("0").until(complete)[0].Data, "prompt", "Look <here>", "attachments", `[{"name":"a.csv","path":"uploads/a.csv","mimeType":"text/csv","size":3}]`)
	c.call("GET", "messages", "").is(t, 200, "importedMessages", "3", "messages.#", "5")
	s.open().call("GET", "messages", "").is(t, 200, "importedMessages", "0")
}

func TestThePlayground(t *testing.T) {
	s := newSite(t)
	writeFile(filepath.Join(s.options.Workspace, "base.txt"), "copied")
	opened := make([]reply, 4)
	var tabs sync.WaitGroup
	for i := range opened {
		tabs.Go(func() { opened[i] = s.do("POST", "/api/playground", "") })
	}
	tabs.Wait()
	c := s.playground()
	for _, tab := range opened {
		c.with(tab.is(t, 200, "sessionId", c.id).get("publicAccessToken")).call("GET", "files", "").is(t, 200, "entries.0.name", "base.txt")
	}
	c.runTool("write_file", `{"path":"/home/user/new.txt","content":"x"}`).is(t, 200, "success", "true")
	if _, err := os.Stat(filepath.Join(s.options.Workspace, "new.txt")); err == nil {
		t.Error("the playground wrote to the base workspace")
	}
	if listed := must(s.host.List(t.Context(), store.Query{})); len(listed) > 0 {
		t.Errorf("the playground is listed: %v", listed)
	}
	c.send("hello").fails(t, 403, "denied", "takes no messages")
	s.do("POST", "/api/playground", "", "Via", "1.1 proxy").is(t, 403)

	if err := must(s.host.Open(t.Context(), c.id)).Delete(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.playground().call("GET", "files", "").is(t, 200, "entries.#.name", `["base.txt"]`)
}

func TestFileLists(t *testing.T) {
	c := newSite(t).open()
	c.call("GET", "files", "").is(t, 200, "path", "", "entries", "[]", "truncated", "false")
	for _, name := range []string{"B.txt", "a.txt", "z dir/ü.txt", ".env", ".git/config", "~/x", "../beside/x"} {
		writeFile(c.file(name), "123")
	}
	names, refused := `["z dir","a.txt","B.txt"]`, []string{"..", "../beside", ".git", "z+dir/..", "/etc"}
	if errors.Join(os.Symlink("z dir", c.file("link")), os.Symlink("../beside", c.file("out")),
		os.Symlink(".git", c.file("hidden")), os.Symlink("absent", c.file("dangling")), os.Symlink("loop", c.file("loop"))) == nil {
		names, refused = `["link","z dir","a.txt","B.txt"]`, append(refused, "out", "hidden")
	}
	c.call("GET", "files?path=.", "").is(t, 200, "entries.#.name", names, "entries.0.kind", "directory")
	c.call("GET", "files?path=z+dir/", "").is(t, 200, "path", "z dir", "entries.0.path", "z dir/ü.txt", "entries.0.kind", "file", "entries.0.size", "3",
		"entries.0.modifiedAt", must(os.Stat(c.file("z dir/ü.txt"))).ModTime().UTC().Format("2006-01-02T15:04:05.000Z"))
	for _, path := range refused {
		c.call("GET", "files?path="+path, "").fails(t, 403, "denied", "not allowed")
	}
	for _, path := range []string{"absent", "a.txt"} {
		c.call("GET", "files?path="+path, "").fails(t, 404, "not_found", path)
	}
	for i := range 1001 {
		writeFile(c.file(fmt.Sprintf("many/%04d", i)), "")
	}
	c.call("GET", "files?path=many", "").is(t, 200, "entries.#", "1000", "entries.999.name", "0999", "truncated", "true")
}
