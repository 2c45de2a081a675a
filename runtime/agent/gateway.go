package agent

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

// held reports whether an approved call waits for its client to make it again. An
// MCP client may have moved on, and would not learn that it had run.
func (c *openCall) held() bool {
	return c.ready() && c.Origin.Kind == executor.FromGateway && c.approved && time.Now().Before(c.approval.Expires)
}

// CallForGateway is [Session.Call] for an MCP client, whose calls always run in this
// process. The call needs a new id. Progress, if not nil, gets its reports.
//
// A call that needs approval returns Waiting, and its id is that of the request. Once
// approved, it runs only when it is made again as Resumed, with the same name
// and arguments. Any other call under that id, and a second use, is a Conflict.
func (s *Session) CallForGateway(ctx context.Context, call runtime.Call, progress func(executor.Progress)) runtime.ToolResult {
	call.Origin.Kind = executor.FromGateway
	if call.ID == "" || max(len(call.ID), len(call.Name), len(call.Origin.ID)) > maxIDBytes {
		return executor.Normalize(nil, arenaerr.Validation.Errorf("a call of the gateway needs an id, a name and an origin of at most %d bytes", maxIDBytes))
	}
	var result runtime.ToolResult
	var end int64
	done := make(chan func() error, 1)
	err := s.ownSoon(ctx, func(l *live) (err error) {
		if call.Resumed {
			call, end, err = l.redeemLocked(s, call)
		} else {
			end, err = l.admitCallLocked(s, &outsideCall{ID: call.ID, Name: call.Name, Origin: call.Origin})
		}
		if err != nil || end > 0 {
			return err
		}
		writer := l.writer
		running, cancel := context.WithCancel(l.contextLocked(""))
		unlink := context.AfterFunc(ctx, cancel)
		unsubscribe := func() {}
		if progress != nil {
			unsubscribe = events.Subscribe(l.owner.tools.Events(), func(report runtime.ToolProgress) {
				if report.CallID == call.ID {
					progress(report.Progress)
				}
			})
		}
		l.runCallLocked(running, call, func(ended runtime.ToolResult) {
			unlink()
			cancel()
			unsubscribe()
			result = ended
			done <- writer.Sync
		})
		return nil
	})
	switch {
	case err != nil:
	case end > 0:
		err = s.whySpent(ctx, call, end)
	default:
		if err = (<-done)(); err == nil {
			return result
		}
	}
	return executor.Normalize(nil, err)
}

var errApprovalUsed = arenaerr.Conflict.Errorf("this approval has been used, and each counts once")

// redeemLocked returns the call that was approved, or the entry of its end.
func (l *live) redeemLocked(s *Session, call runtime.Call) (_ runtime.Call, end int64, err error) {
	if end = l.state.callEnds[call.ID]; end > 0 {
		return call, end, nil
	}
	switch open := l.state.call(call.ID); {
	case open == nil || open.Origin.Kind != executor.FromGateway:
		return call, 0, arenaerr.NotFound.Errorf("no approval has this id")
	case open.Name != call.Name || !sameValue(open.Params, call.Params):
		return call, 0, arenaerr.Conflict.Errorf("this approval is for another call, and holds only for exactly that one")
	case l.owner.running[call.ID] && open.approved:
		return call, 0, errApprovalUsed
	case l.owner.running[call.ID], !open.ready():
		return call, 0, errWaiting
	default:
		return open.Call, 0, l.equipLocked(s)
	}
}

// whySpent tells a refusal, which the client has yet to hear of, from a second use.
func (s *Session) whySpent(ctx context.Context, call runtime.Call, end int64) error {
	if err := s.storedResult(ctx, call, end).Err(); errors.Is(err, arenaerr.Denied) {
		return err
	}
	return errApprovalUsed
}

// sameValue passes over white space, escapes and the order of keys.
func sameValue(a, b json.RawMessage) bool {
	decode := func(text json.RawMessage) (value any, ok bool) {
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.UseNumber()
		err := decoder.Decode(&value)
		return value, err == nil
	}
	x, xOK := decode(a)
	y, yOK := decode(b)
	return xOK && yOK && reflect.DeepEqual(x, y)
}
