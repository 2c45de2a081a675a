package agent_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
)

func kinds(entries []entry.Entry) string {
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimPrefix(fmt.Sprintf("%T", e.Body), "entry."))
	}
	return strings.Join(slices.Compact(names), " ")
}

func TestPlainTurn(t *testing.T) {
	w := onSQLite(t, say("Hel", "lo."))
	p := w.start()
	s := p.create(agent.SessionOptions{Locale: agent.Locale{Date: "2026-03-01", Timezone: "Asia/Tokyo"}})
	w.equal(s.run("  Greet\nme \xff "), "Hello.")
	w.equal(kinds(s.entries()), "MessageAdded TurnStarted StepStarted PartStarted Delta StepEnded PartEnded TurnEnded")
	history := s.history()
	w.contains(history[0].Content, "2026-03-01", "Asia/Tokyo")
	w.equal(history[1].Content, "Greet\nme \uFFFD")
	info := p.reopen(s.ID()).Info()
	w.equal([]any{info.Title, info.Status}, []any{"Greet me \uFFFD", store.Idle})
	w.equal(len(w.model.Requests()), 1)
}

func TestToolsWorkInTheSessionsWorkspace(t *testing.T) {
	w := onSQLite(t, use("write_file", `{"path":"a.txt","content":"one"}`),
		use("read_file", `{"path":"/home/user/a.txt"}`).Then(showTable("t", 1), showTable("t", 2)), say("Done."))
	drawn := new(arenatest.WidgetRuntime)
	s := w.start(func(o *agent.Options) { o.Runtime.WidgetRuntime = drawn }).create(agent.SessionOptions{Setup: agent.Setup{Virtual: true}})
	w.equal(s.run("Go."), "Done.")
	s.verify()
	w.contains(kinds(s.entries()), "StepEnded CallInvoked CallReached CallStarted CallEnded Audited StepStarted")
	w.contains(s.results()[1], `"content":"one"`)
	widgets, _, err := s.Widgets(w.ctx)
	w.must(err)
	w.equal(widgets.Active[0].Revision, int64(2))
	w.equal(drawn.Drawn(), widgets.Active)
}

func TestReadOnlyCallsOverlapAndAreReportedInOrder(t *testing.T) {
	w := inMemory(t, use("peek", job{Key: "a", Hold: true}).Then(use("peek", job{Key: "b", Hold: true})), say("Done."))
	s := w.start().create()
	s.submit("Go.")
	receive(w, w.holding)
	receive(w, w.holding)
	close(w.release)
	s.ends(1, entry.Succeeded)
	w.equal(s.results(), []string{`"did a"`, `"did b"`})
	w.contains(kinds(s.entries()), "CallEnded Audited CallReached CallEnded")
}

func TestCallIDsAreUniqueInTheSession(t *testing.T) {
	with := func(id, key string) arenatest.Reply { return arenatest.CallWithID(id, "work", `{"key":"`+key+`"}`) }
	w := onSQLite(t, with("", "a").Then(with("call_0", "b"), with("call_0", "c"), with("has space", "d")), say("One."),
		with("call_0", "e"), say("Two."))
	p := w.start()
	s := p.create()
	s.run("First.")
	p.shutDown()
	s = w.start().reopen(s.ID())
	s.run("Second.")
	s.verify()
	w.equal(s.results(), []string{`"did a"`, `"did b"`, `"did c"`, `"did d"`, `"did e"`})
	w.equal(all[entry.CallEnded](s)[1].CallID, "call_0")
}

