package agent_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

type sender func(context.Context, agent.Prompt) (agent.Receipt, error)

func (s session) send(how sender, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		_, err := how(s.ctx, agent.Prompt{ID: text, Text: text})
		s.must(err)
	}
}

// outline gives the history after the system message, with each of Arena's own blocks as "*".
func (s session) outline() string {
	var words []string
	for _, m := range s.history()[1:] {
		text := m.Content
		for _, part := range m.Parts {
			if strings.HasPrefix(part.Text, "<arena-system-message>") {
				part.Text = "*"
			}
			text += part.Text
		}
		switch {
		case m.Role == model.Tool:
			text = "result"
		case len(m.ToolCalls) > 0:
			text = "calls"
		}
		words = append(words, text)
	}
	return strings.Join(words, " ")
}

// held returns a session whose turn "go" is in the first of two calls.
func held(w *world, p process) session {
	w.model.Script(use("work", job{Key: "first", Hold: true}).Then(use("work", job{Key: "second"})))
	w.model.Otherwise(say("ok"))
	s := p.create()
	s.submit("go")
	receive(w, w.holding)
	return s
}

func TestQueuedMessagesArriveWhereTheirKindSays(t *testing.T) {
	for mode, want := range map[entry.QueueMode]string{
		entry.OneAtATime: "go calls result result s1 ok s2 ok * * f1 ok f2 ok prompt ok",
		entry.AllAtOnce:  "go calls result result s1 s2 ok * * f1 f2 ok prompt ok",
	} {
		t.Run(string(mode), func(t *testing.T) {
			w := inMemory(t)
			s := held(w, w.start())
			w.must(s.SetQueueModes(w.ctx, mode, mode))
			s.send(s.Enqueue, "prompt")
			s.send(s.FollowUp, "f1", "f2")
			s.send(s.Steer, "s1", "s2", "s1")
			for _, id := range []string{"n1", "n2", "n1"} {
				_, err := s.Notify(w.ctx, id, "Something happened.")
				w.must(err)
			}
			close(w.release)
			s.ends(2, entry.Succeeded)
			w.equal(s.outline(), want)
			w.equal(w.ran("second"), 1)
		})
	}
}

func TestAnyMessageStartsATurnInAnIdleSession(t *testing.T) {
	w := inMemory(t, say("1"), say("2"), say("3"))
	s := w.start().create()
	for i, how := range []sender{s.Steer, s.FollowUp, s.Enqueue} {
		s.send(how, fmt.Sprint("m", i))
		s.ends(i+1, entry.Succeeded)
	}
	w.equal(s.outline(), "m0 1 m1 2 m2 3")
}

func TestCancelPausesSteeringButNotWholePrompts(t *testing.T) {
	w := inMemory(t)
	s := held(w, w.start())
	s.send(s.Steer, "steer", "dropped")
	s.send(s.FollowUp, "follow")
	s.send(s.Enqueue, "prompt")
	s.cancel()
	s.ends(2, entry.Succeeded)
	w.equal(s.outline(), "go calls result result *prompt ok")
	for _, want := range []bool{true, false} {
		removed, err := s.Dequeue(w.ctx, "dropped")
		w.must(err)
		w.equal(removed, want)
	}
	queue := s.snapshot().Queue
	w.equal([]any{len(queue), queue[0].Paused, queue[1].Paused}, []any{2, true, true})

	w.must(s.ResumeQueue(w.ctx))
	s.ends(3, entry.Succeeded)
	w.equal(s.outline(), "go calls result result *prompt ok steer ok follow ok")
}

func TestClearQueueReturnsWhatItDrops(t *testing.T) {
	w := inMemory(t)
	s := held(w, w.start())
	s.send(s.Steer, "steer")
	s.send(s.FollowUp, "follow")
	s.send(s.Enqueue, "prompt")
	dropped, err := s.ClearQueue(w.ctx)
	w.must(err)
	w.equal([]any{len(dropped), dropped[0].Text, dropped[1].Text}, []any{2, "steer", "follow"})
	close(w.release)
	s.ends(2, entry.Succeeded)
	w.equal(s.outline(), "go calls result result ok prompt ok")
}

func TestTheQueueHasALimit(t *testing.T) {
	w := inMemory(t)
	s := held(w, w.start())
	for i := range 256 {
		s.send(s.FollowUp, fmt.Sprint(i))
	}
	_, err := s.Steer(w.ctx, agent.Prompt{Text: "one more"})
	w.fails(err, arenaerr.RateLimited)
}

func TestQueuedPromptsOutliveACrash(t *testing.T) {
	w := onSQLite(t)
	p := w.start()
	s := held(w, p)
	s.send(s.Enqueue, "one", "two")
	p.crash()
	s = w.start().reopen(s.ID())
	s.ends(3, entry.Succeeded)
	w.equal(s.outline(), "go calls result result one ok two ok")
	w.equal([]int{w.ran("first"), w.ran("second")}, []int{1, 0})
}

func TestAGuestRunsTheQueueOnlyOfASessionThatItTends(t *testing.T) {
	w := onSQLite(t)
	p := w.start(asGuest)
	s := held(w, p)
	s.send(s.Enqueue, "later")
	close(w.release)
	s.ends(1, entry.Succeeded)
	w.must(s.Recover(w.ctx))
	w.equal(len(s.snapshot().Queue), 1)
	w.must(s.Tend(w.ctx))
	s.ends(2, entry.Succeeded)
}

func TestSteeringReachesTheOwnerInAnotherProcess(t *testing.T) {
	w := onSQLite(t)
	s := held(w, w.start())
	other := w.start().reopen(s.ID())
	other.send(other.Steer, "steer")
	close(w.release)
	other.ends(1, entry.Succeeded)
	w.equal(other.outline(), "go calls result result steer ok")
}

func TestContinueTakesUpOnlyATurnThatDidNotSucceed(t *testing.T) {
	w := onSQLite(t)
	p := w.start()
	s := held(w, p)
	p.crash()
	s = w.start().reopen(s.ID())
	w.equal(s.snapshot().Interruption, agent.InterruptedWork)
	receipt, err := s.Continue(w.ctx, "")
	w.must(err)
	text, err := s.Await(w.ctx, receipt)
	w.must(err)
	w.equal([]any{text, s.outline(), w.ran("first")}, []any{"ok", "go calls result result * ok", 1})
	_, err = s.Continue(w.ctx, "")
	w.fails(err, arenaerr.Conflict)
}

func TestAbortRetryEndsTheWait(t *testing.T) {
	w := inMemory(t, arenatest.Header("Retry-After", "25").Then(arenatest.Status(429, "slow down")))
	patient, err := model.NewOpenAI(model.Options{BaseURL: w.model.URL, Model: "scripted"})
	w.must(err)
	s := w.start(func(o *agent.Options) { o.Model = patient }).create()
	s.submit("go")
	w.equal(nth[entry.Retried](s, 1).WaitMS, int64(25_000))
	for _, want := range []bool{true, false} {
		aborted, err := s.AbortRetry(w.ctx)
		w.must(err)
		w.equal(aborted, want)
	}
	s.ends(1, entry.Failed)
}
