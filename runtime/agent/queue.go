package agent

import (
	"context"
	"slices"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
)

// Limits on a session's queue.
const (
	maxQueued      = 256
	maxQueuedBytes = 32 << 20
)

// QueuedMessage is a message that waits.
type QueuedMessage struct {
	ID      string
	Purpose entry.Purpose
	Text    string
	Time    time.Time // when it was accepted
	// Paused says that a turn ended without success while it waited. Steering and
	// follow-ups then wait for ResumeQueue, and notices for the next turn.
	Paused bool
}

// Steer has a message delivered once the current step's calls have finished,
// before the next request to the model. It cancels nothing. With no turn open, it
// starts one.
func (s *Session) Steer(ctx context.Context, prompt Prompt) (Receipt, error) {
	return s.accept(ctx, prompt, admission{Input: entry.Input{Purpose: entry.Steering}})
}

// FollowUp has a message delivered when the turn would end, which then goes on.
// With no turn open, it starts one.
func (s *Session) FollowUp(ctx context.Context, prompt Prompt) (Receipt, error) {
	return s.accept(ctx, prompt, admission{Input: entry.Input{Purpose: entry.FollowUp}})
}

// Enqueue is Submit for a message that may wait. It becomes a turn of its own after
// those before it, however they end, and after a restart too.
func (s *Session) Enqueue(ctx context.Context, prompt Prompt) (Receipt, error) {
	return s.accept(ctx, prompt, admission{})
}

// Notify tells the model something on Arena's behalf, once for each id. It starts a
// turn, or is delivered with all other notices when the open turn would end.
func (s *Session) Notify(ctx context.Context, id, text string) (Receipt, error) {
	return s.accept(ctx, Prompt{ID: id, Text: text}, admission{Input: entry.Input{Purpose: entry.Notice}})
}

// ResumeQueue frees the messages that are paused. With no turn open, they start one.
func (s *Session) ResumeQueue(ctx context.Context) error {
	_, err := s.command(ctx, command{ResumeQueue: true})
	return err
}

// ClearQueue drops the steering and follow-up messages that wait, and returns them.
func (s *Session) ClearQueue(ctx context.Context) ([]QueuedMessage, error) {
	return s.remove(ctx, func(m QueuedMessage) bool { return m.Purpose == entry.Steering || m.Purpose == entry.FollowUp })
}

// Dequeue drops a message of any purpose, and reports whether it was still waiting.
// Its id stays used.
func (s *Session) Dequeue(ctx context.Context, id string) (bool, error) {
	removed, err := s.remove(ctx, func(m QueuedMessage) bool { return m.ID == id })
	return len(removed) > 0, err
}

func (s *Session) dropQueue(ctx context.Context) error {
	_, err := s.remove(ctx, func(QueuedMessage) bool { return true })
	return err
}

// remove returns those of the chosen messages that were not delivered meanwhile.
func (s *Session) remove(ctx context.Context, chosen func(QueuedMessage) bool) ([]QueuedMessage, error) {
	now, err := s.Snapshot(ctx)
	var ids []string
	for _, m := range now.Queue {
		if chosen(m) {
			ids = append(ids, m.ID)
		}
	}
	if err != nil || ids == nil {
		return nil, err
	}
	seq, err := s.command(ctx, command{Dequeue: ids})
	if err != nil || seq == 0 {
		return nil, err
	}
	e, err := s.entryAt(ctx, seq)
	removed, _ := e.Body.(entry.Dequeued)
	return slices.DeleteFunc(now.Queue, func(m QueuedMessage) bool { return !slices.Contains(removed.IDs, m.ID) }), err
}

func (l *live) dequeueLocked(ids []string) (seq int64, err error) {
	var waiting []string
	for _, q := range l.state.queue {
		if slices.Contains(ids, q.ID) {
			waiting = append(waiting, q.ID)
		}
	}
	if waiting == nil {
		return 0, nil
	}
	err = l.appendLocked("", entry.Dequeued{IDs: waiting})
	return l.state.seq, err
}

func (l *live) enqueueLocked(input entry.Input) error {
	if len(l.state.queue) >= maxQueued || l.state.queuedBytes()+inputBytes(input) > maxQueuedBytes {
		return arenaerr.RateLimited.Errorf("the session's queue holds at most %d messages and %d MB: wait, or remove some", maxQueued, maxQueuedBytes>>20).
			With("limit", maxQueued).With("queued", len(l.state.queue))
	}
	return l.appendLocked("", entry.Queued{Input: input})
}

func (l *live) resumeQueueLocked() error {
	if !slices.ContainsFunc(l.state.queue, func(q queued) bool { return q.paused }) {
		return nil
	}
	return l.appendLocked("", entry.QueueResumed{})
}

// advanceLocked starts the turn of the next queued message. A guest leaves that to
// a lasting host, and an owner with another setup to one that has the stored one.
func (l *live) advanceLocked() {
	o := l.owner
	if !l.host.tends(l.id) || o.session.original != nil {
		return
	}
	for next := l.state.nextTurn(); next != nil && o.ctx.Err() == nil && l.host.ctx.Err() == nil; next = l.state.nextTurn() {
		if l.startTurnLocked(o.session, *next) != nil {
			return // the owner keeps the failure
		}
	}
}

func (d *driver) deliverLocked() error {
	var bodies []entry.Body
	for _, input := range d.state.due() {
		bodies = append(bodies, entry.Delivered{Input: input})
	}
	if bodies == nil {
		return nil
	}
	return d.appendLocked(d.turn, bodies...)
}
