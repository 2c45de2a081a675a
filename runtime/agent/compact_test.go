package agent_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

var overflow = arenatest.Status(400, "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.")

func asksForSummary(r arenatest.ModelRequest) bool { return len(r.Tools) == 0 }

func withWindow(tokens int) func(*agent.Options) {
	return func(o *agent.Options) { o.Compaction = agent.Compaction{Window: tokens} }
}

func TestManualCompactionShortensRequestsAndKeepsTheLog(t *testing.T) {
	w := onSQLite(t, say("first reply"), say("second reply"), say("SUMMARY"), say("third reply"))
	p := w.start()
	s := p.create()
	_, err := s.Compact(w.ctx, "")
	w.fails(err, arenaerr.Conflict)
	s.run("first question")
	s.run("second question")
	ended, err := s.Compact(w.ctx, "keep the figures")
	w.must(err)
	w.equal(ended.Summary, "SUMMARY")
	w.contains(string(w.lastRequest().Body), "keep the figures", "first question")

	p.crash()
	s = w.start().reopen(s.ID())
	s.run("third question")
	sent := string(w.lastRequest().Body)
	w.contains(sent, "SUMMARY", "second question")
	w.equal(strings.Contains(sent, "first question"), false)
	w.equal(s.outline(), "first question first reply second question second reply third question third reply")
}

// The scripted server refuses a call without its result, and a result without its call.
func TestCompactionNeverPartsACallFromItsResult(t *testing.T) {
	for _, size := range []int{900, 2500, 7000} {
		for _, wire := range []func(*arenatest.ModelServer) model.Model{(*arenatest.ModelServer).Model, (*arenatest.ModelServer).Anthropic} {
			w := inMemory(t)
			steps, summaries := 0, 0
			w.model.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
				if asksForSummary(r) {
					if summaries++; summaries > 1 && !strings.Contains(string(r.Body), fmt.Sprint("summary ", summaries-1)) {
						t.Errorf("summary %d was asked for without the one before", summaries)
					}
					return say(fmt.Sprint("summary ", summaries))
				}
				if steps++; steps > 24 {
					return say("done")
				}
				big := job{Key: fmt.Sprint(steps), Bytes: size}
				return use("peek", big).Then(use("peek", big), use("work", big))
			}))
			s := w.start(withWindow(14_000), func(o *agent.Options) { o.Model = wire(w.model) }).create()
			w.equal(s.run("go"), "done")
			for range 2 { // two in a row
				_, err := s.Compact(w.ctx, "")
				w.must(err)
			}
			s.run("again")
			s.verify()
			w.equal(len(s.results()), 72)
			if n := len(all[entry.CompactionEnded](s)); n < 4 {
				t.Errorf("results of %d bytes gave %d compactions", size, n)
			}
		}
	}
}

func TestAnOverflowEarnsOneCompaction(t *testing.T) {
	w := inMemory(t, say("1"), overflow, say("SUMMARY"), say("2"), overflow, say("SUMMARY"), overflow)
	s := w.start().create()
	s.run("a")
	w.equal(s.run("b"), "2")
	w.equal(nth[entry.CompactionEnded](s, 1).Reason, entry.Overflow)
	_, err := s.Run(w.ctx, agent.Prompt{Text: "c"})
	w.fails(err, arenaerr.Model)
	w.equal(len(w.model.Requests()), 7)

	w.must(s.SetAutoCompaction(w.ctx, false))
	w.model.Script(overflow)
	_, err = s.Run(w.ctx, agent.Prompt{Text: "d"})
	w.fails(err, arenaerr.Model)
	w.equal(len(all[entry.CompactionEnded](s)), 2)
	s.verify()
}

func TestAFailedOrAbortedCompactionChangesNothing(t *testing.T) {
	w := inMemory(t, say("1"), say("2"), say(" "), arenatest.Status(400, "no"))
	s := w.start().create()
	s.run("early")
	s.run("late")
	for range 2 {
		_, err := s.Compact(w.ctx, "")
		w.fails(err, arenaerr.Model)
	}
	asked, failure := make(chan struct{}), make(chan error, 1)
	w.model.Script(arenatest.Do(func() { close(asked) }).Then(arenatest.Hang()), say("3"))
	go func() {
		_, err := s.Compact(w.ctx, "")
		failure <- err
	}()
	receive(w, asked)
	_, err := s.Submit(w.ctx, agent.Prompt{Text: "now"})
	w.fails(err, arenaerr.Busy)
	s.send(s.Enqueue, "queued")
	aborted, err := s.AbortCompaction(w.ctx)
	w.must(err)
	w.equal(aborted, true)
	w.fails(receive(w, failure), arenaerr.Cancelled)
	s.ends(3, entry.Succeeded)
	w.contains(string(w.lastRequest().Body), "early")
}

func TestAHookMayWriteOrRefuseTheSummary(t *testing.T) {
	w := inMemory(t, say("1"), say("2"), say("3"))
	s := w.start(equipped(agent.Equipment{Hooks: []agent.Hooks{{
		BeforeCompaction: func(_ context.Context, plan agent.CompactionPlan) (string, error) {
			if plan.Instructions == "refuse" {
				return "", errors.New("not now")
			}
			return "OWN " + plan.Messages[0].Content, nil
		},
	}}})).create()
	s.run("early")
	s.run("late")
	_, err := s.Compact(w.ctx, "refuse")
	w.fails(err, arenaerr.Cancelled)
	_, err = s.Compact(w.ctx, "")
	w.must(err)
	s.run("next")
	w.contains(string(w.lastRequest().Body), "OWN early")
}
