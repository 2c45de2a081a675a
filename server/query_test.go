package server_test

import (
	"bufio"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
)

func (r reply) lastLine() string {
	lines := strings.Split(strings.TrimSuffix(r.body, "\n"), "\n")
	return lines[len(lines)-1]
}

func TestQueryTakesEachFormOfPrompt(t *testing.T) {
	s := newSite(t)
	s.script.Otherwise(arenatest.Say("Hi."))
	for _, answer := range []reply{
		s.do("GET", "/query?q=a+b", ""), s.do("GET", "/query?prompt=a%20b", ""), s.do("POST", "/query", "\uFEFFa b\r\n"),
		s.do("POST", "/query", `{"prompt":"a b"}`, "Content-Type", "application/json; charset=utf-8"),
		s.do("POST", "/query", `{"query":"a b"}`, "Content-Type", "application/json"),
	} {
		has(t, answer.is(t, 200).lastLine(), "type", "result", "status", "success", "messages.1.content", "a b", "messages.2.content", "Hi.")
	}
}

func TestQueryWorksUnlistedInTheBaseWorkspace(t *testing.T) {
	s := newSite(t)
	s.script.Script(arenatest.Call("write_file", `{"path":"/home/user/out.txt","content":"here"}`), arenatest.Say("Done."))
	answer := s.do("GET", "/query?q=go", "").is(t, 200)
	id := answer.get("session_id")
	if got := answer.header.Get("Content-Type"); got != "application/x-ndjson; charset=utf-8" || !regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(id) {
		t.Errorf("the session %q comes as %q", id, got)
	}
	if got := string(must(os.ReadFile(filepath.Join(s.options.Workspace, "out.txt")))); got != "here" {
		t.Errorf("the file holds %q", got)
	}
	if slices.ContainsFunc(s.script.Requests()[0].Tools, func(tool registry.Descriptor) bool { return tool.Name == "ask_user" }) {
		t.Error("ask_user is on offer")
	}
	if listed := must(s.host.List(t.Context(), store.Query{})); len(listed) > 0 {
		t.Errorf("the list has %v", listed)
	}
	(&chat{s, id, ""}).works(404)
}

func TestQueryDeniesWhatWouldAsk(t *testing.T) {
	s := newSite(t, askBeforeWriting)
	s.script.Script(arenatest.Call("write_file", `{"path":"a","content":""}`), arenatest.Say("Fine."))
	has(t, s.do("GET", "/query?q=go", "").lastLine(), "status", "success", "messages.3.content.@fromstr.code", "denied")
}

func TestQueryStreamsAndEndsWithItsClient(t *testing.T) {
	s := newSite(t)
	s.script.Script(arenatest.Say("Half").Then(arenatest.Hang()))
	response := s.request("GET", "/query?q=go", nil)
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() && gjson.Get(lines.Text(), "delta.content").String() != "Half" {
		has(t, lines.Text(), "status", "")
	}
	session := must(s.host.Open(t.Context(), gjson.Get(lines.Text(), "session_id").String()))
	_ = response.Body.Close()
	for entries, err := range session.Follow(t.Context(), 0) {
		for _, e := range must(entries, err) {
			if ended, ok := e.Body.(entry.TurnEnded); ok {
				if ended.Outcome != entry.Cancelled {
					t.Errorf("the turn ended as %s", ended.Outcome)
				}
				return
			}
		}
	}
}
