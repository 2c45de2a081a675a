package agent

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/arena/arena/runtime/entry"
)

// ownerCheckInterval is how often a sender looks whether the owner has gone.
const ownerCheckInterval = 250 * time.Millisecond

// letter is a request to a session's owner, in whichever process. Each names
// what it is about, so one that arrives late or twice does nothing.
type letter struct {
	Cancel string  `json:"cancel,omitempty"` // a turn's id
	Answer *answer `json:"answer,omitempty"`
}

func (l *live) obeyLocked(request letter) error {
	if request.Answer != nil {
		return l.answerLocked(*request.Answer)
	}
	return l.cancelLocked(request.Cancel)
}

// send has the owner act on a letter. The log is the reply: send returns when
// settles accepts one of the entries that follow after.
func (s *Session) send(ctx context.Context, request letter, after int64, settles func(entry.Entry) (bool, error)) error {
	follower := s.host.log.Follow(s.ID(), after)
	defer follower.Close()
	err := s.own(ctx, func(l *live) error { return l.obeyLocked(request) })
	if errors.Is(err, errOwnedElsewhere) {
		encoded, _ := json.Marshal(request) // only strings
		err = s.host.store.Post(ctx, s.ID(), encoded)
	}
	for err == nil {
		wait, cancel := context.WithTimeout(ctx, ownerCheckInterval)
		var entries []entry.Entry
		entries, err = follower.Next(wait)
		if err != nil && wait.Err() != nil && ctx.Err() == nil {
			// If the owner has gone, the letter is ours to read.
			if err = s.own(ctx, doNothing); errors.Is(err, errOwnedElsewhere) {
				err = nil
			}
		}
		cancel()
		for _, e := range entries {
			if settled, verdict := settles(e); settled {
				return verdict
			}
		}
	}
	return err
}

// doNothing leaves it at what every owner does: recover, expire and resume.
func doNothing(*live) error { return nil }

func (l *live) readInboxLocked(ctx context.Context) error {
	letters, err := l.host.store.Take(context.WithoutCancel(ctx), l.writer.Lease())
	for _, encoded := range letters {
		var request letter
		if json.Unmarshal(encoded, &request) == nil {
			_ = l.obeyLocked(request) // its sender reads the outcome in the log
		}
	}
	return errors.Join(err, l.owner.failure)
}
