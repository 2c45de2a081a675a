package agent

import (
	"slices"
	"time"

	"github.com/arena/arena/runtime/entry"
)

type queued struct {
	entry.Input
	time   time.Time
	paused bool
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
