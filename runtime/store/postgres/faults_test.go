package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/postgres"
	"github.com/arena/arena/testing/pgtest"
)

// pair is a process behind a proxy, which owns the session "s", and another beside the database.
type pair struct {
	*testing.T
	server    *pgtest.Server
	url       string
	proxy     *pgtest.Proxy
	far, near *postgres.Store
	lease     store.Lease
}

func TestFaults(t *testing.T) {
	server := pgtest.Start(t)
	for _, fault := range []struct {
		name  string
		check func(pair)
	}{
		{"cut at a commit", pair.cutAtACommit},
		{"cut at other writes", pair.cutAtOtherWrites},
		{"no way to find out", pair.noWayToFindOut},
		{"stalled", pair.stalled},
		{"frozen in a transaction", pair.frozenInATransaction},
		{"watch through an outage", pair.watchThroughAnOutage},
		{"watch through a crash", pair.watchThroughACrash},
		{"a lost notification", pair.lostNotification},
		{"audit while commits interleave", pair.auditWhileCommitsInterleave},
		{"database crash", pair.databaseCrash},
	} {
		t.Run(fault.name, func(t *testing.T) {
			p := pair{T: t, server: server, url: server.NewDatabase(t)}
			p.proxy = pgtest.NewProxy(t, p.url)
			p.far, p.near = open(t, p.proxy.URL, postgres.Options{Silence: 2 * time.Second}), open(t, p.url, postgres.Options{})
			p.lease = begin(t, p.far, "s")
			ok(t, add(t, p.far, p.lease, 1, "first"))
			fault.check(p)
		})
	}
}

func (p pair) logIs(want ...string) {
	p.Helper()
	records, err := p.near.Read(p.Context(), "s", store.Span{})
	ok(p, err)
	var got []string
	for _, record := range records {
		got = append(got, string(record.Data))
	}
	if !slices.Equal(got, want) {
		p.Fatalf("the log is %q, want %q", got, want)
	}
}

func (p pair) orphaned() bool {
	ids, _ := p.near.Orphans(p.Context()) // an outage is waited out
	return slices.Equal(ids, []string{"s"})
}

// deposed checks that far comes back by itself, without its lease.
func (p pair) deposed(next int64) {
	p.Helper()
	until(p.T, "the process has recovered", func() bool { return p.far.Probe(p.Context()) == nil })
	fails(p, add(p, p.far, p.lease, next, "late"), arenaerr.Conflict)
	ok(p, add(p, p.far, begin(p, p.far, "new"), 1, ""))
}

func (p pair) cutAtACommit() {
	for i, delivered := range []bool{true, false} {
		data := fmt.Sprint("delivered ", delivered)
		cut := p.proxy.CutAt(data, delivered)
		ok(p, add(p, p.far, p.lease, int64(i+2), data))
		<-cut
	}
	p.logIs("first", "delivered true", "delivered false")
}

func (p pair) cutAtOtherWrites() {
	ctx := p.Context()
	cut := p.proxy.CutAt("COMMIT", false)
	fails(p, p.far.Post(ctx, "s", []byte("never")), arenaerr.Storage)
	<-cut
	cut = p.proxy.CutAt("COMMIT", true)
	ok(p, p.far.Post(ctx, "s", []byte("once")))
	<-cut
	cut = p.proxy.CutAt("COMMIT", true)
	letters, err := p.far.Take(ctx, p.lease)
	<-cut
	if err != nil || len(letters) != 1 || string(letters[0]) != "once" {
		p.Fatalf("took %q, %v", letters, err)
	}
}

func (p pair) noWayToFindOut() {
	p.logIs("first") // which gives near a connection while it can get one
	// The lock's connection lives on, so only the process itself can end its leases.
	pgtest.Exec(p, p.server.NewDatabase(p), "ALTER DATABASE "+databaseOf(p, p.url)+" ALLOW_CONNECTIONS false")
	p.proxy.CutAt("unknown", true)
	fails(p, add(p, p.far, p.lease, 2, "unknown"), arenaerr.Storage)
	until(p.T, "the session is an orphan", p.orphaned)
	pgtest.Exec(p, p.server.NewDatabase(p), "ALTER DATABASE "+databaseOf(p, p.url)+" ALLOW_CONNECTIONS true")
	p.deposed(3)
	p.logIs("first", "unknown")
}

func (p pair) stalled() {
	p.proxy.Stall()
	fails(p, add(p, p.far, p.lease, 2, "held up"), arenaerr.Storage)
	fails(p, p.far.Probe(p.Context()), arenaerr.Storage)
	until(p.T, "the session is an orphan", p.orphaned)
	lease, err := p.near.Claim(p.Context(), "s")
	ok(p, err)
	p.proxy.Heal()
	p.deposed(2)
	ok(p, add(p, p.near, lease, 2, "taken over"))
	p.logIs("first", "taken over")
}

