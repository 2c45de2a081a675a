package server_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
)

const aguiPath, aisdkPath = "/api/ag-ui", "/api/ai-sdk"

// aguiRun and aisdkRun are requests on the thread t. More is further fields, each after a comma.
func aguiRun(id, more string) string {
	return `{"threadId":"t","messages":[{"id":"` + id + `","role":"user","content":"Say ` + id + `"}]` + more + `}`
}

func aisdkRun(id, more string) string {
	return `{"id":"t","message":{"id":"` + id + `","role":"user","parts":[{"type":"text","text":"Say ` + id + `"}]}` + more + `}`
}

// streamed returns a whole stream as a reply whose body is the array of its events.
func (r reply) streamed(t *testing.T) reply {
	t.Helper()
	var events []string
	for line := range strings.Lines(r.is(t, 200).body) {
		if data, ok := strings.CutPrefix(line, "data: "); ok && data != "[DONE]\n" {
			events = append(events, data)
		}
	}
	r.body = "[" + strings.Join(events, ",") + "]"
	return r
}

func TestEachUserHasThreadsOfTheirOwn(t *testing.T) {
	s := newSite(t, withUsers)
	a, b := s.from(faraway, "X-User", "a"), s.from(faraway, "X-User", "b")
	s.script.Script(arenatest.Call("ask_user", `{"questions":[{"id":"q","question":"Secret?","options":[{"id":"y","label":"Y"},{"id":"n","label":"N"}]}]}`))
	session := a.do("POST", aguiPath, aguiRun("secret", "")).streamed(t).get("0.metadata.arena.sessionId")

	for _, thread := range []string{"t", session} {
		b.do("GET", aisdkPath+"/"+thread+"/stream", "").is(t, 204)
		b.do("GET", aisdkPath+"/"+thread+"/messages", "").is(t, 200, "#", "0")
		b.do("POST", aguiPath+"/"+thread+"/cancel", "").is(t, 200, "cancelled", "false")
		b.do("POST", aguiPath, `{"threadId":"`+thread+`"}`).streamed(t).is(t, 200, "#.type", `["RUN_STARTED","RUN_FINISHED"]`)
		s.script.Script(arenatest.Say("Yours."))
		own := b.do("POST", aisdkPath, strings.Replace(aisdkRun("m", ""), `"t"`, quote(thread), 1)).streamed(t)
		if own.get("0.messageMetadata.sessionId") == session {
			t.Fatalf("the thread %s of one user opened another's", thread)
		}
		a.do("GET", aisdkPath+"/"+thread+"/messages", "").is(t, 200, "#", "2", "0.parts.0.text", "Say secret")
	}
	a.do("GET", listPath, "").is(t, 200, "sessions.#", "1", "sessions.0.status", "waiting", "sessions.0.title", "Say secret")
}

func TestAThreadStartsAnewOnceItsSessionIsDeleted(t *testing.T) {
	s := newSite(t)
	s.script.Script(arenatest.Call("list_files", `{}`), arenatest.Say("One."), arenatest.Say("Two."))
	session := s.do("POST", aisdkPath, aisdkRun("m", "")).streamed(t).get("0.messageMetadata.sessionId")
	s.do("DELETE", listPath+"/"+session, "").is(t, 204)
	s.do("POST", aisdkPath, aisdkRun("m", "")).streamed(t).is(t, 200, `#(type=="text-delta").delta`, "Two.")
}

func TestNobodyTakesAThreadsIDThroughTheDaemon(t *testing.T) {
	s := newSite(t, withUsers, withSharedFolders)
	s.script.Script(arenatest.Say("One."))
	session := s.from(faraway, "X-User", "a").do("POST", aisdkPath, aisdkRun("m", "")).streamed(t).get("0.messageMetadata.sessionId")
	s.from(faraway, "X-User", "b").do("POST", "/session", `{"sessionId":`+quote(session)+`}`).is(t, 400, "code", "invalid_session_id")
}

func TestAThreadStartsDespiteWhatACrashHasLeft(t *testing.T) {
	s := newSite(t)
	writeFile(filepath.Join(s.options.Workspace, "notes.txt"), "base")
	start := func() *chat {
		s.script.Script(arenatest.Say("Hello."))
		told := s.do("POST", aisdkPath, aisdkRun("m", "")).streamed(t).is(t, 200, "#(delta).delta", "Hello.")
		return &chat{site: s, id: told.get("0.messageMetadata.sessionId")}
	}
	c := start()
	// The process died during the copy, or after it and before the store had the session.
	for left, want := range map[string]string{"../copy-1/notes.txt": "base", "notes.txt": "left"} {
		s.do("DELETE", listPath+"/"+c.id, "").is(t, 204)
		writeFile(c.file(left), "left")
		if got := string(must(os.ReadFile(start().file("notes.txt")))); got != want {
			t.Errorf("with %s left, the workspace has %q", left, got)
		}
	}
}

