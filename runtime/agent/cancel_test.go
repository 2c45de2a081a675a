package agent_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
)

// stages are the moments at which a turn can be stopped.
var stages = map[string]struct {
	reply   arenatest.Reply
	reached func(session)
	kept    string // in the history's last message, after a cancel
	waits   bool
}{
	"before any reply": {arenatest.Hang(), func(s session) { nth[entry.StepStarted](s, 1) }, "Go.", false},
	"in reasoning":     {arenatest.Think("Hm").Then(arenatest.Hang()), func(s session) { nth[entry.Delta](s, 1) }, "Hm", false},
	"in text":          {say("Hel").Then(arenatest.Hang()), func(s session) { nth[entry.Delta](s, 1) }, "Hel", false},
	"in a call's arguments": {
		say("Hel").Then(use("work", `{"key":"later`), arenatest.Hang()), func(s session) { nth[entry.Delta](s, 2) }, "Hel", false,
	},
	"in a tool": {
		use("work", job{Key: "held", Hold: true}).Then(use("work", job{Key: "later"})), func(s session) { receive(s.world, s.holding) }, "interrupted", false,
	},
	"in a nested approval": {use("script", job{Key: "later"}), requested, "interrupted", false},
	"at an approval":       {use("risky", job{Key: "later"}).Then(use("work", job{Key: "later"})), requested, "interrupted", true},
	"at a question":        {askColour, requested, "skipped", true},
}

func requested(s session) { nth[entry.InputRequested](s, 1) }

// reach starts a turn and takes it to a stage. The model answers "Next." plainly.
func reach(t *testing.T, stage string) (process, session) {
	w := onSQLite(t)
	w.model.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		if r.Last().Content == "Go." {
			return stages[stage].reply
		}
		return say("Fine.")
	}))
	p := w.start()
	s := p.create()
	s.submit("Go.")
	stages[stage].reached(s)
	return p, s
}

func (s session) toldOfStop() bool {
	parts := s.lastTurn().Message.Parts
	return len(parts) > 0 && strings.HasPrefix(parts[0].Text, "<arena-system-message>\nThe previous assistant response was stopped by the user")
}

func (s session) lastTurn() entry.TurnStarted {
	turns := all[entry.TurnStarted](s)
	return turns[len(turns)-1]
}

func TestCancelAtEachStage(t *testing.T) {
	for name, stage := range stages {
		for _, from := range []string{"here", "elsewhere"} {
			t.Run(name+" from "+from, func(t *testing.T) {
				t.Parallel()
				_, s := reach(t, name)
				if from == "elsewhere" {
					s = s.start().reopen(s.ID())
				}
				s.cancel()
				s.equal(s.snapshot().Turn, (*agent.Turn)(nil))
				s.ends(1, entry.Cancelled)
				history := s.history()
				s.contains(s.encoded(history[len(history)-1]), stage.kept)
				s.equal(s.run("Next."), "Fine.")
				s.equal([]any{s.toldOfStop(), s.ran("later"), len(s.snapshot().Pending)}, []any{true, 0, 0})
			})
		}
	}
}

func TestShutdownAndCrashAtEachStage(t *testing.T) {
	for name, stage := range stages {
		for how, stop := range map[string]func(process){"shutdown": process.shutDown, "crash": process.crash} {
			t.Run(how+" "+name, func(t *testing.T) {
				t.Parallel()
				p, s := reach(t, name)
				stop(p)
				s = s.start().reopen(s.ID())
				if now := s.snapshot(); stage.waits {
					s.equal([]any{now.Turn.Prompt, len(now.Pending), s.Info().Status}, []any{"Go.", 1, store.Waiting})
					return
				}
				s.equal(s.Info().Status, store.Idle)
				s.ends(1, entry.Interrupted)
				history := s.history()
				s.contains(s.encoded(history[len(history)-1]), stage.kept)
				s.equal(s.run("Next."), "Fine.")
				s.equal([]any{s.toldOfStop(), s.ran("later")}, []any{false, 0})
			})
		}
	}
}

func TestACallCutByACrashHasAnUnknownOutcome(t *testing.T) {
	p, s := reach(t, "in a tool")
	survivor := s.start() // it was running all along, and finds the orphan by itself
	p.crash()
	s = survivor.reopen(s.ID())
	s.ends(1, entry.Interrupted)
	s.contains(s.results()[0], "outcome is unknown")
	s.contains(s.results()[1], "before it ran")
	s.run("Next.")
	trail := survivor.audit(s.ID())
	s.equal([]any{s.ran("held"), trail[0].Outcome, trail[1].Outcome}, []any{1, "unknown", "interrupted"})
}

func TestTheStopNoticeLastsUntilATurnSucceeds(t *testing.T) {
	w := inMemory(t, askColour, arenatest.Status(http.StatusBadRequest, "no"), say("One."), say("Two."))
	p := w.start()
	s := p.create()
	cancelled, err := s.Cancel(w.ctx)
	w.equal([]any{cancelled, err}, []any{false, nil})
	s.submit("Go.")
	requested(s)
	s.cancel()
	p.crash()
	s = w.start().reopen(s.ID())
	s.submit("Fails.")
	s.ends(2, entry.Failed)
	w.equal(s.toldOfStop(), true)
	s.run("Succeeds.")
	w.equal(s.toldOfStop(), true)
	s.run("Plain.")
	w.equal(s.toldOfStop(), false)
}

func TestRunCancelsItsTurnWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	w := inMemory(t, use("work", job{Hold: true}))
	s := w.start().create()
	go func() { <-w.holding; cancel() }()
	_, err := s.Run(ctx, agent.Prompt{Text: "Go."})
	w.fails(err, arenaerr.Cancelled)
	s.ends(1, entry.Cancelled)
}

func TestFollowersGetTheLastEntriesOfAShutdown(t *testing.T) {
	p, s := reach(t, "in text")
	var last entry.Entry
	for entries, err := range s.Follow(s.ctx, 0) {
		if err != nil {
			s.fails(err, arenaerr.Closed)
			break
		}
		last = entries[len(entries)-1]
		s.must(p.Close(s.ctx))
	}
	s.equal(last.Body.(entry.TurnEnded).Outcome, entry.Interrupted)
	_, err := s.Submit(s.ctx, agent.Prompt{Text: "Late."})
	s.fails(err, arenaerr.Closed)
}
