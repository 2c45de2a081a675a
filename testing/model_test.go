package arenatest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func TestModelServerPlaysItsScriptInOrder(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Think("Hm.").Then(
		arenatest.Say("One ", "moment."),
		arenatest.Call("add", map[string]int{"a": 1}), arenatest.Call("now", nil), arenatest.CallWithID("", "cut", `{"a"`, `:`)))
	srv.Script(arenatest.Reply{})
	srv.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply { return arenatest.Say(r.Last().Content) }))

	for i, want := range []model.Message{
		{Reasoning: "Hm.", Content: "One moment.", ToolCalls: []model.ToolCall{
			{ID: "call_1", Name: "add", Arguments: `{"a":1}`}, {ID: "call_2", Name: "now", Arguments: "{}"}, {Name: "cut", Arguments: `{"a":`},
		}},
		{},
		{Content: "echo"},
	} {
		want.Role, want.Usage = model.Assistant, []byte(`{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15}`)
		request := model.Request{Messages: []model.Message{{Role: model.User, Content: "echo"}}}
		reply, err := srv.Model().Stream(t.Context(), request, func(model.Delta) error { return nil })
		want.Origin = reply.Message.Origin
		if diff := cmp.Diff(want, reply.Message); err != nil || diff != "" || len(srv.Requests()) != i+1 {
			t.Fatalf("reply %d after %d requests: %v\n%s", i, len(srv.Requests()), err, diff)
		}
	}
}

// modelComplaints catches what a ModelServer would fail the test with.
type modelComplaints struct {
	testing.TB
	heard chan string
}

func (c modelComplaints) Errorf(format string, args ...any) { c.heard <- fmt.Sprintf(format, args...) }

func TestModelServerIsStrict(t *testing.T) {
	const user, result = `{"role":"user","content":"Hi"}`, `{"role":"tool","tool_call_id":"a","content":"1"}`
	call := func(id, name, arguments string) string {
		return fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":%q,"function":{"name":%q,"arguments":%q}}]}`, id, name, arguments)
	}
	body := func(messages ...string) string { return `{"messages":[` + strings.Join(messages, ",") + `]}` }
	good := call("a", "f", "{}")
	for _, tc := range [][2]string{
		{body(user, good, result), "no reply left"},
		{"{", "no chat completion request"},
		{body(), "no messages"},
		{body(user, good), "not followed by its result"},
		{body(good, user, result), "not followed by its result"},
		{body(user, result), "answers no open call"},
		{body(good, result, result), "answers no open call"},
		{body(good, result, good, result), "repeated"},
		{body(call("", "f", "{}")), "no id"},
		{body(user, `{"role":"assistant","content":"","reasoning_content":"Hm."}`), "neither content nor calls"},
		{body(call("a", "f", ""), result), "no JSON object"},
		{body(call("a", "f", "null"), result), "no JSON object"},
		{body(call("a", "f.g", "{}"), result), "invalid"},
		{`{"messages":[` + user + `],"tools":[{"function":{"name":"a b"}}]}`, "invalid"},
		{`{"messages":[` + user + `],"tools":[{"function":{"name":"a"}},{"function":{"name":"a"}}]}`, "twice"},
	} {
		complaints := modelComplaints{t, make(chan string, 1)}
		response, err := http.Post(arenatest.NewModelServer(complaints).URL+"/chat/completions", "application/json", strings.NewReader(tc[0]))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusBadRequest {
			t.Fatalf("%s got status %d", tc[0], response.StatusCode)
		}
		if heard := <-complaints.heard; !strings.Contains(heard, tc[1]) {
			t.Errorf("%s: the complaint is %q, want %q", tc[0], heard, tc[1])
		}
	}
}

func TestModelServerEndsAHangingReplyWithTheTest(t *testing.T) {
	ended := make(chan error)
	t.Run("host", func(t *testing.T) {
		reached := make(chan struct{})
		srv := arenatest.NewModelServer(t, arenatest.Do(func() { close(reached) }).Then(arenatest.Hang()))
		go func() {
			response, err := http.Post(srv.URL+"/chat/completions", "application/json", strings.NewReader(`{"messages":[{"role":"user"}]}`))
			if err == nil {
				response.Body.Close()
			}
			ended <- err
		}()
		<-reached
	})
	if <-ended == nil {
		t.Error("the hanging request was answered")
	}
}

func TestModelServerIsAsStrictAsAnthropic(t *testing.T) {
	const (
		text, call = `{"type":"text","text":"Hi"}`, `{"type":"tool_use","id":"a","name":"f","input":{}}`
		result     = `{"type":"tool_result","tool_use_id":"a"}`
		marked     = `{"type":"text","text":"Hi","cache_control":{}},`
		thinking   = `"thinking":{"type":"enabled","budget_tokens":1024},`
	)
	body := func(settings string, turns ...string) string {
		for i, turn := range turns {
			turns[i] = fmt.Sprintf(`{"role":%q,"content":[%s]}`, []string{"user", "assistant"}[i%2], turn)
		}
		return `{"max_tokens":2000,` + settings + `"messages":[` + strings.Join(turns, ",") + `]}`
	}
	for _, tc := range [][2]string{
		{body("", text, call, result), "no reply left"},
		{body(`"max_tokens":0,`, text), "max_tokens"},
		{body(thinking+`"max_tokens":1024,`, text), "budget_tokens"},
		{body(thinking+`"temperature":0,`, text), "temperature"},
		{body(thinking, text, call, result), "does not start with its thinking"},
		{body("", ""), "content is empty"},
		{body("", `{"type":"text","text":" "}`), "text is empty"},
		{body("", text, text), "do not end with the user's"},
		{body("", text, call, text), "not followed by its result"},
		{body("", text, text, result), "answers no open call"},
		{body("", text, call, text+","+result), "after other content"},
		{body("", text, `{"type":"thinking","thinking":"Hm."},`+text, text), "signature"},
		{body("", text, strings.Replace(call, `"a"`, `"a.b"`, 1), result), "call id"},
		{body("", strings.Repeat(marked, 5)+text), "breakpoints"},
	} {
		complaints := modelComplaints{t, make(chan string, 1)}
		request, _ := http.NewRequest(http.MethodPost, arenatest.NewModelServer(complaints).URL+"/messages", strings.NewReader(tc[0]))
		request.Header.Set("Anthropic-Version", "2023-06-01")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if heard := <-complaints.heard; response.StatusCode != http.StatusBadRequest || !strings.Contains(heard, tc[1]) {
			t.Errorf("%s: got %d and %q, want %q", tc[0], response.StatusCode, heard, tc[1])
		}
	}
}
