package sessionlog

import (
	"context"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
)

// Follower is a cursor in one session's log. While it keeps up it is handed new
// entries; once it is a page behind it holds nothing, and reads from the store.
type Follower struct {
	log   *Log
	id    string
	after int64
	wake  chan struct{}

	// Guarded by the audience's lock.
	handed []entry.Entry
	size   int
	behind bool // the store may have entries that are not in handed
	err    error
}

// audience is the followers of all sessions.
type audience struct {
	mu        sync.Mutex
	followers map[string][]*Follower
	closed    bool
}

// Follow returns a cursor that stands after an entry. It must be closed.
func (l *Log) Follow(id string, after int64) *Follower {
	f := &Follower{log: l, id: id, after: after, behind: true, wake: make(chan struct{}, 1)}
	a := &l.audience
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.followers == nil {
		a.followers = map[string][]*Follower{}
	}
	if a.followers[id] = append(a.followers[id], f); a.closed {
		f.err = ErrClosed
	}
	return f
}

// Close frees the cursor.
func (f *Follower) Close() {
	a := &f.log.audience
	a.mu.Lock()
	defer a.mu.Unlock()
	a.followers[f.id] = slices.DeleteFunc(a.followers[f.id], func(other *Follower) bool { return other == f })
	if len(a.followers[f.id]) == 0 {
		delete(a.followers, f.id)
	}
}

// Next waits for entries, and returns those that follow the last ones returned.
// After all that was committed, it fails if a commit did or the log has closed.
func (f *Follower) Next(ctx context.Context) ([]entry.Entry, error) {
	for ctx.Err() == nil {
		handed, behind, err := f.take()
		for len(handed) > 0 && handed[0].Seq <= f.after {
			handed = handed[1:]
		}
		if behind || len(handed) > 0 && handed[0].Seq != f.after+1 {
			var readErr error
			handed, behind, readErr = f.log.page(ctx, f.id, store.Span{After: f.after, Limit: pageRecords})
			if behind || readErr != nil { // the store's end is yet to be seen
				f.log.audience.mu.Lock()
				f.fallBehindLocked()
				f.log.audience.mu.Unlock()
			}
			if readErr != nil {
				return nil, readErr
			}
		}
		if len(handed) > 0 {
			f.after = handed[len(handed)-1].Seq
			return handed, nil
		}
		if err != nil {
			return nil, err
		}
		select {
		case <-f.wake:
		case <-ctx.Done():
		}
	}
	return nil, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
}

func (f *Follower) take() (handed []entry.Entry, behind bool, err error) {
	f.log.audience.mu.Lock()
	defer f.log.audience.mu.Unlock()
	handed, behind = f.handed, f.behind
	f.handed, f.size, f.behind = nil, 0, false
	return handed, behind, f.err
}

// Changed tells a session's followers that the store has news which did not come
// through this log.
func (l *Log) Changed(id string) {
	l.audience.each(id, (*Follower).fallBehindLocked)
}

func (f *Follower) fallBehindLocked() { f.handed, f.size, f.behind = nil, 0, true }

// tell hands a commit's entries, or its failure, to a session's followers.
func (a *audience) tell(id string, entries []entry.Entry, size int, failure error) {
	if len(entries) == 0 && failure == nil {
		return
	}
	a.each(id, func(f *Follower) {
		f.size += size
		switch {
		case failure != nil:
			f.err = failure
		case f.behind || f.size > pageBytes || len(f.handed) > pageRecords:
			f.fallBehindLocked()
		case f.handed == nil:
			f.handed = slices.Clip(entries) // shared, until more is appended
		default:
			f.handed = append(f.handed, entries...)
		}
	})
}

func (a *audience) each(id string, change func(*Follower)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, f := range a.followers[id] {
		change(f)
		wait.Wake(f.wake)
	}
}

func (a *audience) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	for _, followers := range a.followers {
		for _, f := range followers {
			f.err = ErrClosed
			wait.Wake(f.wake)
		}
	}
}
