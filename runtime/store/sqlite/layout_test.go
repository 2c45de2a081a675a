package sqlite_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

func TestAQuietStreamIsFoundAmongBusyOnes(t *testing.T) {
	path := newPath(t)
	owner, other := open(t, path, sqlite.Options{}), open(t, path, sqlite.Options{})
	quiet, busy := begin(t, owner, "quiet"), begin(t, other, "busy")
	commit(t, owner, quiet.next(store.Milestone, 1))
	commit(t, other, busy.next(store.Fragment, 4090))
	for range 10 { // across the furthest that a fragment may lie from an indexed record
		commit(t, owner, quiet.next(store.Fragment, 1))
		wantLength(t, other, "quiet", quiet.last)
	}
	commit(t, other, busy.next(store.Fragment, 4100))
	ok(t, owner.Close())
	if head := claim(t, other, "quiet").last; head != quiet.last {
		t.Errorf("the head is %d, want %d", head, quiet.last)
	}
	wantLength(t, other, "busy", busy.last)
}

func beginMany(t testing.TB, s store.Store, count int) []*stream {
	streams := make([]*stream, count)
	for i := range streams {
		streams[i] = begin(t, s, fmt.Sprintf("session-%03d", i))
	}
	return streams
}

func oneEach(streams []*stream, class store.Class, count int) []store.Batch {
	batches := make([]store.Batch, len(streams))
	for i, log := range streams {
		batches[i] = log.next(class, count)
	}
	return batches
}

// walBytes returns what do appends to the write-ahead log, which must not fill.
func walBytes(t testing.TB, path string, do func()) int64 {
	execRaw(t, openRaw(t, path), "PRAGMA wal_checkpoint(TRUNCATE)")
	do()
	wal, err := os.Stat(path + "-wal")
	ok(t, err)
	return wal.Size()
}

func TestFragmentsTouchNoPagePerSession(t *testing.T) {
	path := newPath(t)
	s := open(t, path, sqlite.Options{})
	streams := beginMany(t, s, 40)
	commit(t, s, oneEach(streams, store.Milestone, 200)...) // an index by session now has a page for each
	commit(t, s, oneEach(streams, store.Milestone, 1)...)   // and none is due for a checkpoint
	written := walBytes(t, path, func() { commit(t, s, oneEach(streams, store.Fragment, 1)...) })
	if written > 24<<10 {
		t.Errorf("one fragment for each of 40 sessions wrote %d bytes", written)
	}
}

func TestTheLogIsFoldedBeforeACommitMustDoIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		s := open(t, path, sqlite.Options{})
		streams := beginMany(t, s, 10)
		const rounds = 700 // about 24 MB of log; a commit would fold it at 16
		for range rounds {
			commit(t, s, oneEach(streams, store.Fragment, 20)...)
			synctest.Wait()
		}
		wal, err := os.Stat(path + "-wal")
		if ok(t, err); wal.Size() > 10<<20 {
			t.Errorf("the log grew to %d bytes", wal.Size())
		}
		wantLength(t, s, "session-003", rounds*20)
	})
}

func TestDeleteLeavesNothingInTheFile(t *testing.T) {
	path := newPath(t)
	s := open(t, path, sqlite.Options{})
	secret, kept := begin(t, s, "secret"), begin(t, s, "kept")
	for _, class := range []store.Class{store.Fragment, store.Milestone, store.Fragment} {
		commit(t, s, secret.next(class, 300), kept.next(class, 300))
	}
	_, err := s.PutBlob(t.Context(), "secret", bytes.Repeat(payload("secret", 0), 500))
	ok(t, err)
	ok(t, s.Post(t.Context(), "secret", payload("secret", 0)))
	ok(t, s.Delete(t.Context(), secret.lease))
	wantLength(t, s, "kept", 900)
	ok(t, s.Close())

	content, err := os.ReadFile(path)
	ok(t, err)
	if bytes.Contains(content, []byte("secret says")) || !bytes.Contains(content, []byte("kept says")) {
		t.Error("the file does not hold the kept session alone")
	}
}

func TestWatchPassesOverOwnCommits(t *testing.T) {
	path := newPath(t)
	s, other := open(t, path, sqlite.Options{}), open(t, path, sqlite.Options{})
	own, first, last := begin(t, s, "own"), begin(t, other, "first"), begin(t, other, "last")
	commit(t, s, own.next(store.Milestone, 1))
	commit(t, other, first.next(store.Fragment, 1))
	commit(t, s, own.next(store.Fragment, 1))
	commit(t, other, last.next(store.Fragment, 1))
	commit(t, s, own.next(store.Fragment, 1))
	if got := watchUntil(t, s, "last"); !slices.Equal(got, []string{"first", "last"}) {
		t.Errorf("Watch reported %v", got)
	}

	// More turns between the two than are remembered one by one.
	for range 300 {
		commit(t, other, first.next(store.Fragment, 1))
		commit(t, s, own.next(store.Fragment, 1))
	}
	commit(t, other, last.next(store.Fragment, 1))
	if got := watchUntil(t, s, "last"); !slices.Contains(got, "first") || !slices.Contains(got, "last") {
		t.Errorf("Watch reported %v", got)
	}
}

func watchUntil(t *testing.T, s store.Store, last string) (ids []string) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	ok(t, s.Watch(ctx, func(id string) {
		if ids = append(ids, id); id == last {
			cancel()
		}
	}))
	slices.Sort(ids)
	return ids
}
