package sqlite

import (
	"context"
	"sync"
	"sync/atomic"
)

const (
	checkpointFrames = 4000 // 8 MB of the write-ahead log
	checkpointEvery  = 32   // commits from one look at its length to the next
)

// checkpoints fold the write-ahead log into the file. That waits for the disk, for
// tens of milliseconds, so most of it is done beside the writer.
type checkpoints struct {
	commits int // guarded like the writer
	running atomic.Bool
	group   sync.WaitGroup
}

// checkpointIfDue is called after a commit, by whoever has the writer. Failures
// are left to SQLite's own checkpoint, which a log of twice the length sets off.
func (s *Store) checkpointIfDue() {
	c := &s.checkpoints
	if c.commits++; c.commits%checkpointEvery != 0 || c.running.Load() {
		return
	}
	var busy, frames, folded int
	_, err := s.writer.get("PRAGMA wal_checkpoint(NOOP)", nil, &busy, &frames, &folded)
	if err != nil || frames-folded < checkpointFrames {
		return
	}
	c.running.Store(true)
	c.group.Go(func() {
		defer c.running.Store(false)
		_ = s.read(context.Background(), checkpoint)
		// The log starts over only once it is folded to its end, which a busy writer keeps moving.
		_ = s.withWriter(context.Background(), func(w *writer) error { return checkpoint(w.conn) })
	})
}

func checkpoint(c *conn) error {
	return c.script("PRAGMA checkpoint_fullfsync = ON; PRAGMA wal_checkpoint(PASSIVE)")
}
