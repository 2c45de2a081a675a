package agent

import (
	"context"
	"errors"
	"runtime/debug"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// errSetAside ends the goroutine of a turn that goes on waiting without it.
var errSetAside = errors.New("the turn waits for a person")

// driver takes the open turn from wherever the log says it is to its end, or to
// its next wait.
type driver struct {
	*live
	owner *owner
	turn  string
	done  <-chan struct{}
	stop  context.CancelCauseFunc
}

// stopping reports whether there is a driver, and it has been told to stop.
func (d *driver) stopping() bool {
	if d == nil {
		return false
	}
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

func (l *live) driveLocked() {
	ctx, stop := context.WithCancelCause(l.contextLocked(l.state.turn.id))
	d := &driver{live: l, owner: l.owner, turn: l.state.turn.id, done: ctx.Done(), stop: stop}
	d.owner.driver = d
	l.spawnLocked(func() func() {
		err := d.loop(ctx)
		return func() {
			defer stop(nil)
			d.owner.driver, d.owner.announced = nil, nil
			switch cause := context.Cause(ctx); {
			case errors.Is(err, errSetAside) && !errors.Is(cause, errCancelled):
				return
			case err != nil && cause != nil:
				err = cause
			}
			_ = l.endTurnLocked(arenaerr.From(err, arenaerr.Model)) // the owner keeps the failure
		}
	})
}

// loop returns nil when the model has had its last word.
func (d *driver) loop(ctx context.Context) (err error) {
	defer func() {
		if value := recover(); value != nil {
			d.host.logger.Error("a turn panicked", "session", d.id, "panic", value, "stack", string(debug.Stack()))
			err = arenaerr.Internal.Errorf("the turn failed on a fault in the model's client or in Arena: %v", value)
		}
	}()
	for {
		if err := d.runCalls(ctx); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		reply, err := d.step(ctx)
		switch {
		case err != nil:
			return err
		case len(reply.Message.ToolCalls) > 0:
		case reply.Truncated:
			return arenaerr.Model.Errorf("the reply was cut off at the model's limit on output: raise ARENA_MAX_TOKENS, or ask it to go on")
		default:
			return nil
		}
	}
}

// runCalls runs the calls of the last reply that have no result yet.
func (d *driver) runCalls(ctx context.Context) error {
	var calls []runtime.Call
	d.mu.Lock()
	for _, c := range d.state.calls {
		if c.Origin == byModel {
			calls = append(calls, c.Call)
		}
	}
	d.mu.Unlock()
	if len(calls) == 0 {
		return nil
	}
	d.owner.tools.ExecuteStep(ctx, calls) // the results reach the state through the journal
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.state.asideInTurn() != nil {
		return errSetAside
	}
	return nil
}

// step asks the model for one reply, and logs it as it comes.
func (d *driver) step(ctx context.Context) (model.Reply, error) {
	var history []remembered
	var found []string
	stream := stream{driver: d}
	// The model is not called for a turn, or on results, that the store lacks.
	err := d.commit(func() error {
		if err := d.checkLimitsLocked(); err != nil {
			return err
		}
		d.owner.announced = map[string]bool{}
		stream.step, stream.writer = d.state.turn.step+1, d.writer
		var bodies []entry.Body
		if untold := d.state.untold; len(untold) > 0 {
			bodies = append(bodies, entry.ContextDelivered{Step: stream.step, Contexts: untold})
		}
		err := d.appendLocked(d.turn, append(bodies, entry.StepStarted{Step: stream.step})...)
		history, found = d.state.history, d.state.found
		return err
	})
	if err != nil {
		return model.Reply{}, err
	}
	messages, err := d.owner.session.conversation(ctx, history)
	if err != nil {
		return model.Reply{}, err
	}
	request := model.Request{Messages: messages, Tools: offer(d.owner.tools.Tools().List(), found, d.host.options.MaxTools)}
	reply, err := d.host.options.Model.Stream(ctx, request, stream.take)
	if err != nil {
		return reply, err
	}
	return reply, stream.finish(reply)
}

func (d *driver) checkLimitsLocked() error {
	t, options := d.state.turn, &d.host.options
	switch {
	case d.owner.failure != nil:
		return d.owner.failure
	case d.state.nextModelCall() != nil:
		return arenaerr.Storage.Errorf("a call's result could not be recorded")
	case t.most >= options.MaxIdenticalFailures:
		return arenaerr.Limit.Errorf("the turn was stopped: the same %.200s call failed %d times", t.mostTool, t.most)
	case t.step >= options.MaxSteps:
		return arenaerr.Limit.Errorf("the turn was stopped after %d steps: send a message to go on, or raise ARENA_MAX_STEPS", t.step)
	}
	return nil
}
