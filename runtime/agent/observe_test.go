package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/observe"
	arenatest "github.com/arena/arena/testing"
)

// observed returns an option, and a function that gives the records of its hosts so far.
func (w *world) observed() (func(*agent.Options), func() []observe.Record) {
	var records []observe.Record
	hub, err := observe.New(observe.Options{Routes: []observe.Route{{
		Adapter: observe.AdapterFunc(func(r observe.Record) { records = append(records, r) }),
	}}})
	w.must(err)
	return func(o *agent.Options) { o.Observations = hub }, func() []observe.Record {
		w.must(hub.Close(w.ctx))
		return records
	}
}

func summaries(records []observe.Record) (lines []string) {
	for _, r := range records {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(r.Token.ID(), r.Context.Step, r.Payload.Tool, r.Payload.Outcome)), " "))
	}
	return lines
}

func TestObserversHearOfATurnButNotItsContent(t *testing.T) {
	w := inMemory(t, arenatest.Call("work", job{Key: "private"}), arenatest.Call("private", job{}), arenatest.Say("private"))
	option, collect := w.observed()
	p := w.start(option)
	s := p.create()
	s.run("private")
	p.shutDown()
	records := collect()
	w.equal(summaries(records), []string{
		"turn.start 0", "step.start 1", "step.end 1 success", "tool.start 1 work", "tool.end 1 work success",
		"step.start 2", "step.end 2 success", "tool.end 2 unknown_tool", "step.start 3", "step.end 3 success", "turn.end 3 success",
	})
	w.equal(strings.Contains(w.encoded(records), "private"), false)
	w.equal([]any{records[10].Payload.Began, records[2].Payload.Began}, []any{records[0].Time, records[1].Time})
	w.equal(records[4].Context.SessionID, s.ID())
}

func TestOnlyTheEndThatWasCommittedIsObserved(t *testing.T) {
	w := inMemory(t, arenatest.Call("work", job{Hold: true}))
	option, collect := w.observed()
	first := w.start(option)
	s := first.create()
	s.submit("go")
	receive(w, w.holding)
	first.crash()
	second := w.start(option)
	second.reopen(s.ID()).ends(1, entry.Interrupted)
	second.shutDown()
	records := slices.DeleteFunc(collect(), func(r observe.Record) bool { return r.Token.Event == observe.Fault })
	w.equal(summaries(records)[3:], []string{"tool.start 1 work", "tool.end 1 work unknown", "turn.end 1 interrupted", "session.takeover 0"})
	w.equal(records[5].Payload.Began, records[0].Time)
}
