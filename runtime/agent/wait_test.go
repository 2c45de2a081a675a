package agent_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

func TestAQuestionIsAnsweredAndCheckedFirst(t *testing.T) {
	w := onSQLite(t, askColour, say("Red it is."))
	s := w.start().create()
	w.fails(s.Answer(w.ctx, "call_1", red, ""), arenaerr.Conflict)
	s.submit("Go.")
	request := nth[entry.InputRequested](s, 1)
	w.equal([]string{request.RequestID, request.CallID}, []string{"call_1", "call_1"})
	w.fails(s.Answer(w.ctx, "unknown", red, ""), arenaerr.Conflict)
	for _, bad := range [][]executor.Answer{
		nil, {red[0], red[0]}, {{QuestionID: "size", OptionID: "red"}},
		{{QuestionID: "colour", OptionID: "green"}}, {{QuestionID: "colour", CustomResponse: " "}},
	} {
		w.fails(s.Answer(w.ctx, "call_1", bad, ""), arenaerr.Validation)
	}
	_, err := s.Submit(w.ctx, agent.Prompt{Text: "Another."})
	w.fails(err, arenaerr.Busy)
	w.must(s.Answer(w.ctx, "call_1", []executor.Answer{{QuestionID: "colour", CustomResponse: " teal "}}, ""))
	w.fails(s.Answer(w.ctx, "call_1", red, ""), arenaerr.Conflict)
	s.ends(1, entry.Succeeded)
	w.contains(s.results()[0], `"customResponse":"teal"`)
}

func TestWaitingOutlivesItsProcess(t *testing.T) {
	// Each returns the process in which to answer.
	for how, move := range map[string]func(process) process{
		"crash":           func(p process) process { p.crash(); return p.start() },
		"shutdown":        func(p process) process { p.shutDown(); return p.start() },
		"another process": func(p process) process { return p.start() },
		"a guest":         func(p process) process { return p.start(asGuest) },
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			w := onSQLite(t, use("work", job{Key: "a"}).Then(askColour, use("risky", job{Key: "b"}), use("risky", job{Key: "c"})), say("Done."))
			p := w.start()
			s := p.create()
			s.submit("Go.")
			for i, answer := range []func(id string) error{
				func(id string) error { return s.Answer(w.ctx, id, red, "user") },
				func(id string) error { return s.Approve(w.ctx, id, true, "user") },
				func(id string) error { return s.Approve(w.ctx, id, false, "user") },
			} {
				request := nth[entry.InputRequested](s, i+1)
				p = move(p)
				s = p.reopen(s.ID())
				w.must(answer(request.RequestID))
			}
			s.ends(1, entry.Succeeded)
			w.equal([]int{w.ran("a"), w.ran("b"), w.ran("c")}, []int{1, 1, 0})
			w.contains(strings.Join(s.results(), ""), `"selectedOptionId":"red"`, `"did b"`, "was not approved")
		})
	}
}

func TestAGuestLeavesResumingToTheNextServer(t *testing.T) {
	p, s := reach(t, "at an approval")
	p.shutDown()
	guest := s.start(asGuest)
	pending, err := guest.Pending(s.ctx)
	s.must(err)
	s = guest.reopen(pending[0].Session)
	s.must(s.Approve(s.ctx, pending[0].RequestID, true, "operator"))
	s.must(s.call("own", "work").Err())
	guest.shutDown()
	s.equal(s.ran("later"), 0)
	s = s.start().reopen(s.ID())
	s.ends(1, entry.Succeeded)
	s.equal(s.ran("later"), 2)
}

func TestSeveralApprovalsOutsideATurn(t *testing.T) {
	w := onSQLite(t, askColour, say("Done."))
	p := w.start()
	s := p.create()
	s.submit("Go.")
	requested(s)
	for _, id := range []string{"a", "b", "a"} {
		w.fails(s.call(id, "risky").Err(), arenaerr.Waiting)
	}
	w.fails(s.call("a", "work").Err(), arenaerr.Conflict)
	w.fails(s.call("call_1", "ask_user").Err(), arenaerr.Conflict)
	p.crash()
	p = w.start()
	s = p.reopen(s.ID())
	pending, err := p.Pending(w.ctx)
	w.must(err)
	w.equal([]any{len(pending), string(pending[2].Approval.Params)}, []any{3, `{"key":"b"}`})

	w.must(s.Approve(w.ctx, pending[2].RequestID, true, "user"))
	w.equal(nth[entry.CallEnded](s, 1).CallID, "b")
	w.equal(string(s.call("b", "risky").Data), `"did b"`)
	w.fails(s.call("b", "work").Err(), arenaerr.Conflict)
	s.cancel() // the turn's request goes, and the other stays
	w.must(s.Approve(w.ctx, pending[1].RequestID, false, "user"))
	nth[entry.CallEnded](s, 3)
	w.fails(s.call("a", "risky").Err(), arenaerr.Denied)
	w.equal([]int{w.ran("a"), w.ran("b"), len(s.results())}, []int{0, 1, 1})
	s.verify()
}

