package agent

import (
	"context"
	"errors"
	"runtime/debug"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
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

	// These two are written under the lock.
	equipment *equipment     // nil until it has been resolved
	retry     *entry.Retried // the one that is waited for

	chosen           choice
	compactionFailed bool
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

// driveLocked resolves the equipment anew, unless it is given.
func (l *live) driveLocked(given *equipment) {
	ctx, stop := context.WithCancelCause(l.contextLocked(l.state.turn.id))
	d := &driver{live: l, owner: l.owner, turn: l.state.turn.id, done: ctx.Done(), stop: stop, equipment: given}
	d.owner.driver = d
	l.spawnLocked(func() func() {
		err := d.loop(ctx)
		return func() {
			defer stop(nil)
			d.owner.driver, d.owner.announced = nil, nil
			switch cause := context.Cause(ctx); {
			case errors.Is(err, errSetAside) && !errors.Is(cause, errCancelled):
				return
			case cause != nil && (err != nil || len(l.state.due()) > 0):
				err = cause
			case err == nil && len(l.state.due()) > 0:
				l.driveLocked(d.equipment)
				return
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
	if ctx, err = d.prepare(ctx); err != nil {
		return err
	}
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

// prepare equips the turn, and before its first step, settles its instructions.
func (d *driver) prepare(ctx context.Context) (_ context.Context, err error) {
	equipment := d.equipment
	if equipment == nil {
		if equipment, err = d.owner.session.resolve(ctx); err != nil {
			return nil, err
		}
	}
	d.mu.Lock()
	turn, first, described := d.state.turn.public(), d.state.turn.step == 0, d.state.clientTools
	d.mu.Unlock()
	client, err := clientTools(described)
	if err != nil {
		return nil, err
	}
	ctx = equipment.decorate(ctx)
	var instructions string
	if first {
		instructions = equipment.instruct(ctx, *turn)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.equipment = equipment
	d.owner.attach(equipment, client)
	if first && instructions != d.state.instructions {
		err = d.appendLocked(d.turn, entry.Instructed{Text: instructions})
	}
	return ctx, err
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

// AbortRetry fails a turn that waits to ask its model again, and reports whether
// there was one.
func (s *Session) AbortRetry(ctx context.Context) (bool, error) {
	seq, err := s.command(ctx, command{AbortRetry: true})
	if err != nil || seq == 0 {
		return false, err
	}
	return true, await[entry.TurnEnded](ctx, s, seq)
}

func (l *live) abortRetryLocked() (seq int64) {
	d := l.owner.driver
	if d == nil || d.retry == nil {
		return 0
	}
	d.stop(arenaerr.Model.Errorf("the retry was aborted: %s", d.retry.Reason))
	return l.state.seq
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
	case t.step-t.spokenAt >= options.MaxSteps:
		return arenaerr.Limit.Errorf("the turn was stopped after %d steps: send a message to go on, or raise ARENA_MAX_STEPS", options.MaxSteps)
	}
	return nil
}
