package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
)

const maxResponseBytes = 64 << 10

var (
	errNothingPending = arenaerr.Conflict.Errorf("there is no pending user input")
	errNotPending     = arenaerr.Conflict.Errorf("input request is no longer pending")
)

// Request is a question or an approval that waits for a person, or a call that
// waits for the client to execute it.
type Request struct {
	Session string    `json:"sessionId"`
	Time    time.Time `json:"requestedAt"`
	entry.InputRequested
}

func (s *state) pending(session string) (requests []Request) {
	for _, c := range s.calls {
		if c.request != nil {
			requests = append(requests, Request{Session: session, Time: c.requested, InputRequested: *c.request})
		}
	}
	return requests
}

// Pending returns the open requests of all sessions, oldest first. It leaves out those
// of a session that has a parent, where they are put again.
func (h *Host) Pending(ctx context.Context) ([]Request, error) {
	waiting, err := h.store.List(ctx, store.Query{Status: store.Waiting, WithHidden: true})
	if err != nil {
		return nil, err
	}
	var requests []Request
	for _, info := range waiting {
		if setup, _ := SetupOf(info); setup.Parent != "" { // damage is reported below
			continue
		}
		now, err := (&Session{host: h, info: info}).Snapshot(ctx)
		if errors.Is(err, arenaerr.Corrupt) {
			h.report(ctx, "reading a waiting session", info.ID, err)
		} else if err != nil && !errors.Is(err, arenaerr.NotFound) {
			return nil, err
		}
		requests = append(requests, now.Pending...)
	}
	requests = slices.DeleteFunc(requests, func(r Request) bool { return r.Approval != nil && time.Now().After(r.Approval.Expires) })
	slices.SortStableFunc(requests, func(a, b Request) int { return a.Time.Compare(b.Time) })
	return requests, nil
}

type answer struct {
	RequestID string            `json:"requestId"`
	Answers   []executor.Answer `json:"answers"`
	By        string            `json:"by,omitempty"`
	Skip      bool              `json:"skip,omitempty"`
}

// Answer settles a pending request, and so lets its call go on. By names who
// answered, for the audit trail. A request that is not pending is a Conflict;
// after a Validation error it is still open.
func (s *Session) Answer(ctx context.Context, requestID string, answers []executor.Answer, by string) error {
	return s.settle(ctx, answer{RequestID: requestID, Answers: answers, By: by})
}

// Skip settles a pending request without an answer: its tool learns that the
// questions were skipped, and an approval is denied.
func (s *Session) Skip(ctx context.Context, requestID, by string) error {
	return s.settle(ctx, answer{RequestID: requestID, By: by, Skip: true})
}

func (s *Session) settle(ctx context.Context, a answer) error {
	if a.By = tidy(a.By); len(a.By) > maxIDBytes {
		return arenaerr.Validation.Errorf("the name of who answers is at most %d bytes", maxIDBytes)
	}
	var request entry.InputRequested
	var after int64
	var refusal error
	err := s.view(ctx, func(st *state) {
		var c *openCall
		if c, a.Answers, refusal = st.checkAnswer(a); refusal == nil {
			request, after = *c.request, st.seq
		}
	})
	if err != nil || refusal != nil {
		return cmp.Or(err, refusal)
	}
	return s.send(ctx, letter{Answer: &a}, after, func(e entry.Entry) (bool, error) {
		switch body := e.Body.(type) {
		case entry.InputAnswered:
			if body.RequestID == a.RequestID && (body.By != a.By || !slices.Equal(body.Answers, a.Answers)) {
				return true, errNotPending
			}
			return body.RequestID == a.RequestID, nil
		case entry.InputWithdrawn:
			return body.RequestID == a.RequestID, errNotPending
		case entry.CallEnded:
			return body.CallID == request.CallID, errNotPending
		}
		return false, nil
	})
}

// Approve allows or denies a call that waits for approval.
func (s *Session) Approve(ctx context.Context, requestID string, allow bool, by string) error {
	return s.Answer(ctx, requestID, verdict(allow), by)
}