func (p pair) frozenInATransaction() {
	err := p.far.Update(p.Context(), "s", func(session *store.Session) error {
		session.Title = "frozen"
		// Another process, which must wait for this transaction to be ended.
		return p.near.Update(p.Context(), "s", func(session *store.Session) error {
			session.Title = "awake"
			return nil
		})
	})
	fails(p, err, arenaerr.Storage)
	if session, err := p.near.Session(p.Context(), "s"); err != nil || session.Title != "awake" {
		p.Fatalf("got %+v, %v", session, err)
	}
}

func (p pair) watchThroughAnOutage() {
	ctx := p.Context()
	p.proxy.Refuse()
	ok(p, p.near.Post(ctx, "s", nil))
	ok(p, add(p, p.near, begin(p, p.near, "written"), 1, ""))
	ok(p, p.near.Delete(ctx, begin(p, p.near, "deleted")))
	until(p.T, "the session is an orphan", p.orphaned)
	p.proxy.Heal()
	p.farHears("s", "written", "deleted")
}

// farHears watches until all of these sessions have been reported.
func (p pair) farHears(missing ...string) {
	p.Helper()
	ctx, stop := context.WithTimeout(p.Context(), 30*time.Second)
	defer stop()
	ok(p, p.far.Watch(ctx, func(id string) {
		if missing = slices.DeleteFunc(missing, func(other string) bool { return other == id }); len(missing) == 0 {
			stop()
		}
	}))
	if len(missing) > 0 {
		p.Fatalf("Watch did not report %v", missing)
	}
}

// A crash forgets the last transactions that were rolled back, and their numbers are given out again.
func (p pair) watchThroughACrash() {
	ok(p, p.near.Post(p.Context(), "s", nil))
	pgtest.Exec(p, p.url, strings.Repeat("BEGIN; SELECT pg_current_xact_id(); ROLLBACK;", 50))
	p.farHears("s")
	p.server.Crash()
	p.server.Resume()
	until(p.T, "the process has recovered", func() bool { return p.near.Probe(p.Context()) == nil })
	ok(p, add(p, p.near, begin(p, p.near, "afterwards"), 1, ""))
	p.farHears("afterwards")
}

func (p pair) lostNotification() {
	ok(p, p.near.Post(p.Context(), "s", nil))
	ctx, stop := context.WithTimeout(p.Context(), 30*time.Second)
	defer stop()
	// Each report is followed by a change that nobody announces. Starting up accounts for three looks at most.
	reports := 0
	ok(p, p.far.Watch(ctx, func(string) {
		if reports++; reports == 5 {
			stop()
		}
		pgtest.Exec(p, p.url, "INSERT INTO arena.changes (writer, ids) VALUES (1, ARRAY['s'::bytea])")
	}))
	if reports < 5 {
		p.Fatalf("Watch stopped reporting after %d changes", reports)
	}
}

func (p pair) auditWhileCommitsInterleave() {
	// One commit in three lingers after it has been given its position.
	pgtest.Exec(p, p.url, `CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.02); RETURN NULL; END';
		CREATE TRIGGER linger AFTER INSERT ON arena.records FOR EACH ROW WHEN (NEW.position % 3 = 0) EXECUTE FUNCTION linger()`)
	const writers, commits = 3, 10
	var group errgroup.Group
	for i := range writers {
		lease := begin(p, p.near, fmt.Sprint(i))
		group.Go(func() (err error) {
			for seq := range int64(commits) {
				err = errors.Join(err, add(p, p.near, lease, seq+1, ""))
			}
			return err
		})
	}
	seen := 0
	var query store.AuditQuery
	until(p.T, "the pager has seen every record", func() bool {
		records, err := p.near.Audit(p.Context(), query)
		ok(p, err)
		for _, record := range records {
			seen, query.After = seen+1, record.Position
		}
		return seen == 1+writers*commits
	})
	ok(p, group.Wait())
}

func (p pair) databaseCrash() {
	p.server.Crash()
	fails(p, add(p, p.far, p.lease, 2, "in the outage"), arenaerr.Storage)
	p.server.Resume()
	until(p.T, "the session is an orphan", p.orphaned)
	p.deposed(2)
	p.logIs("first")
}

func databaseOf(t testing.TB, url string) string {
	config, err := pgx.ParseConfig(url)
	ok(t, err)
	return config.Database
}
