package agent

import (
	"context"
	"errors"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/internal/sessionlog"
	"github.com/arena/arena/runtime/store"
)

// live is a session in this process's memory.
type live struct {
	host *Host
	id   string
	residence

	mu sync.Mutex
	// state may be ahead of the store by what writer has yet to commit, so nothing
	// read from it may be shown before writer has synced.
	state   *state
	created int64              // when the session that state describes was made, in Unix milliseconds
	writer  *sessionlog.Writer // the latest; it outlives the ownership until it has synced
	owner   *owner             // nil unless this process holds the lease
}

// view calls read with the session's state, and returns once that is committed.
func (s *Session) view(ctx context.Context, read func(*state)) error {
	l := s.host.cache.get(s.host, s.ID())
	defer s.host.cache.put(l)
	l.mu.Lock()
	err := l.refreshLocked(ctx, s)
	unread := err == nil && s.awaitsNPMHistory(l.state)
	if err == nil && !unread {
		read(l.state)
	}
	writer := l.writer
	l.mu.Unlock()
	switch {
	case unread:
		return s.ownSoon(ctx, func(l *live) error { read(l.state); return nil })
	case err == nil && writer != nil:
		return writer.Sync()
	}
	return err
}

// refreshLocked brings the state up to date with what other processes wrote.
func (l *live) refreshLocked(ctx context.Context, s *Session) error {
	if l.owner != nil {
		return l.owner.failure
	}
	l.dropStaleLocked(s)
	if l.state == nil {
		l.state = newState()
	}
	for e, err := range l.host.log.Read(ctx, l.id, store.Span{After: l.state.seq, SkipFragments: true}) {
		if err != nil {
			if errors.Is(err, arenaerr.NotFound) {
				l.state = nil
			}
			return err
		}
		l.state.apply(e)
	}
	return nil
}

// dropStaleLocked waits for the last ownership's final commit. It forgets a state
// that has entries which the store lacks, or is that of a deleted namesake.
func (l *live) dropStaleLocked(s *Session) {
	created := s.info.Created.UnixMilli()
	if l.writer != nil && l.writer.Sync() != nil || l.created != created {
		l.state = nil
	}
	l.writer, l.created = nil, created
}

// appendLocked adds entries to the log and the state, for one commit. After a
// failure nothing more is added under this ownership.
func (l *live) appendLocked(turn string, bodies ...entry.Body) error {
	o := l.owner
	if o.failure != nil {
		return o.failure
	}
	entries, err := l.writer.Append(context.WithoutCancel(l.host.ctx), turn, bodies...)
	if err != nil {
		return o.fail(err)
	}
	l.observeLocked(entries)
	for _, e := range entries {
		l.state.apply(e)
	}
	l.describeLocked()
	return nil
}

// describeLocked keeps the catalog's status and title in step with the log.
func (l *live) describeLocked() {
	o := l.owner
	if status := l.state.status(); status != o.status || o.title != "" {
		l.writer.Describe(status, o.title)
		o.status, o.title = status, ""
	}
}

// commit calls write under the lock, and returns once its entries are committed.
// The caller must hold the ownership.
func (l *live) commit(write func() error) error {
	l.mu.Lock()
	err, o, writer := write(), l.owner, l.writer
	l.mu.Unlock()
	if err != nil {
		return err
	}
	if err = writer.Sync(); err != nil {
		o.stop(err)
	}
	return err
}
