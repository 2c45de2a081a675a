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

type queued struct {
	entry.Input
	time   time.Time
	paused bool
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

// due returns the messages to deliver before the open turn's next step.
func (s *state) due() []entry.Input {
	if len(s.queue) == 0 {
		return nil
	}
	t, preferences := s.turn, &s.preferences
	var steering, followUps, notices []entry.Input
	// A turn that a steering or follow-up message started has had its one.
	if one := t.steered || t.step == 0 && t.purpose == entry.Steering; !one || preferences.SteeringMode == entry.AllAtOnce {
		steering = s.waiting(entry.Steering, preferences.SteeringMode)
	}
	wouldEnd := t.answered && steering == nil
	if wouldEnd || t.step == 0 && t.purpose == entry.FollowUp && preferences.FollowUpMode == entry.AllAtOnce {
		followUps = s.waiting(entry.FollowUp, preferences.FollowUpMode)
	}
	if wouldEnd || t.step == 0 {
		notices = s.waiting(entry.Notice, entry.AllAtOnce)
	}
	return slices.Concat(notices, steering, followUps)
}

func (s *state) waiting(purpose entry.Purpose, mode entry.QueueMode) (inputs []entry.Input) {
	for _, q := range s.queue {
		if q.Purpose == purpose && (!q.paused || purpose == entry.Notice) {
			if inputs = append(inputs, q.Input); mode != entry.AllAtOnce {
				break
			}
		}
	}
	return inputs
}

// nextTurn returns the queued message that can start a turn now, if there is one.
func (s *state) nextTurn() *entry.Input {
	if s.busy() || len(s.queue) == 0 {
		return nil
	}
	for _, purpose := range [...]entry.Purpose{entry.Steering, entry.FollowUp, entry.Prompt, entry.Notice} {
		if i := slices.IndexFunc(s.queue, func(q queued) bool { return q.Purpose == purpose && !q.paused }); i >= 0 {
			return new(s.queue[i].Input)
		}
	}
	return nil
}

func (s *state) applyToQueue(e entry.Entry) {
	switch body := e.Body.(type) {
	case entry.Queued:
		s.queue = append(s.queue, queued{Input: body.Input, time: e.Time})
		s.accepted[body.ID], s.size = e.Seq, s.size+idOverhead
	case entry.Delivered:
		s.dequeue(body.ID)
		if t := s.turn; t != nil {
			if t.answered = false; body.Purpose != entry.Notice {
				t.steered, t.spokenAt, t.failures, t.most = true, t.step, nil, 0
			}
		}
	case entry.Dequeued:
		s.dequeue(body.IDs...)
	case entry.QueueResumed:
		for i := range s.queue {
			s.queue[i].paused = false
		}
	}
}

func (s *state) dequeue(ids ...string) {
	s.queue = slices.DeleteFunc(s.queue, func(q queued) bool { return slices.Contains(ids, q.ID) })
}

func (s *state) pauseQueue() {
	for i := range s.queue {
		s.queue[i].paused = s.queue[i].Purpose != entry.Prompt
	}
}

func (s *state) queuedMessages() (messages []QueuedMessage) {
	for _, q := range s.queue {
		messages = append(messages, QueuedMessage{ID: q.ID, Purpose: q.Purpose, Text: q.Text, Time: q.time, Paused: q.paused})
	}
	return messages
}

func (s *state) queuedBytes() (size int) {
	for _, q := range s.queue {
		size += inputBytes(q.Input)
	}
	return size
}

func inputBytes(input entry.Input) int {
	return len(input.Text) + messageBytes(input.Message) + descriptorBytes(input.ClientTools)
}
