package agent

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"

	"github.com/arena/arena/executor"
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

	failures map[[sha256.Size]byte]int // of identical calls, since the last success
	mostTool string                    // the tool that failed most often
	most     int
}

type openCall struct {
	runtime.Call
	turn       string
	started    bool // it has reached its executor
	aside      bool // it waits, or has waited, with no goroutine, and has not started since
	decision   runtime.Decision
	answeredBy string

	request   *entry.InputRequested // unanswered
	requested time.Time
	approval  *entry.Approval // answered
	approved  bool
	answers   [][]executor.Answer // to its own questions, in order
	asked     int                 // how many of those its running executor has had; the one field that is not in the log
}

func newState() *state {
	return &state{turnStarts: map[string]int64{}, callEnds: map[string]int64{}}
}

// footprint is about how many bytes the state holds.
func (s *state) footprint() int {
	size := s.size + s.widgets.Size()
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
		s.turn = &openTurn{id: e.Turn, prompt: body.Prompt, start: e.Seq}
		s.turnStarts[e.Turn], s.size = e.Seq, s.size+idOverhead
	case entry.TurnEnded:
		s.turn, s.lastTurnEnd = nil, e.Seq
		s.stopped = body.Outcome == entry.Cancelled || s.stopped && body.Outcome != entry.Succeeded
	case entry.CallInvoked, entry.CallStarted, entry.InputRequested, entry.InputAnswered, entry.InputWithdrawn, entry.CallEnded:
		s.applyToCall(e)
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
		t.step, t.stepStart = body.Step, e.Seq
	case entry.PartStarted:
		t.parts = append(t.parts, body.Lane)
	case entry.PartEnded:
		t.parts = slices.DeleteFunc(t.parts, func(lane entry.Lane) bool { return lane == body.Lane })
	case entry.StepEnded:
		t.stepStart = 0
		for _, call := range body.Message.ToolCalls {
			arguments, malformed := body.Malformed[call.ID]
			if !malformed {
				arguments = call.Arguments
			}
			s.open(t.id, runtime.Call{ID: call.ID, Name: call.Name, Params: json.RawMessage(arguments), Origin: byModel})
		}
	}
}

var byModel = executor.Origin{Kind: executor.FromModel}

func (s *state) open(turn string, call runtime.Call) {
	s.calls = append(s.calls, &openCall{Call: call, turn: turn})
	s.callEnds[call.ID], s.size = 0, s.size+idOverhead
}

func (s *state) applyToCall(e entry.Entry) {
	switch body := e.Body.(type) {
	case entry.CallInvoked:
		if s.call(body.CallID) == nil {
			s.open(e.Turn, runtime.Call{ID: body.CallID, Name: body.Name, Params: body.Params, Origin: body.Origin})
		}
		s.call(body.CallID).Resumed = true
	case entry.CallStarted:
		if c := s.call(body.CallID); c != nil {
			c.started, c.aside, c.asked = true, false, 0
			c.decision, c.answeredBy = body.Decision, body.AnsweredBy
		}
	case entry.InputRequested:
		if c := s.call(body.CallID); c != nil {
			c.request, c.requested, c.aside = &body, e.Time, body.Durable
			if body.Approval != nil {
				c.decision = body.Approval.Decision
			}
		}
	case entry.InputAnswered:
		if c := s.call(body.CallID); c != nil && c.request != nil {
			c.take(body)
		}
	case entry.InputWithdrawn:
		if c := s.call(body.CallID); c != nil && c.request != nil {
			c.take(entry.InputAnswered{}) // it keeps its place, so that the next request has a new id
		}
	case entry.CallEnded:
		if c := s.call(body.CallID); c != nil {
			s.calls = slices.DeleteFunc(s.calls, func(other *openCall) bool { return other == c })
			s.callEnds[c.ID] = e.Seq
			if c.Origin == byModel && s.turn != nil {
				s.endModelCall(e.Seq, c, body)
			}
		}
	}
}

func (c *openCall) take(answer entry.InputAnswered) {
	if approval := c.request.Approval; approval != nil {
		c.approval, c.answeredBy = approval, answer.By
		c.approved = len(answer.Answers) == 1 && answer.Answers[0].OptionID == allowOption
	} else {
		c.answers = append(c.answers, answer.Answers)
	}
	c.request = nil
}

func (s *state) endModelCall(seq int64, c *openCall, ended entry.CallEnded) {
	t := s.turn
	if ended.Result.Success {
		s.noteFound(ended)
		t.failures, t.most = nil, 0
	} else {
		if t.failures == nil {
			t.failures = map[[sha256.Size]byte]int{}
		}
		key := sha256.Sum256(append([]byte(c.Name+"\x00"), c.Params...))
		if t.failures[key]++; t.failures[key] > t.most {
			t.most, t.mostTool = t.failures[key], c.Name
		}
	}
	// Providers take images only from the user, and nothing between a step's results.
	if t.images = append(t.images, ended.Images...); len(t.images) > 0 && s.nextModelCall() == nil {
		message := model.Message{Role: model.User, Parts: []model.Part{{Text: block(imagesNotice)}}}
		for _, image := range t.images {
			message.Parts = append(message.Parts, model.Part{Image: image})
		}
		s.history, t.images = append(s.history, remembered{seq: seq, message: &message}), nil
		s.size += messageOverhead + idOverhead*len(message.Parts)
	}
}

func (s *state) find(match func(*openCall) bool) *openCall {
	if i := slices.IndexFunc(s.calls, match); i >= 0 {
		return s.calls[i]
	}
	return nil
}

func (s *state) call(id string) *openCall {
	return s.find(func(c *openCall) bool { return c.ID == id })
}

func (s *state) nextModelCall() *openCall {
	return s.find(func(c *openCall) bool { return c.Origin == byModel })
}

// asideInTurn returns the call for whose sake the turn goes on waiting.
func (s *state) asideInTurn() *openCall {
	return s.find(func(c *openCall) bool { return c.aside && c.Origin == byModel })
}

func (s *state) status() store.Status {
	switch {
	case s.find(func(c *openCall) bool { return c.request != nil || c.aside }) != nil:
		return store.Waiting
	case s.turn != nil:
		return store.Running
	}
	return store.Idle
}

// ready reports whether the call has its answer, and only needs to be made again.
func (c *openCall) ready() bool { return c.aside && c.request == nil }