// ApproveAlways allows a call that waits for approval, and remembers a rule that
// allows the same call from now on. The rule is in the host's store, where a
// [policy.Policy] that has that store as its Settings finds it.
func (s *Session) ApproveAlways(ctx context.Context, requestID, by string) (policy.Remembered, error) {
	var request runtime.Request
	var refusal error
	err := s.view(ctx, func(st *state) {
		var c *openCall
		if c, _, refusal = st.checkAnswer(answer{RequestID: requestID, Answers: verdict(true)}); refusal != nil {
			return
		}
		if approval := c.request.Approval; approval == nil || !time.Now().Before(approval.Expires) {
			refusal = errNotPending
		} else {
			tool := registry.Descriptor{Name: c.request.Name, Source: approval.Source}
			request = runtime.Request{CallID: c.ID, Tool: tool, Params: approval.Params, Origin: c.Origin, Scope: s.scope()}
		}
	})
	if err = cmp.Or(err, refusal); err != nil {
		return policy.Remembered{}, err
	}
	// The rule comes first, since the turn may repeat the call at once.
	rule, err := policy.Remember(ctx, s.host.store, request, policy.RememberOptions{By: by, Secrets: s.host.options.Secrets})
	if err != nil {
		return rule, err
	}
	return rule, s.Approve(ctx, requestID, true, by)
}

func verdict(allow bool) []executor.Answer {
	if allow {
		return []executor.Answer{{QuestionID: approvalQuestion, OptionID: allowOption}}
	}
	return []executor.Answer{{QuestionID: approvalQuestion, OptionID: denyOption}}
}

func (l *live) answerLocked(a answer) error {
	c, answers, err := l.state.checkAnswer(a)
	if err != nil {
		return err
	}
	if err := l.appendLocked(c.turn, entry.InputAnswered{RequestID: a.RequestID, CallID: c.ID, Answers: answers, By: a.By}); err != nil {
		return err
	}
	if parked := l.owner.parked[c.ID]; parked != nil {
		close(parked)
	}
	return nil
}

// checkAnswer returns the waiting call, and the answers in the order of its questions.
func (s *state) checkAnswer(a answer) (*openCall, []executor.Answer, error) {
	c := s.find(func(c *openCall) bool { return c.request != nil && c.request.RequestID == a.RequestID })
	if c == nil && s.pending("") == nil {
		return nil, nil, errNothingPending
	} else if c == nil {
		return nil, nil, errNotPending
	}
	if c.request.ClientParams != nil {
		return nil, nil, arenaerr.Validation.Errorf("%s waits for its result from the client, and not for an answer", c.Name)
	}
	if a.Skip && c.request.Approval != nil {
		return c, verdict(false), nil
	} else if a.Skip {
		return c, []executor.Answer{}, nil
	}
	questions, given := c.request.Questions, a.Answers
	answers := make([]executor.Answer, len(questions))
	for i, question := range questions {
		at := slices.IndexFunc(given, func(a executor.Answer) bool { return a.QuestionID == question.ID })
		if at < 0 || len(given) != len(questions) {
			return nil, nil, arenaerr.Validation.Errorf("every pending question must be answered exactly once")
		}
		var err error
		if answers[i], err = choose(question, given[at]); err != nil {
			return nil, nil, err
		}
	}
	return c, answers, nil
}

func choose(question executor.Question, given executor.Answer) (executor.Answer, error) {
	own := tidy(given.CustomResponse)
	switch {
	case given.OptionID != "":
		if !slices.ContainsFunc(question.Options, func(o executor.Option) bool { return o.ID == given.OptionID }) {
			return given, arenaerr.Validation.Errorf("question %q has no option %.200q", question.ID, given.OptionID)
		}
		return executor.Answer{QuestionID: question.ID, OptionID: given.OptionID}, nil
	case question.AllowCustomResponse != nil && !*question.AllowCustomResponse:
		return given, arenaerr.Validation.Errorf("question %q must be answered with an optionId", question.ID)
	case own == "":
		return given, arenaerr.Validation.Errorf("question %q needs an optionId or a customResponse", question.ID)
	case len(own) > maxResponseBytes:
		return given, arenaerr.Limit.Errorf("the answer to question %q exceeds %d bytes", question.ID, maxResponseBytes)
	}
	return executor.Answer{QuestionID: question.ID, CustomResponse: own}, nil
}
