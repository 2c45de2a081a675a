package agent

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

type openCall struct {
	runtime.Call
	turn       string
	invoked    time.Time
	started    bool // it has reached its executor
	aside      bool // it waits, or has waited, with no goroutine, and has not started since
	decision   runtime.Decision
	answeredBy string

	request   *entry.InputRequested // unanswered
	requested time.Time
	approval  *entry.Approval // answered
	approved  bool
	supplied  *entry.ResultSupplied
	answers   [][]executor.Answer   // to its own questions, in order
	asked     int                   // how many of those its running executor has had; not in the log
	relayed   *entry.InputRequested // what its question stands for; nor is this
}

// ready reports whether the call has its answer, and only needs to be made again.
func (c *openCall) ready() bool { return c.aside && c.request == nil }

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
		c := s.call(body.CallID)
		c.Resumed, c.invoked = true, cmp.Or(c.invoked, e.Time)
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
	case entry.ResultSupplied:
		if c := s.call(body.CallID); c != nil {
			if c.supplied = &body; c.request != nil && c.request.ClientParams != nil {
				c.request = nil
			}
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
		s.history = append(s.history, remembered{seq: seq, message: &message, role: model.User, tokens: s.tokensFrom(0) + estimate(message)})
		t.images = nil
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