func TestWaitingCallsAreBounded(t *testing.T) {
	s := inMemory(t).start().create()
	for i := range 64 {
		s.fails(s.call(strconv.Itoa(i), "risky").Err(), arenaerr.Waiting)
	}
	s.fails(s.call("more", "risky").Err(), arenaerr.RateLimited)
	s.fails(s.Call(s.ctx, runtime.Call{Name: "work", Origin: executor.Origin{Kind: executor.FromModel}}).Err(), arenaerr.Validation)
}

func TestACallCannotTakeTheIDOfOneThatIsArriving(t *testing.T) {
	_, s := reach(t, "in a call's arguments")
	s.fails(s.call("call_1", "work").Err(), arenaerr.Conflict)
}

func TestANestedApprovalIsAnsweredThroughTheInbox(t *testing.T) {
	p, s := reach(t, "in a nested approval")
	request := nth[entry.InputRequested](s, 1)
	s.equal([]any{request.Durable, request.Origin.Kind}, []any{false, executor.FromScript})
	s.must(s.start(asGuest).reopen(s.ID()).Approve(s.ctx, request.RequestID, true, "operator"))
	s.ends(1, entry.Succeeded)
	s.equal([]any{s.results(), p.audit(s.ID())[0].AnsweredBy}, []any{[]string{`"did later"`}, "operator"})
}

func TestAQuestionThatItsToolGivesUpOnIsWithdrawn(t *testing.T) {
	w := inMemory(t, use("impatient", nil), say("Done."))
	p := w.start()
	first, giveUp := context.WithCancel(w.ctx)
	defer giveUp()
	w.must(p.Tools().Add(executor.Func("impatient", "", func(ctx context.Context, _ struct{}) (executor.Answers, error) {
		ask := executor.CallFrom(ctx).Ask
		if answers, err := ask(first, []executor.Question{{ID: "size"}}); err == nil {
			return answers, nil
		}
		return ask(ctx, []executor.Question{{ID: "colour", Options: []executor.Option{{ID: "red"}}}})
	})))
	s := p.create()
	s.submit("Go.")
	withdrawn := nth[entry.InputRequested](s, 1)
	giveUp()
	second := nth[entry.InputRequested](s, 2)
	w.fails(s.Answer(w.ctx, withdrawn.RequestID, red, ""), arenaerr.Conflict)
	w.must(s.Answer(w.ctx, second.RequestID, red, ""))
	s.ends(1, entry.Succeeded)
	w.contains(s.results()[0], `"optionId":"red"`)
}

func TestAnApprovalExpires(t *testing.T) {
	for _, tool := range []string{"risky", "script"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			w := onSQLite(t, use(tool, job{Key: "k"}), say("Done."))
			s := w.start(func(o *agent.Options) { o.ApprovalTTL = time.Millisecond }).create()
			s.run("Go.")
			s.verify()
			w.contains(s.results()[0], "expired")
			w.fails(s.Approve(w.ctx, nth[entry.InputRequested](s, 1).RequestID, true, ""), arenaerr.Conflict)
			w.equal(w.ran("k"), 0)
		})
	}
}

func TestNobodyIsAskedWhenUnattended(t *testing.T) {
	w := inMemory(t, use("risky", job{Key: "k"}).Then(askColour, use("work", nil)), say("Done."))
	s := w.start(asGuest).create(agent.SessionOptions{Setup: agent.Setup{Unattended: true, WithoutTools: []string{"work"}}})
	s.run("Go.")
	w.contains(strings.Join(s.results(), ""), "nobody is there", `"skipped":true`, "unknown_tool")
	w.equal([]int{w.ran("k"), len(all[entry.InputRequested](s))}, []int{0, 0})
}

