package agent_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

// playLastWord does what the last word of the user's newest message says.
func playLastWord(r arenatest.ModelRequest) arenatest.Reply {
	if asksForSummary(r) {
		return say("summary")
	}
	text := r.Last().Content
	for _, part := range r.Last().Parts {
		text += " " + part.Text
	}
	j := job{Bytes: 3000}
	switch thought := arenatest.Think("Let me see."); text[strings.LastIndexByte(text, ' ')+1:] {
	case "calls":
		return thought.Then(use("peek", j), use("peek", j), use("work", j))
	case "holds":
		return use("work", job{Hold: true}).Then(use("peek", j))
	case "asks":
		return thought.Then(use("risky", j), use("work", j))
	case "stalls":
		return thought.Then(say("Half"), arenatest.CallWithID("cut", "work", `{"ke`), arenatest.Hang())
	case "muses":
		return thought.Then(arenatest.Hang())
	case "fails":
		return arenatest.Status(400, "refused")
	case "overflows":
		return overflow
	case "silent":
		return arenatest.Reply{}
	}
	return say("ok")
}

// machine drives one session without waiting for its turns, so that each action
// finds it at any point of one.
type machine struct {
	*world
	p    process
	s    session
	sent []string // the ids that were acknowledged
}

func (m *machine) start() {
	tools, err := executor.NewMux(executor.Func("work", "", m.work), executor.Func("risky", "", m.work), m.peek())
	m.must(err)
	host, err := agent.NewHost(m.ctx, agent.Options{
		Model: m.model.Model(), Models: func(string) (model.Model, error) { return m.model.Anthropic(), nil },
		Store: m.open(), Compaction: agent.Compaction{Window: 4000},
		Runtime: runtime.Options{ToolExecutor: tools, Policy: runtime.PolicyFunc(askAboutRisks), Logger: slog.New(slog.DiscardHandler)},
	})
	m.must(err)
	m.p = process{host, m.world}
	m.t.Cleanup(m.p.shutDown)
}

func (m *machine) peek() *executor.Tool {
	tool := executor.Func("peek", "", m.work)
	tool.Hints.ReadOnly = true
	return tool
}

func (m *machine) allow(err error, codes ...arenaerr.Code) {
	for _, code := range codes {
		if errors.Is(err, code) {
			return
		}
	}
	m.must(err)
}

func (m *machine) send(t *rapid.T, how sender) {
	id := fmt.Sprint("m", len(m.sent))
	word := rapid.SampledFrom(strings.Fields("says calls calls calls holds asks stalls muses fails overflows silent")).Draw(t, "word")
	_, err := how(m.ctx, agent.Prompt{ID: id, Text: id + " " + word})
	if m.allow(err, arenaerr.Busy); err == nil {
		m.sent = append(m.sent, id)
	}
}

// settle lets the turn run until it ends, or only the test can move it on.
func (m *machine) settle(*rapid.T) {
	for stuck := false; !stuck; {
		now := m.s.snapshot()
		if now.Turn == nil || len(now.Pending) > 0 {
			return
		}
		for e, err := range m.s.Entries(m.ctx, now.Turn.Start-1, 0) {
			m.must(err)
			now.Seq = e.Seq
			switch body := e.Body.(type) {
			case entry.PartStarted:
				stuck = body.Lane == entry.Reasoning || stuck
			case entry.StepEnded:
				stuck = strings.Contains(m.encoded(body.Message.ToolCalls), "hold")
			case entry.TurnEnded, entry.InputRequested:
				stuck = true
			}
		}
		if !stuck {
			for _, err := range m.s.Follow(m.ctx, now.Seq) {
				m.must(err)
				break
			}
		}
	}
}

func (m *machine) abort(*rapid.T) {
	_, err := m.s.Cancel(m.ctx)
	m.must(err)
}

func (m *machine) actions() map[string]func(*rapid.T) {
	resumeAfter := func(end func(process)) func(*rapid.T) {
		return func(*rapid.T) {
			end(m.p)
			m.start()
			m.s = m.p.reopen(m.s.ID())
		}
	}
	return map[string]func(*rapid.T){
		"prompt":     func(t *rapid.T) { m.send(t, m.s.Submit) },
		"prompt all": func(t *rapid.T) { m.send(t, m.s.Submit); m.settle(t) },
		"steer":      func(t *rapid.T) { m.send(t, m.s.Steer) },
		"follow up":  func(t *rapid.T) { m.send(t, m.s.FollowUp) },
		"enqueue":    func(t *rapid.T) { m.send(t, m.s.Enqueue) },
		"settle":     m.settle,
		"abort":      m.abort,
		"crash":      resumeAfter(process.crash),
		"restart":    resumeAfter(process.shutDown),
		"compact": func(*rapid.T) {
			_, err := m.s.Compact(m.ctx, "")
			m.allow(err, arenaerr.Busy, arenaerr.Conflict)
		},
		"continue": func(*rapid.T) {
			_, err := m.s.Continue(m.ctx, "")
			m.allow(err, arenaerr.Busy, arenaerr.Conflict)
		},
		"resume queue": func(*rapid.T) { m.must(m.s.ResumeQueue(m.ctx)) },
		"go on": func(t *rapid.T) {
			for _, request := range m.s.snapshot().Pending {
				m.must(m.s.Approve(m.ctx, request.RequestID, rapid.Bool().Draw(t, "allow"), ""))
			}
			select {
			case m.release <- struct{}{}:
			default:
			}
		},
		"switch wire": func(t *rapid.T) {
			m.must(m.s.SetModel(m.ctx, rapid.SampledFrom([]string{"", "anthropic/scripted"}).Draw(t, "model")))
		},
	}
}

// finish stops the session, and then has its whole history read on both wires.
func (m *machine) finish(t *rapid.T) {
	for now := m.s.snapshot(); now.Turn != nil || len(now.Queue) > 0; now = m.s.snapshot() {
		for _, queued := range now.Queue {
			_, err := m.s.Dequeue(m.ctx, queued.ID)
			m.must(err)
		}
		m.abort(t)
	}
	for _, name := range []string{"", "anthropic/scripted"} {
		m.must(m.s.SetModel(m.ctx, name))
		m.equal(m.s.run("the end"), "ok")
	}
	m.s.verify()
	fates := map[string]int{}
	for _, e := range m.s.entries() {
		switch body := e.Body.(type) {
		case entry.TurnStarted:
			fates[e.Turn]++
		case entry.Delivered:
			fates[body.ID]++
		case entry.Dequeued:
			fates[body.IDs[0]]++
		}
	}
	for _, id := range m.sent {
		if fates[id] != 1 {
			t.Fatalf("%s was delivered or dropped %d times", id, fates[id])
		}
	}
}

// The scripted server is the checker: on each wire it fails the test for a request
// that the provider would refuse.
func TestNoSequenceGivesAHistoryThatAProviderRefuses(t *testing.T) {
	server := arenatest.NewModelServer(t)
	server.Otherwise(arenatest.Respond(playLastWord))
	rapid.Check(t, func(rt *rapid.T) {
		m := &machine{world: newWorld(rt, t.TempDir(), server)}
		m.start()
		m.s = m.p.create()
		if rapid.Bool().Draw(rt, "anthropic") {
			m.must(m.s.SetModel(m.ctx, "anthropic/scripted"))
		}
		rt.Repeat(m.actions())
		m.finish(rt)
	})
}
