package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/internal/sessionlog"
)

// ownerCheckInterval is how often a sender looks whether the owner has gone.
const ownerCheckInterval = 250 * time.Millisecond

var errDeposed = arenaerr.Storage.Errorf("this process lost its hold on the session: try again")

// letter is a request to a session's owner, in whichever process. Each names
// what it is about, so one that arrives late or twice does nothing.
type letter struct {
	Cancel  string    `json:"cancel,omitempty"` // a turn's id
	Answer  *answer   `json:"answer,omitempty"`
	Command *envelope `json:"command,omitempty"`
	Forsake string    `json:"forsake,omitempty"` // the id of a command whose sender has given up
}

func (l *live) obeyLocked(request letter) error {
	switch {
	case request.Answer != nil:
		return l.answerLocked(*request.Answer)
	case request.Command != nil:
		l.serveLocked(*request.Command)
		return nil
	case request.Forsake != "":
		if cancel := l.owner.serving[request.Forsake]; cancel != nil {
			cancel()
		}
		return nil
	}
	return l.cancelLocked(request.Cancel)
}

// send has the owner act on a letter. The log is the reply: send returns when
// settles accepts one of the entries that follow after.
func (s *Session) send(ctx context.Context, request letter, after int64, settles func(entry.Entry) (bool, error)) error {
	follower := s.host.log.Follow(s.ID(), after)
	defer follower.Close()
	obey := func(l *live) error { return l.obeyLocked(request) }
	err := s.own(ctx, obey)
	if errors.Is(err, errOwnedElsewhere) {
		err = s.post(ctx, request)
	}
	for err == nil {
		if settled, verdict := awaitVerdict(ctx, follower, settles); settled {
			return verdict
		}
		// The owner may have gone, or be this process by now. If the letter has been
		// read meanwhile, the log says so.
		if err = s.own(ctx, obey); errors.Is(err, errOwnedElsewhere) || errors.Is(err, errNotPending) || errors.Is(err, errNothingPending) {
			err = nil
		}
	}
	return err
}

func (s *Session) post(ctx context.Context, request letter) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // so that embedded JSON arrives as it was sent
	if err := encoder.Encode(request); err != nil {
		return arenaerr.Validation.Errorf("the command cannot be sent to the session's owner: %w", err)
	}
	return s.host.store.Post(ctx, s.ID(), encoded.Bytes())
}

// awaitVerdict follows the log for one interval.
func awaitVerdict(ctx context.Context, follower *sessionlog.Follower, settles func(entry.Entry) (bool, error)) (settled bool, verdict error) {
	interval, cancel := context.WithTimeout(ctx, ownerCheckInterval)
	defer cancel()
	for {
		entries, err := follower.Next(interval)
		if err != nil {
			return interval.Err() == nil || ctx.Err() != nil, err
		}
		for _, e := range entries {
			if settled, verdict = settles(e); settled {
				return true, verdict
			}
		}
	}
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
	if errors.Is(err, arenaerr.Conflict) { // a tool that writes nothing for long would not notice
		return l.owner.fail(errDeposed)
	} else if err != nil {
		l.host.upkeep.visit(l.id, time.Now())
	}
	return cmp.Or(err, l.owner.failure)
}
