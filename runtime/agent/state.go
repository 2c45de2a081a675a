package agent

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/widget"
)

// idOverhead is about what remembering one id costs.
const idOverhead = 96

// state is what a session's entries add up to, deltas aside. It changes only
// through apply, so that a replay gives the same state.
type state struct {
	seq     int64
	updated time.Time    // of that entry
	history []remembered // only ever appended to, so that views can share it
	size    int          // of the history and the ids

	turn        *openTurn
	turnStarts  map[string]int64 // of every turn, by id
	lastTurnEnd int64
	stopped     bool // the user cancelled, and no turn has succeeded since

	unfinished  Interruption          // of the latest turn
	clientTools []registry.Descriptor // of the latest turn

	queue    []queued
	accepted map[string]int64 // the Queued entry of every message that had to wait, by id
	replies  map[string]int64 // the Replied entry of every command from another process, by id

	preferences  entry.Preferences
	instructions string
	usage        model.Usage
	window       window

	calls    []*openCall      // those without a result, oldest first
	callEnds map[string]int64 // of every call, by id; zero while it is open

	widgets widget.Ledger
	untold  []entry.Context // what the next step delivers; one for each widget

	imported int      // how many messages came from elsewhere
	found    []string // tools that the model has searched for, the latest last
}

type openTurn struct {
	id, prompt string
	start      int64
	step       int
	stepStart  int64 // while the model is replying
	parts      []entry.Lane
	images     []string // of this step's results

	began, stepBegan time.Time

	purpose     entry.Purpose
	activeTools []string // as they were when the step started
	usage       model.Usage
	answered    bool // its last reply has no calls, and nothing has been delivered since
	calledTools bool
	steered     bool // a user's message has been delivered for the next step
	spokenAt    int  // the step after which the user last spoke

	failures map[[sha256.Size]byte]int // of identical calls, since the last success
	mostTool string                    // the tool that failed most often
	most     int
}

func newState() *state {
	return &state{turnStarts: map[string]int64{}, callEnds: map[string]int64{}, accepted: map[string]int64{}, replies: map[string]int64{}}
}

// footprint is about how many bytes the state holds.
func (s *state) footprint() int {
	size := s.size + s.widgets.Size() + s.queuedBytes() + len(s.instructions) + len(s.window.summary) + descriptorBytes(s.clientTools)
	if s.turn != nil {
		size += len(s.turn.prompt)
	}
	for _, told := range s.untold {
		size += len(told.Context)
	}
	for _, c := range s.calls {
		size += 3 * len(c.Params) // a request has them again, as JSON and in its question
	}
	return size
}

func (s *state) apply(e entry.Entry) {
	s.seq, s.updated = e.Seq, e.Time
	if message, ok := messageOf(e.Body); ok {
		s.remember(e.Seq, message)
	}
	switch body := e.Body.(type) {
	case entry.MessageAdded:
		if s.stopped = body.Stopped; e.Turn == "" {
			s.imported++
		}
		for _, call := range body.Message.ToolCalls {
			s.callEnds[call.ID], s.size = e.Seq, s.size+idOverhead
		}
	case entry.TurnStarted:
		s.turn = &openTurn{id: e.Turn, prompt: body.Prompt, start: e.Seq, began: e.Time, purpose: body.Purpose}
		s.clientTools = body.ClientTools
		s.dequeue(e.Turn)
		s.turnStarts[e.Turn], s.size = e.Seq, s.size+idOverhead
	case entry.TurnEnded:
		if s.unfinished = NotInterrupted; body.Outcome != entry.Succeeded && s.turn != nil {
			s.unfinished = s.turn.interruption()
			s.pauseQueue()
		}
		s.turn, s.lastTurnEnd = nil, e.Seq
		s.stopped = body.Outcome == entry.Cancelled || s.stopped && body.Outcome != entry.Succeeded
	case entry.CallInvoked, entry.CallStarted, entry.InputRequested, entry.InputAnswered, entry.InputWithdrawn, entry.ResultSupplied, entry.CallEnded:
		s.applyToCall(e)
	case entry.Queued, entry.Delivered, entry.Dequeued, entry.QueueResumed:
		s.applyToQueue(e)
	case entry.Configured:
		s.preferences = body.Preferences
	case entry.Instructed:
		s.instructions = body.Text
	case entry.CompactionStarted:
		s.window.compacting = body.Reason
	case entry.CompactionEnded:
		s.spend(body.Usage)
		s.applyCompaction(body)
	case entry.Replied:
		s.replies[body.Command], s.size = e.Seq, s.size+idOverhead
	case entry.WidgetMounted:
		s.widgets.Apply(body.Mounted)
	case entry.WidgetUpdated:
		s.widgets.Apply(body.Updated)
		s.noteContext(body.Config)
	case entry.ContextDelivered:
		s.untold = nil
	case entry.WidgetUnmounted:
		s.widgets.Apply(body.Unmounted)
	default:
		if s.turn != nil {
			s.applyToStep(e)
		}
	}
}

func (s *state) applyToStep(e entry.Entry) {
	t := s.turn
	switch body := e.Body.(type) {
	case entry.StepStarted:
		t.stepBegan = e.Time
		t.step, t.stepStart, t.steered, t.activeTools = body.Step, e.Seq, false, s.preferences.ActiveTools
	case entry.PartStarted:
		t.parts = append(t.parts, body.Lane)
	case entry.PartEnded:
		t.parts = slices.DeleteFunc(t.parts, func(lane entry.Lane) bool { return lane == body.Lane })
	case entry.StepEnded:
		t.stepStart, t.answered = 0, len(body.Message.ToolCalls) == 0
		t.calledTools = t.calledTools || !t.answered
		s.spend(body.Usage)
		s.noteWindowUse(body.Usage)
		for _, call := range body.Message.ToolCalls {
			arguments, malformed := body.Malformed[call.ID]
			if !malformed {
				arguments = call.Arguments
			}
			s.open(t.id, runtime.Call{ID: call.ID, Name: call.Name, Params: json.RawMessage(arguments), Origin: byModel})
		}
	}
}

func (s *state) spend(usage model.Usage) {
	if s.usage = s.usage.Plus(usage); s.turn != nil {
		s.turn.usage = s.turn.usage.Plus(usage)
	}
}

func (s *state) status() store.Status {
	switch {
	case s.find(func(c *openCall) bool { return c.request != nil || c.aside }) != nil:
		return store.Waiting
	case s.busy():
		return store.Running
	case s.nextTurn() != nil: // for a process to take it up
		return store.Waiting
	}
	return store.Idle
}

func (s *state) busy() bool { return s.turn != nil || s.window.compacting != "" }
