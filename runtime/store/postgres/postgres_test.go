package postgres_test

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/postgres"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/pgtest"
)

func TestContract(t *testing.T) {
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		ok(t, checks.Value.Set("10")) // each check connects many times
	}
	url, schemas := pgtest.Start(t).NewDatabase(t), 0
	arenatest.TestStore(t, func(t *testing.T) func() store.Store {
		schemas++
		options := postgres.Options{Schema: fmt.Sprint(`Odd "name" `, schemas)}
		return func() store.Store { return open(t, url, options) }
	})
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func open(t testing.TB, url string, options postgres.Options) *postgres.Store {
	t.Helper()
	s, err := postgres.Open(t.Context(), url, options)
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	return s
}

func begin(t testing.TB, s store.Store, id string) store.Lease {
	t.Helper()
	ok(t, s.Create(t.Context(), store.Session{ID: id}, nil))
	lease, err := s.Claim(t.Context(), id)
	ok(t, err)
	return lease
}

// add commits one audit record.
func add(t testing.TB, s store.Store, lease store.Lease, seq int64, data string) error {
	refused, err := s.Commit(t.Context(), []store.Batch{{Lease: lease, Records: []store.Record{{Seq: seq, Class: store.Audit, Data: []byte(data)}}}})
	return errors.Join(append(refused, err)...)
}

// until polls for what a store does in its own time.
func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestOpen(t *testing.T) {
	server := pgtest.Start(t)
	refused := func(t *testing.T, url string, want error, text string) {
		t.Helper()
		_, err := postgres.Open(t.Context(), url, postgres.Options{})
		fails(t, err, want)
		if message := fmt.Sprintf("%+v", err); !strings.Contains(message, text) || strings.Contains(message, "made-up") {
			t.Errorf("%q must have %q, and no password", message, text)
		}
	}
	t.Run("together", func(t *testing.T) {
		url := server.NewDatabase(t)
		var group errgroup.Group
		for i := range 6 {
			group.Go(func() error {
				s, err := postgres.Open(t.Context(), url, postgres.Options{})
				if err != nil {
					return err
				}
				return errors.Join(s.Create(t.Context(), store.Session{ID: fmt.Sprint(i)}, nil), s.Close())
			})
		}
		ok(t, group.Wait())
	})
	t.Run("a newer store", func(t *testing.T) {
		url := server.NewDatabase(t)
		running := open(t, url, postgres.Options{})
		lease := begin(t, running, "s")
		pgtest.Exec(t, url, "UPDATE arena.format SET version = 99")
		refused(t, url, arenaerr.Corrupt, "upgrade Arena")
		fails(t, add(t, running, lease, 1, ""), arenaerr.Corrupt)
		fails(t, running.Post(t.Context(), "s", nil), arenaerr.Corrupt)
		fails(t, running.Probe(t.Context()), arenaerr.Corrupt)
	})
	t.Run("a stranger's schema", func(t *testing.T) {
		url := server.NewDatabase(t)
		pgtest.Exec(t, url, "CREATE SCHEMA arena; CREATE TABLE arena.fights ()")
		refused(t, url, arenaerr.Corrupt, "not an Arena store")
		pgtest.Exec(t, url, "DROP TABLE arena.fights; DROP SCHEMA arena") // fails if anything was added
	})
	t.Run("no way in", func(t *testing.T) {
		url := server.NewDatabase(t)
		refused(t, strings.Replace(url, "-password", "-wrong", 1), arenaerr.Storage, "authentication failed")
		refused(t, strings.Replace(url, "disable", "nonsense", 1), arenaerr.Configuration, "postgres://")
		server.Stop()
		refused(t, url, arenaerr.Storage, "check that it is running")
	})
}

// A dump brings rows with the transaction numbers of another server, which this one has yet to use.
func TestARestoredDumpTakesWrites(t *testing.T) {
	url := pgtest.Start(t).NewDatabase(t)
	s := open(t, url, postgres.Options{Schema: "arena"})
	pgtest.Exec(t, url, `INSERT INTO arena.changes (changed, writer, ids)
		SELECT (pg_current_xact_id()::text::bigint + n)::text::xid8, 1, '{}' FROM generate_series(1, 1000) n`)
	begin(t, s, "a")
	ok(t, s.Post(t.Context(), "a", []byte("letter")))
}