func TestOddCalls(t *testing.T) {
	const cutWrite = `{"path":"a.txt","content":"hel`
	sent := func(name, arguments, reason string) arenatest.Reply {
		return arenatest.CallWithID("c", name, arguments).Then(arenatest.Finish(reason))
	}
	for name, c := range map[string]struct {
		reply           arenatest.Reply
		result, history string
	}{
		"empty arguments":       {sent("work", "", "tool_calls"), `"did "`, "{}"},
		"absent arguments":      {arenatest.RawDelta(`{"tool_calls":[{"index":0,"id":"c","function":{"name":"work"}}]}`), `"did "`, "{}"},
		"the reason stop":       {sent("work", `{"key":"k"}`, "stop"), `"did k"`, `{"key":"k"}`},
		"cut by length":         {sent("write_file", cutWrite, "length"), "send less", "{}"},
		"cut, said to stop":     {sent("write_file", cutWrite, "stop"), "send less", "{}"},
		"cut, said to call":     {sent("write_file", cutWrite, "tool_calls"), "send less", "{}"},
		"cut before arguments":  {sent("work", "", "length"), "send less", "{}"},
		"a quoted number":       {sent("work", `{"bytes":"2"}`, "tool_calls"), `"did xx"`, `{"bytes":"2"}`},
		"a word for a number":   {sent("work", `{"bytes":"five"}`, "tool_calls"), "bytes", `{"bytes":"five"}`},
		"an object in a string": {sent("work", `"{\"key\":\"k\"}"`, "tool_calls"), `"did k"`, "{}"},
		"an array":              {sent("work", `[1]`, "tool_calls"), `"code":"validation"`, "{}"},
		"an unknown tool":       {sent("nope", `{}`, "tool_calls"), `"code":"unknown_tool"`, "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t, c.reply, say("Done."))
			s := w.start().create()
			w.equal(s.run("Go."), "Done.")
			s.verify()
			w.contains(w.lastRequest().Last().Content, c.result)
			w.equal(s.history()[2].ToolCalls[0].Arguments, c.history)
			files, err := os.ReadDir(filepath.Join(w.dir, "sessions", s.ID(), "workspace"))
			w.must(err)
			w.equal(len(files), 0)
		})
	}
}

func TestSignatureAndReasoningGoBackAfterARestart(t *testing.T) {
	const extra = `{"google":{"thought_signature":"a<b+/="}}`
	w := onSQLite(t, arenatest.Think("Let me ", "see.").Then(arenatest.RawDelta(
		`{"tool_calls":[{"index":0,"id":"c","function":{"name":"work","arguments":"{}"},"extra_content":`+extra+`}]}`)), say("One."), say("Two."))
	p := w.start()
	s := p.create()
	s.run("First.")
	p.crash()
	w.start().reopen(s.ID()).run("Second.")
	for _, request := range w.model.Requests()[1:] {
		w.contains(string(request.Body), `"extra_content":`+extra, `"content":null,"reasoning_content":"Let me see."`)
	}
}

func TestRetries(t *testing.T) {
	call := func(name string, fragments ...string) arenatest.Reply {
		return arenatest.CallWithID("c", name, fragments...)
	}
	for name, c := range map[string]struct {
		broken, again arenatest.Reply
		resets        int
	}{
		"nothing said":            {say(), say("Hello"), 0},
		"repeats":                 {say("He", "l"), say("H", "ello"), 0},
		"repeats exactly":         {say("Hello"), say("He", "llo"), 0},
		"diverges":                {say("Help"), say("He", "llo"), 1},
		"diverges in a character": {say("é"), say("è"), 1},
		"is shorter":              {say("Hello there"), say("Hello"), 1},
		"thinks otherwise":        {arenatest.Think("Hm").Then(say("He")), arenatest.Think("Ah").Then(say("Hello")), 1},
		"does not think":          {arenatest.Think("Hm"), say("Hello"), 1},
		"repeats a call":          {say("On it").Then(call("work", `{"key"`)), say("On it").Then(call("work", `{"k`, `ey":"k"}`)), 0},
		"changes the arguments":   {call("work", `{"key":"x`), call("work", `{"key":"k"}`), 1},
		"changes the tool":        {call("peek", `{"key"`), call("work", `{"key":"k"}`), 1},
		"drops a call":            {call("work", `{"key":"k"}`).Then(use("peek", "{")), call("work", `{"key":"k"}`), 1},
		"drops an empty call":     {call("work", ""), say("Hello"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t, c.broken.Then(arenatest.RawSSE(": bye\n\n")), c.again)
			w.model.Otherwise(say("Done."))
			s := w.start().create()
			s.run("Go.")
			s.verify()
			w.equal([]int{len(all[entry.Retried](s)), len(all[entry.StepReset](s))}, []int{1, c.resets})
			w.equal(w.ran("k"), len(s.results()))
		})
	}
}

