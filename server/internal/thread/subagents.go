package thread

import (
	"context"
	"slices"

	"github.com/arena/arena/runtime/entry"
)

// joinTool is how a model waits for its sub-agents. Their requests are told only during
// a call of it: a request ends the stream, and at any other time the turn is moving.
const joinTool = "wait_agents"

// joins are a turn's calls of joinTool that have no result, and whether each has begun.
type joins map[string]bool

// take reports whether an entry begins one.
func (j joins) take(e entry.Entry) (begins bool) {
	switch body := e.Body.(type) {
	case entry.StepEnded:
		for _, c := range body.Message.ToolCalls {
			if c.Name == joinTool {
				j[c.ID] = false
			}
		}
	case entry.CallInvoked:
		if _, begins = j[body.CallID]; begins {
			j[body.CallID] = true
		}
	case entry.CallEnded:
		delete(j, body.CallID)
	}
	return begins
}

func (j joins) open() bool {
	for _, begun := range j {
		if begun {
			return true
		}
	}
	return false
}

// recall finds the sub-agents' open requests, which may be older than the reader's turn.
func (r *Reader) recall(ctx context.Context) error {
	if r.recalled {
		return nil
	}
	r.recalled = true
	forget := func(callID string) {
		r.requests = slices.DeleteFunc(r.requests, func(q entry.InputRequested) bool { return q.Relayed && q.CallID == callID })
	}
	for e, err := range r.session.Entries(ctx, 0, int(r.seq)) {
		if err != nil {
			return err
		}
		switch body := e.Body.(type) {
		case entry.InputRequested:
			if body.Relayed {
				forget(body.CallID)
				r.requests = append(r.requests, body)
			}
		case entry.CallEnded:
			forget(body.CallID)
		}
	}
	return nil
}