func TestSimultaneousFirstMessagesMakeOneThread(t *testing.T) {
	s := newSite(t)
	writeFile(filepath.Join(s.options.Workspace, "notes.txt"), "base")
	s.script.Script(arenatest.Say("Once."))
	replies := make([]reply, 6)
	var sending sync.WaitGroup
	for i := range replies {
		sending.Go(func() { replies[i] = s.do("POST", aisdkPath, aisdkRun("m", "")) })
	}
	sending.Wait()
	for _, got := range replies {
		got.streamed(t).is(t, 200, "#(delta).delta", "Once.")
	}
	c := &chat{site: s, id: s.do("GET", listPath, "").is(t, 200, "sessions.#", "1").get("sessions.0.sessionId")}
	if kept := must(filepath.Glob(c.file("../*/notes.txt"))); len(kept) != 1 {
		t.Errorf("the session has the copies %q", kept)
	}
}

func TestARepeatedMessageIsToldAgainAndRunsOnce(t *testing.T) {
	s := newSite(t)
	s.script.Script(arenatest.Say("One."), arenatest.Say("Two."))
	first := s.do("POST", aisdkPath, aisdkRun("1", "")).hasHeaders(t, "X-Vercel-AI-UI-Message-Stream", "v1")
	s.do("POST", aisdkPath, aisdkRun("2", "")).is(t, 200)
	s.restart()
	if again := s.do("POST", aisdkPath, aisdkRun("1", "")); again.body != first.body || !strings.HasSuffix(again.body, "data: [DONE]\n\n") {
		t.Errorf("got %s, want %s", again.body, first.body)
	}
}

func TestARepeatedMessageStoresItsFileOnce(t *testing.T) {
	s := newSite(t)
	s.script.Script(arenatest.Say("One."))
	const body = `{"id":"t","messages":[{"id":"m","role":"user","parts":[{"type":"file","filename":"a.csv","url":"data:;base64,YSxi"}]}]}`
	s.do("POST", aisdkPath, body).is(t, 200)
	c := &chat{site: s, id: s.do("POST", aisdkPath, body).streamed(t).get("0.messageMetadata.sessionId")}
	if stored := must(os.ReadDir(c.file("uploads"))); len(stored) != 1 || stored[0].Name() != "a.csv" {
		t.Errorf("the uploads are %v", stored)
	}
}

func TestEachFaceRefusesInItsOwnShapeAndLosesNothing(t *testing.T) {
	s := newSite(t, askBeforeWriting, withAPIToken)
	v := s.bearing("secret")
	s.script.Script(arenatest.Call("write_file", `{"path":"a","content":"b"}`))
	v.do("POST", aguiPath, aguiRun("waits", "")).streamed(t).is(t, 200, "@reverse.0.outcome.type", "interrupt")

	withPart := func(part string) string { return `{"id":"t","messages":[{"role":"user","parts":[` + part + `]}]}` }
	for _, row := range []struct {
		path, body string
		status     int
		text       string
	}{
		{aguiPath, `{"threadId":`, 400, "JSON"},
		{aguiPath, `{}`, 400, "must name its conversation"},
		{aguiPath, `{"threadId":"` + strings.Repeat("x", 257) + `"}`, 400, "1 to 256 bytes"},
		{aguiPath, `{"threadId":"t","messages":7}`, 400, "messages cannot be a JSON number"},
		{aguiPath, `{"threadId":"t","messages":[{"role":"user","content":7}]}`, 400, "a string or a list of parts"},
		{aguiPath, `{"threadId":"t","messages":[{"role":"user","content":" "}]}`, 400, "text or a file"},
		{aguiPath, `{"threadId":"t","resume":[{"status":"done"}]}`, 400, "resolved or cancelled"},
		{aguiPath, aguiRun("m", `,"tools":[{"name":"read_file"}]`), 409, "another name"},
		{aguiPath, aguiRun("m", `,"tools":[{"name":"x"},{"name":"x"}]`), 400, "the client's tools"},
		{aguiPath, aguiRun("m", `,"tools":[{"name":"x","parameters":{"type":7}}]`), 400, "the client's tools"},
		{aguiPath + "?hangup=stop", aguiRun("m", ""), 400, "cancel or continue"},
		{aisdkPath, strings.Repeat(" ", 32<<20+1), 400, "exceeds 33554432 bytes"},
		{aisdkPath, `{"id":"t","messages":[]}`, 400, "user or assistant"},
		{aisdkPath, `{"id":"t","messages":[{"id":"arena-99-x","role":"assistant"}]}`, 409, "answers nothing"},
		{aisdkPath, aisdkRun("m", `,"tools":[1]`), 400, "tools must be an object"},
		{aisdkPath, aisdkRun("m", `,"tools":{"arena_question":{}}`), 409, "Arena's own"},
		{aisdkPath, withPart(`{"type":"file","mediaType":"text/csv","url":"` + s.url + `/health"}`), 400, "file 1: only a picture"},
		{aisdkPath, withPart(`{"type":"file","mediaType":"text/csv","url":"data:;base64,!"}`), 400, "file 1"},
		{aisdkPath, withPart(`{"type":"file","mediaType":"image/png","url":"data:;base64,AAAA"}`), 400, "not a PNG"},
	} {
		got := v.do("POST", row.path, row.body).is(t, row.status)
		text, kind := got.body, "text/plain; charset=utf-8"
		if row.path != aisdkPath {
			text, kind = got.is(t, row.status, "type", "RUN_ERROR").get("message"), "application/json; charset=utf-8"
		}
		if got.hasHeaders(t, "Content-Type", kind); !strings.Contains(text, row.text) {
			t.Errorf("got %q, want %q", text, row.text)
		}
	}
	s.do("POST", aguiPath, "{}").hasHeaders(t, "WWW-Authenticate", "Bearer").is(t, 401, "type", "RUN_ERROR", "code", "unauthenticated")
	s.do("GET", aisdkPath+"/t/stream", "").hasHeaders(t, "Content-Type", "text/plain; charset=utf-8").is(t, 401)
	v.do("GET", aisdkPath+"/t/stream", "").streamed(t).is(t, 200, `#(type=="tool-approval-request").approvalDescriptor.toolName`, "write_file")
}

