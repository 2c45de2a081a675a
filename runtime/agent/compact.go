package agent

import (
	"cmp"
	"context"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

const maxCompactionInstructionBytes = 64 << 10

var errCompactionAborted = arenaerr.Cancelled.Errorf("the compaction was aborted")

// CompactionPlan is what a compaction is about to summarise.
type CompactionPlan struct {
	Reason       entry.CompactionReason
	Instructions string          // the user's, for a manual one
	Previous     string          // the summary so far, which the new one replaces
	Messages     []model.Message // those since; a stored image is only a reference
}

// Compact has the model summarise the older part of the conversation, for later
// requests. Instructions, which may be empty, say what matters. It is Busy during a
// turn and a Conflict with no conversation. If ctx ends, it is aborted.
func (s *Session) Compact(ctx context.Context, instructions string) (entry.CompactionEnded, error) {
	if len(instructions) > maxCompactionInstructionBytes {
		return entry.CompactionEnded{}, arenaerr.Limit.Errorf("the instructions for a summary are at most %d bytes", maxCompactionInstructionBytes)
	}
	seq, err := s.command(ctx, command{Compact: new(tidy(instructions))})
	if err != nil {
		return entry.CompactionEnded{}, err
	}
	e, err := s.entryAt(context.WithoutCancel(ctx), seq)
	ended, _ := e.Body.(entry.CompactionEnded)
	return ended, err
}

// AbortCompaction stops a compaction, waits for its end, and reports whether there
// was one. A turn goes on without the summary, if its request fits.
func (s *Session) AbortCompaction(ctx context.Context) (bool, error) {
	seq, err := s.command(ctx, command{AbortCompaction: true})
	if err != nil || seq == 0 {
		return false, err
	}
	return true, await[entry.CompactionEnded](ctx, s, seq)
}

func (l *live) abortCompactionLocked() (seq int64) {
	if l.owner.abortCompaction == nil {
		return 0
	}
	l.owner.abortCompaction(errCompactionAborted)
	return l.state.seq
}

// compaction is one that has started.
type compaction struct {
	*live
	ctx          context.Context
	session      *Session
	turn         string
	instructions string
	ended        entry.CompactionEnded
}

func (l *live) startCompactionLocked(ctx context.Context, s *Session, reason entry.CompactionReason) (*compaction, error) {
	c := &compaction{live: l, session: s, turn: turnOf(ctx), ended: entry.CompactionEnded{Reason: reason, TokensBefore: l.state.contextTokens(nil)}}
	if err := l.appendLocked(c.turn, entry.CompactionStarted{Reason: reason}); err != nil {
		return nil, err
	}
	c.ctx, l.owner.abortCompaction = context.WithCancelCause(ctx)
	return c, nil
}

// compactLocked replies with the entry that ends a manual compaction.
func (l *live) compactLocked(ctx context.Context, s *Session, instructions string, reply replier) {
	var c *compaction
	var err error
	switch st := l.state; {
	case st.turn != nil:
		err = errTurnRunning
	case st.busy():
		err = errCompacting
	case len(st.history) < 2:
		err = arenaerr.Conflict.Errorf("there is no conversation to compact")
	default:
		c, err = l.startCompactionLocked(l.contextLocked(""), s, entry.Manual)
	}
	if err != nil {
		reply(0, err)
		return
	}
	c.instructions = instructions
	abort, name := l.owner.abortCompaction, l.state.preferences.Model
	unlink := context.AfterFunc(ctx, func() { abort(errCompactionAborted) })
	l.spawnLocked(func() func() {
		defer unlink()
		var chosen choice
		equipment, err := s.resolve(c.ctx)
		if err == nil {
			chosen, err = equipment.choose(name)
		}
		if err == nil {
			err = c.run(equipment.decorate(c.ctx), equipment, chosen)
		}
		return func() {
			err := c.endLocked(err)
			reply(l.state.seq, err)
		}
	})
}

// compactWithin compacts for the turn's next request, and reports whether it did.
func (d *driver) compactWithin(ctx context.Context, reason entry.CompactionReason, next *draft) bool {
	var c *compaction
	d.mu.Lock()
	if st := d.state; !st.preferences.ManualCompaction && st.cut(reason, d.chosen.limits) > st.window.start() {
		c, _ = d.startCompactionLocked(ctx, d.owner.session, reason) // the owner keeps the failure
	}
	d.mu.Unlock()
	if c == nil {
		return false
	}
	failure := c.run(c.ctx, d.equipment, d.chosen)
	return d.commit(func() error {
		err := c.endLocked(failure)
		next.window = d.state.window
		return err
	}) == nil
}

// run gets the summary, from a hook or the model.
func (c *compaction) run(ctx context.Context, equipment *equipment, chosen choice) error {
	plan := CompactionPlan{Reason: c.ended.Reason, Instructions: c.instructions}
	var older []remembered
	err := c.commit(func() error {
		st := c.state
		cut := st.cut(plan.Reason, chosen.limits)
		older, plan.Previous, c.ended.Through = st.history[st.window.start():cut], st.window.summary, st.history[cut-1].seq
		return nil
	})
	if err != nil {
		return err
	}
	for _, item := range older {
		message, err := c.session.recall(ctx, item)
		if err != nil {
			return err
		}
		plan.Messages = append(plan.Messages, message)
	}
	plan.Messages = cloneMessages(plan.Messages)
	if c.ended.Summary, err = equipment.ownSummary(ctx, plan); err != nil {
		return arenaerr.Cancelled.Errorf("a hook stopped the compaction: %w", err)
	} else if c.ended.Summary != "" {
		return nil
	}
	if !equipment.safely("the model", func() { c.ended.Summary, c.ended.Usage, err = summarise(ctx, chosen, plan) }) {
		return arenaerr.Internal.Errorf("the compaction failed on a fault in the model's client")
	}
	return err
}

// endLocked logs the end, and returns why the conversation stays as it was, if it does.
func (c *compaction) endLocked(failure error) error {
	failure = cmp.Or(context.Cause(c.ctx), failure)
	c.owner.abortCompaction(nil)
	c.owner.abortCompaction = nil
	if failure != nil {
		c.ended.Summary, c.ended.Through, c.ended.Error = "", 0, arenaerr.From(failure, arenaerr.Model)
		failure = c.ended.Error
	}
	return cmp.Or(c.appendLocked(c.turn, c.ended), failure)
}

// endCompactionLocked gives its end to a compaction that nothing is running.
func (l *live) endCompactionLocked(why *arenaerr.Error) error {
	st := l.state
	if st.window.compacting == "" {
		return nil
	}
	turn := ""
	if st.turn != nil {
		turn = st.turn.id
	}
	return l.appendLocked(turn, entry.CompactionEnded{Reason: st.window.compacting, Error: cmp.Or(why, errInterrupted)})
}