func TestAFailedTurnKeepsItsTextAndTheSessionGoesOn(t *testing.T) {
	broken := say("Par").Then(arenatest.RawSSE(": bye\n\n"))
	for name, c := range map[string]struct {
		script      []arenatest.Reply
		cause, kept string
	}{
		"cut by length":  {[]arenatest.Reply{say("Par").Then(arenatest.Finish("length"))}, "cut off", "Par"},
		"out of retries": {[]arenatest.Reply{broken, broken, broken}, "", "Par"},
		"refused":        {[]arenatest.Reply{arenatest.Status(http.StatusUnauthorized, "bad key")}, "bad key", "Go."},
	} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t, append(c.script, say("Fine."))...)
			s := w.start().create()
			_, err := s.Run(w.ctx, agent.Prompt{Text: "Go."})
			w.fails(err, arenaerr.Model)
			w.contains(err.Error(), c.cause)
			s.ends(1, entry.Failed)
			history := s.history()
			w.equal(history[len(history)-1].Content, c.kept)
			w.equal(s.run("Again."), "Fine.")
		})
	}
}

func TestAnEmptyReplyIsNeverSentBack(t *testing.T) {
	w := inMemory(t, arenatest.Reply{}, say("Fine."))
	s := w.start().create()
	w.equal(s.run("One."), "")
	w.equal(s.run("Two."), "Fine.")
	w.equal(len(w.lastRequest().Messages), 3)
}

func TestTurnLimits(t *testing.T) {
	for cause, c := range map[string]struct {
		reply arenatest.Reply
		steps int
	}{
		"after 4 steps":                     {use("work", nil), 4},
		"the same read_file call failed 2 ": {use("read_file", `{"path":"absent"}`), 2},
	} {
		w := inMemory(t)
		w.model.Otherwise(c.reply)
		s := w.start(func(o *agent.Options) { o.MaxSteps, o.MaxIdenticalFailures = 4, 2 }).create()
		for turn := 1; turn <= 2; turn++ { // each turn counts afresh
			_, err := s.Run(w.ctx, agent.Prompt{Text: "Go."})
			w.fails(err, arenaerr.Limit)
			w.contains(err.Error(), cause)
			w.equal(len(w.model.Requests()), turn*c.steps)
		}
		s.verify()
	}
}

func TestARepeatedMessageRunsOnce(t *testing.T) {
	gate := make(chan struct{})
	w := onSQLite(t, arenatest.WaitFor(gate).Then(say("Once.")))
	s := w.start().create()
	other := w.start().reopen(s.ID())
	prompt := agent.Prompt{ID: "m1", Text: "Go."}
	first, err := s.Submit(w.ctx, prompt)
	w.must(err)
	for _, handle := range []session{s, other} {
		again, err := handle.Submit(w.ctx, prompt)
		w.must(err)
		w.equal(again, first)
	}
	close(gate)
	s.ends(1, entry.Succeeded)
	reply, err := other.Run(w.ctx, prompt)
	w.must(err)
	w.equal(reply, "Once.")
}

func TestOfRacingMessagesOneIsAccepted(t *testing.T) {
	w := onSQLite(t)
	w.model.Otherwise(arenatest.Hang())
	s := w.start().create()
	handles := []session{s, w.start().reopen(s.ID())}
	outcomes := make(chan error, 8)
	for i := range cap(outcomes) {
		go func() {
			_, err := handles[i%2].Submit(w.ctx, agent.Prompt{Text: "Me."})
			outcomes <- err
		}()
	}
	refused := 0
	for range cap(outcomes) {
		if err := receive(w, outcomes); err != nil {
			w.fails(err, arenaerr.Busy)
			refused++
		}
	}
	w.equal([]int{refused, len(all[entry.TurnStarted](s))}, []int{7, 1})
}

func TestBadPromptsLeaveNoTrace(t *testing.T) {
	w := inMemory(t)
	s := w.start().create()
	for _, c := range []struct {
		prompt agent.Prompt
		code   arenaerr.Code
	}{
		{agent.Prompt{Text: " \n"}, arenaerr.Validation},
		{agent.Prompt{ID: "a\nb", Text: "x"}, arenaerr.Validation},
		{agent.Prompt{ID: "\xff", Text: "x"}, arenaerr.Validation},
		{agent.Prompt{Text: strings.Repeat("x", 8<<20+1)}, arenaerr.Limit},
		{agent.Prompt{Attachments: make([]string, 11)}, arenaerr.Limit},
		{agent.Prompt{Attachments: []string{"uploads/absent.csv"}}, arenaerr.NotFound},
	} {
		_, err := s.Submit(w.ctx, c.prompt)
		w.fails(err, c.code)
	}
	w.equal(len(s.entries()), 0)
}