func TestCallsBesideAnApprovalEndBeforeTheRunDoes(t *testing.T) {
	s := newSite(t, func(s *site) {
		s.policy = runtime.PolicyFunc(func(_ context.Context, request runtime.Request) runtime.Decision {
			if strings.Contains(string(request.Params), "guarded") || request.Tool.Source == "client" {
				return runtime.Decision{Effect: runtime.Ask}
			}
			return runtime.Decision{Effect: runtime.Allow}
		})
	})
	read := func(id string) arenatest.Reply { return arenatest.CallWithID(id, "read_file", `{"path":"`+id+`"}`) }
	s.script.Script(read("free").Then(read("guarded"), arenatest.CallWithID("page", "own", "")), arenatest.Say("Done."), arenatest.Say("Next."))
	run := s.do("POST", aguiPath, aguiRun("m", `,"tools":[{"name":"own","source":"builtin"}]`)).streamed(t).
		is(t, 200, `#(type=="TOOL_CALL_START")#.toolCallId`, `["free","guarded"]`, `#(type=="TOOL_CALL_RESULT")#.toolCallId`, `["free"]`)

	// A frontend's result is of no use before its call has been allowed.
	const result = `"messages":[{"role":"tool","toolCallId":"page","content":"{\"n\":1}"}]`
	for _, id := range []string{"guarded", "page"} {
		interrupt := run.is(t, 200, "@reverse.0.outcome.interrupts.0.toolCallId", id).get("@reverse.0.outcome.interrupts.0.id")
		resume := fmt.Sprintf(`"resume":[{"interruptId":%q,"status":"resolved","payload":{"approved":true}}]`, interrupt)
		run = s.do("POST", aguiPath, `{"threadId":"t",`+result+`,`+resume+`}`).streamed(t)
	}
	run.is(t, 200, "@reverse.0.outcome.pendingToolCallIds", `["page"]`)
	s.do("POST", aguiPath, `{"threadId":"t",`+result+`}`).streamed(t).is(t, 200, `#(type=="TEXT_MESSAGE_CONTENT").delta`, "Done.")

	s.do("POST", aguiPath, aguiRun("next", "")).is(t, 200)
	requests := s.script.Requests()
	offered := func(i int) bool { return gjson.GetBytes(requests[i].Body, `tools.#(function.name=="own")`).Exists() }
	if !offered(1) || offered(2) {
		t.Errorf("the frontend's tool is offered in its own turn: %v, and in the next: %v", offered(1), offered(2))
	}
}

func TestAResultThatComesWithANewMessageIsKept(t *testing.T) {
	for path, bodies := range map[string][2]string{
		aguiPath: {aguiRun("1", `,"tools":[{"name":"own"}]`), `{"threadId":"t","messages":[
			{"role":"tool","toolCallId":"a","content":"paid"},{"id":"2","role":"user","content":"Next"}]}`},
		aisdkPath: {aisdkRun("1", `,"tools":{"own":{}}`), `{"id":"t","messages":[
			{"role":"assistant","parts":[{"type":"tool-own","toolCallId":"a","state":"output-available","output":"paid"}]},
			{"id":"2","role":"user","parts":[{"type":"text","text":"Next"}]}]}`},
	} {
		s := newSite(t)
		s.script.Script(arenatest.CallWithID("a", "own", "{}").Then(arenatest.CallWithID("b", "own", "{}")), arenatest.Say("Fine."))
		s.do("POST", path, bodies[0]).is(t, 200)
		s.do("POST", path, bodies[1]).streamed(t).is(t, 200, "#(delta).delta", "Fine.")
		sent := string(s.script.Requests()[1].Body)
		has(t, sent, "messages.3.content", `"paid"`, "messages.4.content.@fromstr.interrupted", "true", "messages.5.content.1.text", "Next")
	}
}