func TestARefusalStandsWhenThePolicyLoosens(t *testing.T) {
	p, s := reach(t, "at an approval")
	p.shutDown()
	s = s.start(func(o *agent.Options) {
		o.Runtime.Policy = runtime.PolicyFunc(func(context.Context, runtime.Request) runtime.Decision {
			return runtime.Decision{Effect: runtime.Allow}
		})
	}).reopen(s.ID())
	s.must(s.Approve(s.ctx, s.snapshot().Pending[0].RequestID, false, "user"))
	s.ends(1, entry.Succeeded)
	s.contains(s.results()[0], "was not approved")
}

// A question's tool is still running between its request and its return.
func TestRacesWithACallBeingSetAside(t *testing.T) {
	begin := func(t *testing.T) (process, session) {
		w := onSQLite(t, use("slow_ask", nil).Then(use("work", job{Key: "later"})))
		w.model.Otherwise(say("Done."))
		p := w.start(withSlowAsk(w))
		s := p.create()
		s.submit("Go.")
		requested(s)
		return p, s
	}
	t.Run("answer", func(t *testing.T) {
		_, s := begin(t)
		s.must(s.Answer(s.ctx, "call_1", red, ""))
		close(s.release)
		s.ends(1, entry.Succeeded)
		s.contains(s.results()[0], "red")
	})
	t.Run("cancel", func(t *testing.T) {
		_, s := begin(t)
		s.cancel()
		s.ends(1, entry.Cancelled)
		s.equal([]any{s.results()[0], s.ran("later")}, []any{`{"answers":[],"skipped":true}`, 0})
	})
	t.Run("shutdown", func(t *testing.T) {
		p, s := begin(t)
		p.shutDown()
		s = s.start(withSlowAsk(s.world)).reopen(s.ID())
		s.must(s.Answer(s.ctx, "call_1", red, ""))
		s.ends(1, entry.Succeeded)
		s.equal(s.ran("later"), 1)
	})
}

func withSlowAsk(w *world) func(*agent.Options) {
	tool := executor.Func("slow_ask", "", func(ctx context.Context, _ struct{}) (executor.Answers, error) {
		answers, err := executor.CallFrom(ctx).Ask(ctx, []executor.Question{{ID: "colour", Options: []executor.Option{{ID: "red"}}}})
		if err != nil {
			select {
			case <-w.release:
			case <-ctx.Done():
			}
		}
		return answers, err
	})
	tool.Hints.Reentrant = true
	return func(o *agent.Options) { w.must(o.Runtime.ToolExecutor.(*executor.Mux).Add(tool)) }
}

func TestAnApprovalIsKeptThroughAShutdownBeforeItsCallStarts(t *testing.T) {
	p, s := reach(t, "at an approval")
	p.shutDown()
	deciding := make(chan struct{})
	p = s.start(func(o *agent.Options) {
		o.Runtime.Policy = runtime.PolicyFunc(func(ctx context.Context, request runtime.Request) runtime.Decision {
			close(deciding)
			<-ctx.Done()
			return askAboutRisks(ctx, request)
		})
	})
	s = p.reopen(s.ID())
	s.must(s.Approve(s.ctx, s.snapshot().Pending[0].RequestID, true, "user"))
	receive(s.world, deciding)
	p.shutDown()
	s = s.start().reopen(s.ID())
	s.ends(1, entry.Succeeded)
	s.equal(s.results(), []string{`"did later"`, `"did later"`})
}

func TestIdleAndWaitingSessionsHoldNoGoroutine(t *testing.T) {
	w := inMemory(t)
	scripted, err := model.FromEnv("mock/ask-user", func(string) string { return "" })
	w.must(err)
	p := w.start(func(o *agent.Options) { o.Model = scripted })
	before := goleak.IgnoreCurrent()
	for i := range 20 {
		s := p.create()
		s.submit("Go.")
		requested(s)
		w.fails(s.call("outside", "risky").Err(), arenaerr.Waiting)
		if i%2 == 0 {
			s.cancel()
		}
	}
	// The host's one rescuer may have started only after the first look.
	goleak.VerifyNone(t, before, goleak.IgnoreAnyFunction("github.com/arena/arena/runtime/agent.(*Host).rescue"))
}
