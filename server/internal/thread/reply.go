package thread

import (
	"context"
	"encoding/json"
	"errors"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
)

// Kind is what a request waits for.
type Kind int

// The kinds of requests.
const (
	Approval Kind = iota + 1
	Question
	Result // of a tool that the frontend executes
)

// KindOf returns what a request waits for.
func KindOf(request entry.InputRequested) Kind {
	switch {
	case request.Approval != nil:
		return Approval
	case request.ForPerson():
		return Question
	}
	return Result
}

// Key names a request. A question and a result go by their call's id, so the kind
// keeps a client's word on one from passing for the other.
type Key struct {
	Kind Kind
	ID   string
}

// KeyOf returns a request's key.
func KeyOf(request entry.InputRequested) Key { return Key{KindOf(request), request.RequestID} }

// Reply is a client's word on a request.
type Reply struct {
	// Value is {"approved": bool}, {"answers": […]} or a tool's output.
	Value   json.RawMessage
	Failure string // of a tool
	// Declined denies an approval, and cancels the turn that asks a question.
	Declined bool
}

// Replies are all that a request carries. Most are old, or belong to no request.
type Replies map[Key]Reply

func (r Replies) results() (results []entry.ResultSupplied) {
	for key, reply := range r {
		if key.Kind == Result {
			results = append(results, entry.ResultSupplied{CallID: key.ID, Output: reply.Value, Failure: reply.Failure})
		}
	}
	return results
}

// Settle applies the replies to requests that are pending, and returns those that
// were taken. It passes over all others, so no client can put words into the log.
func Settle(ctx context.Context, session *agent.Session, now agent.Snapshot, replies Replies, by string) (Replies, error) {
	taken := Replies{}
	for _, request := range now.Pending {
		key := KeyOf(request.InputRequested)
		reply, given := replies[key]
		if !given || now.Turn == nil {
			continue
		}
		switch err := reply.apply(ctx, session, now.Turn.ID, key, by); {
		case err == nil:
			taken[key] = reply
		case !errors.Is(err, arenaerr.Conflict): // which says that someone else was faster
			return nil, err
		}
	}
	return taken, nil
}

func (r Reply) apply(ctx context.Context, session *agent.Session, turn string, key Key, by string) error {
	switch {
	case key.Kind == Result:
		return session.Supply(ctx, entry.ResultSupplied{CallID: key.ID, Output: r.Value, Failure: r.Failure})
	case key.Kind == Approval && r.Declined:
		return session.Approve(ctx, key.ID, false, by)
	case r.Declined:
		_, err := session.CancelTurn(ctx, turn)
		return err
	case key.Kind == Approval:
		var verdict struct{ Approved *bool }
		if json.Unmarshal(r.Value, &verdict) != nil || verdict.Approved == nil {
			return arenaerr.Validation.Errorf(`an approval is answered with "approved": true or false`)
		}
		return session.Approve(ctx, key.ID, *verdict.Approved, by)
	}
	var given struct{ Answers []executor.Answer }
	if json.Unmarshal(r.Value, &given) != nil || given.Answers == nil {
		return arenaerr.Validation.Errorf(`a question is answered with "answers": a list of {questionId, optionId} or {questionId, customResponse}`)
	}
	return session.Answer(ctx, key.ID, given.Answers, by)
}

// PausedAt returns the entry at which a client stopped reading a turn: where it was
// told the last request that it has a reply to. It is zero if there is none.
func PausedAt(ctx context.Context, session *agent.Session, start int64, replies Replies) (seq int64, err error) {
	told := map[Key]int64{} // zero is not yet
	joins := joins{}
	for e, err := range session.Entries(ctx, start, 0) {
		if err != nil {
			return 0, err
		} else if _, ended := e.Body.(entry.TurnEnded); ended {
			break
		}
		if joins.take(e) {
			for key := range replies {
				if key.Kind != Result && told[key] == 0 { // a sub-agent's, unless it turns up later
					told[key] = e.Seq
				}
			}
		}
		if request, ok := e.Body.(entry.InputRequested); ok {
			if told[KeyOf(request)] = e.Seq; request.Relayed && !joins.open() {
				delete(told, KeyOf(request))
			}
		}
	}
	for key := range replies {
		seq = max(seq, told[key])
	}
	return seq, nil
}
