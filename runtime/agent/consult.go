package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
)

// An approval is put as a question, so that any client can answer it.
const (
	approvalQuestion = "approval"
	allowOption      = "allow"
	denyOption       = "deny"
	byExpiry         = "expiry"
)

var errWaiting = arenaerr.Waiting.Errorf("the call waits for a person's answer")

// approve is the pipeline's Approver. An approval is part of its call's state, and
// a call ends once, so it cannot be used twice.
func (j journal) approve(ctx context.Context, c runtime.Consultation) (approval runtime.Approval, err error) {
	err = j.consult(ctx, c, func(call *openCall) *entry.InputRequested {
		given := call.approval
		if given == nil || !sameJSON(given.Params, c.Params) {
			return approvalRequest(c, time.Now().Add(j.host.options.ApprovalTTL))
		}
		approval = runtime.Approval{Allowed: call.approved, By: call.answeredBy}
		if call.answeredBy == byExpiry || !call.started && time.Now().After(given.Expires) {
			approval.Allowed, approval.Reason = false, "the request expired"
		}
		return nil
	})
	return approval, err
}

func approvalRequest(c runtime.Consultation, expires time.Time) *entry.InputRequested {
	var arguments bytes.Buffer
	_ = json.Indent(&arguments, c.Params, "", "  ") // the pipeline has checked them
	question := fmt.Sprintf("Allow %s?", c.Tool.Name)
	if c.Decision.Reason != "" {
		question += " " + c.Decision.Reason
	}
	id := "approval-" + strings.ToLower(rand.Text()[:16])
	if c.Origin.Kind == executor.FromGateway { // see CallForGateway
		id = c.CallID
	}
	return &entry.InputRequested{
		RequestID: id,
		Approval:  &entry.Approval{Source: c.Tool.Source, Params: c.Params, Decision: c.Decision, Expires: expires.UTC().Truncate(time.Millisecond)},
		Questions: []executor.Question{{
			ID: approvalQuestion, Question: question + "\n\n" + arguments.String(), AllowCustomResponse: new(false),
			Options: []executor.Option{{ID: allowOption, Label: "Allow"}, {ID: denyOption, Label: "Deny"}},
		}},
	}
}

// sameJSON passes over the white space that the log drops.
func sameJSON(a, b json.RawMessage) bool {
	var x, y bytes.Buffer
	return json.Compact(&x, a) == nil && json.Compact(&y, b) == nil && bytes.Equal(x.Bytes(), y.Bytes())
}

// ask is the pipeline's Asker. A reentrant tool that is started again asks its
// questions again, and gets the answers in the same order.
func (j journal) ask(ctx context.Context, c runtime.Consultation, questions []executor.Question) (answers executor.Answers, err error) {
	err = j.consult(ctx, c, func(call *openCall) *entry.InputRequested {
		if c.Tool.Source == clientSource {
			if call.supplied != nil {
				return nil
			}
			return &entry.InputRequested{RequestID: call.ID, ClientParams: c.Params}
		}
		if call.asked < len(call.answers) {
			if answers.Answers = call.answers[call.asked]; len(answers.Answers) == 0 {
				answers = executor.Skipped()
			}
			call.asked++
			return nil
		}
		id := call.ID
		if call.asked > 0 {
			id = fmt.Sprintf("%s#%d", id, call.asked+1)
		}
		if original := call.relayed; original != nil {
			return &entry.InputRequested{RequestID: id, Questions: questions, Name: original.Name, Approval: original.Approval, Relayed: true}
		}
		return &entry.InputRequested{RequestID: id, Questions: questions}
	})
	return answers, err
}

// Relay has a running tool put another session's request to its own session's user,
// as the same approval or the same questions. It returns once that is settled. The
// answer is in the log, under the id of the tool's call.
func Relay(ctx context.Context, request entry.InputRequested) error {
	call := executor.CallFrom(ctx)
	if session, ok := ctx.Value(journalKey{}).(journal); ok {
		session.read(func(st *state) {
			if c := st.call(call.ID); c != nil {
				c.relayed = &request
			}
		})
	}
	_, err := call.Ask(ctx, request.Questions)
	return err
}

// consult returns once need, which looks at the log's record of the call, has
// no request to make. A resumable call does not stay for the answer.
func (j journal) consult(ctx context.Context, c runtime.Consultation, need func(*openCall) *entry.InputRequested) error {
	var answered chan struct{}
	if j.owner.session.Setup().Parent != "" { // it must stay with the process that awaits its report
		c.Resumable = false
	}
	err := j.writeFor(c.CallID, func(call *openCall) error {
		switch {
		case call.request != nil && call.request.Durable:
			return errWaiting
		case j.owner.parked[call.ID] != nil:
			return arenaerr.Busy.Errorf("a call can have one question open at a time")
		}
		request := need(call)
		if request == nil {
			return nil
		}
		request.CallID, request.Name, request.Origin, request.Durable = call.ID, cmp.Or(request.Name, call.Name), call.Origin, c.Resumable
		if answered = make(chan struct{}); !c.Resumable {
			j.owner.parked[call.ID] = answered
		}
		if request.Approval != nil {
			j.host.upkeep.visit(j.id, request.Approval.Expires)
		}
		return j.appendLocked(call.turn, *request)
	})
	switch {
	case err != nil || answered == nil:
		return err
	case c.Resumable:
		return errWaiting
	}
	select {
	case <-answered:
	case <-ctx.Done():
	}
	return j.unpark(ctx, c.CallID, need)
}

// unpark hands a call its answer, or withdraws the request if there is none.
func (j journal) unpark(ctx context.Context, callID string, need func(*openCall) *entry.InputRequested) error {
	withdrawn := false
	err := j.write(func() error {
		delete(j.owner.parked, callID)
		call := j.state.call(callID)
		if call == nil {
			return errCallOver
		}
		if withdrawn = call.request != nil; withdrawn {
			if err := j.appendLocked(call.turn, entry.InputWithdrawn{RequestID: call.request.RequestID, CallID: callID}); err != nil {
				return err
			}
		}
		need(call)
		return nil
	})
	if err == nil && withdrawn {
		return arenaerr.From(ctx.Err(), arenaerr.Cancelled)
	}
	return err
}

// expireLocked denies the approvals whose time is up.
func (l *live) expireLocked() error {
	for _, c := range l.state.calls {
		if r := c.request; r != nil && r.Approval != nil && !time.Now().Before(r.Approval.Expires) {
			if err := l.answerLocked(answer{RequestID: r.RequestID, Answers: verdict(false), By: byExpiry}); err != nil {
				return err
			}
		}
	}
	return nil
}

// resumeLocked makes again the calls that were set aside and now have their answer.
func (l *live) resumeLocked() {
	o := l.owner
	if !l.host.tends(l.id) || l.host.ctx.Err() != nil || o.ctx.Err() != nil {
		return
	}
	for _, c := range slices.Clone(l.state.calls) {
		if !c.ready() || c.held() || o.running[c.ID] || c.Origin == byModel && (o.driver != nil || l.state.turn == nil) {
			continue
		}
		err := l.equipLocked(o.session)
		switch {
		case err != nil && c.Origin == byModel:
			_ = l.endTurnLocked(arenaerr.From(err, arenaerr.Configuration)) // the owner keeps the failure
		case err != nil:
			_ = l.endCallLocked(c, runtime.ToolFinished{Result: executor.Normalize(nil, err)}, nil, false)
		case c.Origin == byModel:
			l.driveLocked(nil)
		default:
			l.runCallLocked(l.contextLocked(""), c.Call, nil)
		}
	}
}
