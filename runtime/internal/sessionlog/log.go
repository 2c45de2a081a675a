// Package sessionlog moves entries between sessions and a store. One goroutine
// commits what all sessions have appended, and only then hands it to followers.
package sessionlog

import (
	"context"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
)

const (
	// commitSpacing is how long deltas gather under load. Nothing waits that long
	// after a pause, or when a caller is waiting for the commit.
	commitSpacing = 4 * time.Millisecond
	commitTimeout = 30 * time.Second
)

// ErrClosed is the error of everything that is tried after Close.
var ErrClosed = arenaerr.Closed.Errorf("Arena is shutting down")

// Log is the logs of all sessions in one store.
type Log struct {
	store   store.Store
	work    chan struct{} // something is waiting to be committed
	hurry   chan struct{} // someone is waiting for it
	stopped chan struct{}

	mu      sync.Mutex // also guards every Writer
	dirty   []*Writer
	closing bool

	audience audience
}

// New starts the log's goroutine, which Close ends.
func New(s store.Store) *Log {
	l := &Log{store: s, work: make(chan struct{}, 1), hurry: make(chan struct{}, 1), stopped: make(chan struct{})}
	go l.run()
	return l
}

// Close commits what has been appended. Followers end once they have read it.
func (l *Log) Close() {
	l.mu.Lock()
	l.closing = true
	l.mu.Unlock()
	wait.Wake(l.hurry)
	wait.Wake(l.work)
	<-l.stopped
}

func (l *Log) run() {
	defer close(l.stopped)
	defer l.audience.close()
	pause := time.NewTimer(0)
	defer pause.Stop()
	for last, closing := (time.Time{}), false; !closing; {
		<-l.work
		if left := commitSpacing - time.Since(last); left > 0 {
			pause.Reset(left)
			select {
			case <-pause.C:
			case <-l.hurry:
			}
		}
		last = time.Now()
		var parcels []parcel
		if parcels, closing = l.collect(); len(parcels) > 0 {
			l.commit(parcels)
		}
	}
}

func (l *Log) collect() (parcels []parcel, closing bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Whoever has signalled so far is served by this commit.
	for _, c := range [...]chan struct{}{l.work, l.hurry} {
		select {
		case <-c:
		default:
		}
	}
	parcels = make([]parcel, 0, len(l.dirty))
	for _, w := range l.dirty {
		if p := w.takeLocked(); w.err == nil {
			parcels = append(parcels, p)
		}
	}
	clear(l.dirty)
	l.dirty = l.dirty[:0]
	return parcels, l.closing
}

func (l *Log) commit(parcels []parcel) {
	batches := make([]store.Batch, len(parcels))
	for i := range parcels {
		batches[i] = parcels[i].seal()
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	refused, err := l.store.Commit(ctx, batches)
	cancel()

	failures := make([]error, len(parcels))
	for i, p := range parcels {
		failure := err
		if failure == nil && refused != nil {
			failure = refused[i]
		}
		if failure != nil {
			failures[i] = arenaerr.Storage.Errorf("the session's log could not be written: %w", failure)
		}
		l.audience.tell(p.Lease.Session, p.entries, p.size, failures[i])
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, p := range parcels {
		p.writer.settleLocked(p.version, failures[i])
	}
}
