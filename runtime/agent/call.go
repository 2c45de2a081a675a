package agent

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"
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
// it again: that returns its result, or Waiting while it has none. For the
// gateway's origin, use [Session.CallForGateway].
func (s *Session) Call(ctx context.Context, call runtime.Call) runtime.ToolResult {
	call.ID, call.Resumed = cmp.Or(call.ID, "call-"+uuid.NewString()), false
	call.Origin.Kind = cmp.Or(call.Origin.Kind, executor.FromHost)
	if call.Origin.Kind == executor.FromModel || len(call.ID) > 2*maxIDBytes || !utf8.ValidString(call.ID) || max(len(call.Name), len(call.Origin.ID)) > maxIDBytes {
		return executor.Normalize(nil, arenaerr.Validation.Errorf("a call outside a turn needs a short id and name, and an origin other than the model"))
	}
	request := &outsideCall{ID: call.ID, Name: call.Name, Params: call.Params, Origin: call.Origin}
	end, err := s.command(ctx, command{Call: request})
	switch {
	case err != nil:
		return executor.Normalize(nil, err)
	case request.result != nil:
		return *request.result
	}
	return s.storedResult(ctx, call, end)
}

// outsideCall is a call as a command.
type outsideCall struct {
	ID     string          `json:"id"`
	Name   string          `json:"name"`
	Params []byte          `json:"params"` // not checked yet, so perhaps no JSON
	Origin executor.Origin `json:"origin"`

	result *runtime.ToolResult // if it ran for a sender in this process
}

// callLocked replies with the entry of the call's result, or why it has none.
func (l *live) callLocked(ctx context.Context, s *Session, call *outsideCall, reply replier) {
	if end, err := l.admitCallLocked(s, call); end > 0 || err != nil {
		reply(end, err)
		return
	}
	running, cancel := context.WithCancel(l.contextLocked(""))
	unlink := context.AfterFunc(ctx, cancel)
	l.runCallLocked(running, runtime.Call{ID: call.ID, Name: call.Name, Params: call.Params, Origin: call.Origin}, func(result runtime.ToolResult) {
		unlink()
		cancel()
		if end := l.state.callEnds[call.ID]; end > 0 || result.Success {
			call.result = &result
			reply(end, nil)
		} else {
			reply(0, result.Err())
		}
	})
}

func (l *live) admitCallLocked(s *Session, call *outsideCall) (end int64, err error) {
	end = l.state.callEnds[call.ID]
	switch open := l.state.call(call.ID); {
	case end > 0:
		return end, nil
	case l.owner.announced[call.ID], open != nil && (open.Name != call.Name || open.Origin != call.Origin):
		return 0, errIDTaken(call.ID)
	case open != nil, l.owner.running[call.ID]:
		return 0, errWaiting
	case l.outsideCallsLocked() >= maxOutsideCalls:
		return 0, arenaerr.RateLimited.Errorf("the session already has %d calls running or waiting", maxOutsideCalls)
	}
	return 0, l.equipLocked(s)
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
		equipped, err := l.equipCall(ctx, o)
		result := executor.Normalize(nil, err)
		if err == nil {
			result = o.tools.ExecuteCall(equipped, call)
		}
		return func() {
			delete(o.running, call.ID)
			if c := l.state.call(call.ID); c != nil && err != nil && l.host.ctx.Err() == nil {
				_ = l.endCallLocked(c, runtime.ToolFinished{Result: result}, nil, false) // the owner keeps the failure
			}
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
	for _, reference := range ended.Images {
		stored, err := s.loadImage(ctx, reference)
		if err != nil {
			return executor.Normalize(nil, err)
		}
		mediaType, encoded, _ := strings.Cut(strings.TrimPrefix(stored.Image, "data:"), ";base64,")
		data, _ := base64.StdEncoding.DecodeString(encoded) // storeImage encoded it
		ended.Result.Images = append(ended.Result.Images, executor.Image{MediaType: mediaType, Data: data})
	}
	return executor.Normalize(ended.Result, nil)
}
