package agent_test

import (
	"fmt"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/entry"
)

// verify holds a session's log, in which nothing may be open, to the promises of
// the packages agent and entry.
func (s session) verify() {
	s.t.Helper()
	r := reader{calls: map[string]string{}, parts: map[entry.Lane]bool{}}
	for i, e := range s.entries() {
		if e.Seq != int64(i+1) {
			s.t.Fatalf("entry %d has the number %d", i+1, e.Seq)
		}
		if fault := r.read(e); fault != "" {
			s.t.Fatalf("entry %d, %T%+.300v: %s", e.Seq, e.Body, e.Body, fault)
		}
	}
	for id, stage := range r.calls {
		if stage != "audited" {
			s.t.Fatalf("call %s is left %s", id, stage)
		}
	}
	if r.turn != "" {
		s.t.Fatalf("turn %s has no end", r.turn)
	}
}

// reader is a client that believes the deltas.
type reader struct {
	turn  string
	shown map[string]string // by lane and call; nil between steps
	parts map[entry.Lane]bool
	calls map[string]string // the stage of each
}

func (r *reader) read(e entry.Entry) (fault string) {
	switch e.Body.(type) {
	case entry.MessageAdded, entry.TurnStarted: // the system message comes with the first turn's start
	default:
		if e.Turn != "" && e.Turn != r.turn {
			return "it is outside its turn"
		}
	}
	switch body := e.Body.(type) {
	case entry.TurnStarted:
		if r.turn != "" {
			return "a turn is open"
		}
		r.turn = e.Turn
	case entry.TurnEnded:
		if r.turn == "" || r.shown != nil || r.parts[entry.Text] || r.parts[entry.Reasoning] {
			return "no turn is open, or a step or part is"
		}
		r.turn = ""
	case entry.StepStarted, entry.StepReset:
		r.shown = map[string]string{}
	case entry.PartStarted:
		return r.setPart(body.Lane, true)
	case entry.PartEnded:
		return r.setPart(body.Lane, false)
	case entry.Delta:
		key := string(body.Lane) + body.CallID
		if _, seen := r.shown[key]; body.Lane == entry.Arguments && seen == body.First || body.Lane != entry.Arguments && !r.parts[body.Lane] {
			return "its part or call was not opened exactly once"
		}
		r.shown[key] += body.Text
	case entry.StepEnded:
		return r.endStep(body)
	case entry.CallInvoked:
		if body.Origin.Kind == executor.FromModel {
			return r.advance(body.CallID, "open", "open")
		}
		return r.advance(body.CallID, "", "open")
	case entry.CallStarted:
		return r.advance(body.CallID, "open", "started")
	case entry.InputRequested:
		if body.Durable { // a reentrant tool will start again
			r.calls[body.CallID] = "open"
		}
	case entry.CallEnded:
		if r.advance(body.CallID, "started", "ended") != "" {
			return r.advance(body.CallID, "open", "ended")
		}
	case entry.Audited:
		return r.advance(body.CallID, "ended", "audited")
	}
	return ""
}

func (r *reader) setPart(lane entry.Lane, open bool) string {
	if r.parts[lane] == open {
		return "the part is so already"
	}
	r.parts[lane] = open
	return ""
}

func (r *reader) advance(call, from, to string) string {
	if r.calls[call] != from {
		return fmt.Sprintf("the call is %q, not %q", r.calls[call], from)
	}
	r.calls[call] = to
	return ""
}

func (r *reader) endStep(ended entry.StepEnded) string {
	shown := r.shown
	r.shown = nil
	if shown["text"] != ended.Message.Content || shown["reasoning"] != ended.Message.Reasoning {
		return fmt.Sprintf("the deltas said %q", shown)
	}
	delete(shown, "text")
	delete(shown, "reasoning")
	if !ended.Partial && len(shown) != len(ended.Message.ToolCalls) {
		return fmt.Sprintf("the deltas had the calls %q", shown)
	}
	for _, call := range ended.Message.ToolCalls {
		if sent := shown["arguments"+call.ID]; sent != "" && sent != call.Arguments && sent != ended.Malformed[call.ID] {
			return fmt.Sprintf("the deltas of %s said %q", call.ID, sent)
		}
		if fault := r.advance(call.ID, "", "open"); fault != "" {
			return fault
		}
	}
	return ""
}
