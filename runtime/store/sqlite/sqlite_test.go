package sqlite_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
	arenatest "github.com/arena/arena/testing"
)

func TestMain(m *testing.M) {
	if path := os.Getenv(childVariable); path != "" {
		fmt.Fprintln(os.Stderr, streamUntilKilled(path))
		os.Exit(1)
	}
	goleak.VerifyTestMain(m)
}

func TestContract(t *testing.T) {
	arenatest.TestStore(t, func(t *testing.T) func() store.Store {
		path := newPath(t)
		return func() store.Store { return open(t, path, sqlite.Options{}) }
	})
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "arena.db") }

func open(t testing.TB, path string, options sqlite.Options) *sqlite.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), path, options)
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	return s
}

// openRaw opens the file as another program would.
func openRaw(t testing.TB, path string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	ok(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db
}

func execRaw(t testing.TB, db *sql.DB, statements string) {
	t.Helper()
	_, err := db.Exec(statements)
	ok(t, err)
}

func ok(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func fails(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// stream makes the batches of one leased session.
type stream struct {
	lease store.Lease
	last  int64
}

func begin(t testing.TB, s store.Store, id string) *stream {
	t.Helper()
	ok(t, s.Create(t.Context(), store.Session{ID: id, Created: time.Now()}, nil))
	return claim(t, s, id)
}

func claim(t testing.TB, s store.Store, id string) *stream {
	lease, err := s.Claim(t.Context(), id)
	ok(t, err)
	return &stream{lease: lease, last: lease.Head}
}

func (s *stream) next(class store.Class, count int) store.Batch {
	batch := store.Batch{Lease: s.lease, Records: make([]store.Record, count)}
	for i := range batch.Records {
		s.last++
		batch.Records[i] = store.Record{
			Seq: s.last, Time: time.UnixMilli(1_800_000_000_000 + s.last), Class: class,
			Kind: "text", Turn: "0123456789abcdef", Data: payload(s.lease.Session, s.last),
		}
	}
	return batch
}

func payload(id string, seq int64) []byte { return fmt.Appendf(nil, "%s says %080d", id, seq) }

func commit(t testing.TB, s store.Store, batches ...store.Batch) {
	if refused, err := s.Commit(t.Context(), batches); refused != nil || err != nil {
		t.Helper()
		t.Fatalf("Commit: refused %v, error %v", refused, err)
	}
}

// readStream checks, page by page, a log that a stream wrote, and returns its length.
func readStream(t testing.TB, s store.Store, id string) (seq int64) {
	t.Helper()
	for {
		records, err := s.Read(t.Context(), id, store.Span{After: seq, Limit: 333})
		ok(t, err)
		if len(records) == 0 {
			return seq
		}
		for _, record := range records {
			if seq++; record.Seq != seq || string(record.Data) != string(payload(id, seq)) {
				t.Fatalf("record %d of %s is %d, %q", seq, id, record.Seq, record.Data)
			}
		}
	}
}

func wantLength(t testing.TB, s store.Store, id string, want int64) {
	t.Helper()
	if got := readStream(t, s, id); got != want {
		t.Fatalf("session %s has %d records, want %d", id, got, want)
	}
}
