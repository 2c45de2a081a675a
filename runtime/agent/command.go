package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
)

const (
	// repostInterval covers for an owner that took a letter and died with it.
	repostInterval = 3 * time.Second
	// commandTTL keeps a letter whose sender is gone from being obeyed much later.
	commandTTL = 30 * time.Second
)

var errUnknownCommand = arenaerr.Configuration.Errorf("the process that owns the session does not know this command: upgrade it")

// command is something that only a session's owner can do. One field is set.
type command struct {
	Admit           *admission            `json:"admit,omitempty"`
	Dequeue         []string              `json:"dequeue,omitempty"`
	ResumeQueue     bool                  `json:"resumeQueue,omitempty"`
	Prefer          json.RawMessage       `json:"prefer,omitempty"`
	Supply          *entry.ResultSupplied `json:"supply,omitempty"`
	LastSupply      *entry.ResultSupplied `json:"lastSupply,omitempty"` // with it, the turn is cancelled
	AbortRetry      bool                  `json:"abortRetry,omitempty"`
	Compact         *string               `json:"compact,omitempty"` // the instructions
	AbortCompaction bool                  `json:"abortCompaction,omitempty"`
	Call            *outsideCall          `json:"call,omitempty"`
	Widget          *widgetChange         `json:"widget,omitempty"`
	Note            *entry.Noted          `json:"note,omitempty"`
}

// envelope is a command for an owner in another process.
type envelope struct {
	command
	ID      string    `json:"id"`
	Expires time.Time `json:"expires"`
	Setup   *Setup    `json:"setup,omitempty"` // the sender's, unless that is the stored one

	local bool // its sender has become the owner
}

// replier takes a command's outcome. It is called once, under the lock.
type replier func(value int64, err error)

// command has the session's owner carry out c, in whichever process, and returns
// the outcome once that is committed.
func (s *Session) command(ctx context.Context, c command) (value int64, err error) {
	done := make(chan func() error, 1)
	var failure error
	err = s.own(ctx, func(l *live) error {
		writer := l.writer
		l.executeLocked(ctx, s, c, true, func(v int64, err error) {
			value, failure = v, err
			done <- writer.Sync
		})
		return nil
	})
	if errors.Is(err, errOwnedElsewhere) {
		return s.mail(ctx, c)
	} else if err != nil {
		return 0, err
	}
	if err := (<-done)(); err != nil {
		return 0, err
	}
	return value, failure
}

func (l *live) executeLocked(ctx context.Context, s *Session, c command, mayStartTurn bool, reply replier) {
	switch {
	case c.Admit != nil:
		reply(l.admitLocked(s, *c.Admit, mayStartTurn))
	case c.Dequeue != nil:
		reply(l.dequeueLocked(c.Dequeue))
	case c.ResumeQueue:
		reply(0, l.resumeQueueLocked())
	case c.Prefer != nil:
		reply(0, l.preferLocked(c.Prefer))
	case c.Supply != nil:
		reply(0, l.supplyLocked(*c.Supply))
	case c.LastSupply != nil:
		reply(0, l.supplyLastLocked(*c.LastSupply))
	case c.AbortRetry:
		reply(l.abortRetryLocked(), nil)
	case c.Compact != nil:
		l.compactLocked(ctx, s, *c.Compact, reply)
	case c.AbortCompaction:
		reply(l.abortCompactionLocked(), nil)
	case c.Call != nil:
		l.callLocked(ctx, s, c.Call, reply)
	case c.Widget != nil:
		l.changeWidgetLocked(s, *c.Widget, reply)
	case c.Note != nil:
		reply(0, l.appendLocked("", *c.Note))
	default:
		reply(0, errUnknownCommand)
	}
}

// mail sends a command through the inbox, and reads the reply in the log.
func (s *Session) mail(ctx context.Context, c command) (value int64, err error) {
	sent := envelope{command: c, ID: rand.Text()}
	if s.original != nil {
		sent.Setup = new(s.Setup())
	}
	var after int64
	var refusal error
	err = s.view(ctx, func(st *state) {
		// Only a live process is the owner, so what the log says is enough to say no.
		if after = st.seq; c.Admit != nil {
			value, refusal = s.screen(st, *c.Admit)
		}
	})
	if err = cmp.Or(err, refusal); err != nil || value > 0 {
		return value, err
	}
	follower := s.host.log.Follow(s.ID(), after)
	defer follower.Close()
	defer func() {
		if ctx.Err() != nil {
			s.host.report(s.host.ctx, "calling off a command", s.ID(), s.post(s.host.ctx, letter{Forsake: sent.ID}))
		}
	}()
	for posted := (time.Time{}); ; {
		if sent.Expires = time.Now().Add(commandTTL); time.Since(posted) > repostInterval {
			if posted, err = time.Now(), s.post(ctx, letter{Command: &sent}); err != nil {
				return 0, err
			}
		}
		settled, verdict := awaitVerdict(ctx, follower, func(e entry.Entry) (bool, error) {
			reply, ok := e.Body.(entry.Replied)
			if !ok || reply.Command != sent.ID {
				return false, nil
			}
			if value = reply.Value; reply.Error != nil {
				return true, reply.Error
			}
			return true, nil
		})
		if settled {
			return value, verdict
		}
		// The owner may have gone, or be this process by now.
		err = s.own(ctx, func(l *live) error {
			sent.local = true
			l.serveLocked(sent)
			return l.readInboxLocked(ctx)
		})
		if err != nil && !errors.Is(err, errOwnedElsewhere) {
			return 0, err
		}
	}
}

// serveLocked carries out a command from the inbox, once however often it comes.
func (l *live) serveLocked(e envelope) {
	o := l.owner
	if l.state.replies[e.ID] > 0 || o.serving[e.ID] != nil || time.Now().After(e.Expires) || l.host.ctx.Err() != nil {
		return
	}
	// A guest is about to exit, so it starts nothing long for others. They try again.
	lasting := l.host.tends(l.id) || e.local
	if !lasting && !l.state.busy() && (e.Compact != nil || e.Admit != nil && e.Admit.Now) {
		return
	}
	s := o.session.asStored()
	if e.Setup != nil {
		s = s.With(*e.Setup)
	}
	ctx, cancel := context.WithCancel(context.Background())
	o.serving[e.ID] = cancel
	l.executeLocked(ctx, s, e.command, lasting, func(value int64, err error) {
		cancel()
		delete(o.serving, e.ID)
		_ = l.appendLocked("", entry.Replied{Command: e.ID, Value: value, Error: arenaerr.From(err, arenaerr.Internal)}) // the owner keeps the failure
	})
}

// await returns once the log has a body of type B after an entry.
func await[B entry.Body](ctx context.Context, s *Session, after int64) error {
	for entries, err := range s.Follow(ctx, after) {
		if err != nil {
			return err
		}
		for _, e := range entries {
			if _, found := e.Body.(B); found {
				return nil
			}
		}
	}
	return nil // Follow ends only with an error
}
