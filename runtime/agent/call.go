package agent

import (
	"cmp"
	"context"
	"errors"
	"unicode/utf8"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
)

// maxOutsideCalls bounds a session's running and waiting calls outside its turn.
const maxOutsideCalls = 64

// Call runs a tool in the session but outside its conversation, through the
// same pipeline and log. It may run beside a turn.
//
// A call that needs a person returns at once with the code Waiting, and goes on
// by itself when the answer comes. Making it again under the same id never runs
// it again: that returns its result, or Waiting while it has none.
func (s *Session) Call(ctx context.Context, call runtime.Call) runtime.ToolResult {
	call.ID, call.Resumed = cmp.Or(call.ID, "call-"+uuid.NewString()), false
	call.Origin.Kind = cmp.Or(call.Origin.Kind, executor.FromHost)
	if call.Origin.Kind == executor.FromModel || len(call.ID) > 2*maxIDBytes || !utf8.ValidString(call.ID) || max(len(call.Name), len(call.Origin.ID)) > maxIDBytes {
		return executor.Normalize(nil, arenaerr.Validation.Errorf("a call outside a turn needs a short id and name, and an origin other than the model"))
	}
	var end int64
	done := make(chan runtime.ToolResult, 1)
	err := s.ownSoon(ctx, func(l *live) error {
		end = l.state.callEnds[call.ID]
		switch open := l.state.call(call.ID); {
		case end > 0:
			return nil
		case l.owner.announced[call.ID], open != nil && (open.Name != call.Name || open.Origin != call.Origin):
			return errIDTaken(call.ID)
		case open != nil, l.owner.running[call.ID]:
			return errWaiting
		}
		if err := l.equipLocked(s); err != nil {
			return err
		}
		if l.outsideCallsLocked() >= maxOutsideCalls {
			return arenaerr.RateLimited.Errorf("the session already has %d calls running or waiting", maxOutsideCalls)
		}
		running, cancel := context.WithCancel(l.contextLocked(""))
		unlink := context.AfterFunc(ctx, cancel)
		l.runCallLocked(running, call, func(result runtime.ToolResult) {
			unlink()
			cancel()
			done <- result
		})
		return nil
	})
	switch {
	case err != nil:
		return executor.Normalize(nil, err)
	case end > 0:
		return s.storedResult(ctx, call, end)
	}
	return <-done
}

func errIDTaken(id string) error {
	return arenaerr.Conflict.Errorf("the id %q belongs to another call", id)
}

func (l *live) outsideCallsLocked() int {
	n := len(l.owner.running)
	for _, c := range l.state.calls {
		if c.turn == "" && c.aside && !l.owner.running[c.ID] {
			n++
		}
	}
	return n
}

func (l *live) runCallLocked(ctx context.Context, call runtime.Call, report func(runtime.ToolResult)) {
	o := l.owner
	o.running[call.ID] = true
	l.spawnLocked(func() func() {
		result := o.tools.ExecuteCall(ctx, call)
		return func() {
			delete(o.running, call.ID)
			if errors.Is(result.Err(), errWaiting) { // the journal's comes wrapped as a failure
				result = executor.Normalize(nil, errWaiting)
			}
			if report != nil {
				report(result)
			}
		}
	})
}

func (s *Session) storedResult(ctx context.Context, call runtime.Call, end int64) runtime.ToolResult {
	e, err := s.entryAt(ctx, end)
	if err != nil {
		return executor.Normalize(nil, err)
	}
	ended, ok := e.Body.(entry.CallEnded)
	if !ok || ended.Name != call.Name || ended.Origin != call.Origin {
		return executor.Normalize(nil, errIDTaken(call.ID))
	}
	return executor.Normalize(ended.Result, nil)
}
