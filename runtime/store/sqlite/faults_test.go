package sqlite_test

import (
	"testing"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

// failedCommitChangesNothing commits during a fault, and again after it.
func failedCommitChangesNothing(t *testing.T, fault func(path string) (repair func())) {
	t.Helper()
	path := newPath(t)
	s := open(t, path, sqlite.Options{LockTimeout: 20 * time.Millisecond})
	a, b := begin(t, s, "a"), begin(t, s, "b")
	commit(t, s, a.next(store.Fragment, 2))
	wantLength(t, s, "a", 2)
	batches := []store.Batch{a.next(store.Fragment, 200), b.next(store.Milestone, 1)}
	batches[0].Release = true

	repair := fault(path)
	_, err := s.Commit(t.Context(), batches)
	length := readStream(t, s, "a")
	repair()
	fails(t, err, arenaerr.Storage)
	if length != 2 {
		t.Fatalf("%d records during the fault, want 2", length)
	}

	commit(t, s, batches...)
	wantLength(t, s, "a", 202)
	wantLength(t, s, "b", 1)
}

func TestCommitToALockedDatabase(t *testing.T) {
	failedCommitChangesNothing(t, func(path string) func() {
		db := openRaw(t, path)
		execRaw(t, db, "BEGIN IMMEDIATE")
		return func() { execRaw(t, db, "ROLLBACK") }
	})
}

func TestCommitThatFailsHalfway(t *testing.T) {
	failedCommitChangesNothing(t, func(path string) func() {
		db := openRaw(t, path)
		execRaw(t, db, "CREATE TRIGGER fault BEFORE INSERT ON records WHEN new.class = 0 BEGIN SELECT raise(FAIL, 'fault'); END")
		return func() { execRaw(t, db, "DROP TRIGGER fault") }
	})
}

func TestAPanicInAChangeLeavesTheStoreUsable(t *testing.T) {
	s := open(t, newPath(t), sqlite.Options{})
	log := begin(t, s, "s")
	func() {
		defer func() { _ = recover() }()
		t.Errorf("the panic became %v", s.Update(t.Context(), "s", func(*store.Session) error { panic("host bug") }))
	}()
	commit(t, s, log.next(store.Milestone, 1))
}

func TestWritingStopsWhenANewerVersionMigrates(t *testing.T) {
	path := newPath(t)
	s := open(t, path, sqlite.Options{})
	log := begin(t, s, "s")
	execRaw(t, openRaw(t, path), "PRAGMA user_version = 1000")
	_, err := s.Commit(t.Context(), []store.Batch{log.next(store.Fragment, 1)})
	fails(t, err, arenaerr.Corrupt)
}

func TestAMissingRecordIsReported(t *testing.T) {
	for _, seq := range []string{"1", "3", "5", "6"} {
		path := newPath(t)
		s := open(t, path, sqlite.Options{})
		log := begin(t, s, "s")
		commit(t, s, log.next(store.Fragment, 5))
		commit(t, s, log.next(store.Milestone, 2))
		execRaw(t, openRaw(t, path), "DELETE FROM records WHERE seq = "+seq)
		_, err := s.Read(t.Context(), "s", store.Span{})
		fails(t, err, arenaerr.Corrupt)
	}
}
