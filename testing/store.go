package arenatest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

// TestStore holds a store to the contract of [store.Store]. Each call of setup
// makes fresh, empty data, and each call of the function that it returns opens
// that data as another process would. The suite closes what it opens.
//
//	arenatest.TestStore(t, func(*testing.T) func() store.Store {
//		data := store.NewMemory()
//		return func() store.Store { return data.Join() }
//	})
func TestStore(t *testing.T, setup func(t *testing.T) (open func() store.Store)) {
	for _, clause := range []struct {
		name  string
		check func(storeSuite)
	}{
		{"Create", storeSuite.create},
		{"CreateIsAllOrNothing", storeSuite.createIsAllOrNothing},
		{"Update", storeSuite.update},
		{"UpdatesDoNotInterleave", storeSuite.updatesDoNotInterleave},
		{"List", storeSuite.list},
		{"Delete", storeSuite.delete},
		{"Claim", storeSuite.claim},
		{"ClaimsRace", storeSuite.claimsRace},
		{"Commit", storeSuite.commit},
		{"ReadersSeeWholeCommits", storeSuite.readersSeeWholeCommits},
		{"Audit", storeSuite.audit},
		{"Watch", storeSuite.watch},
		{"WatchEnds", storeSuite.watchEnds},
		{"Inbox", storeSuite.inbox},
		{"Blobs", storeSuite.blobs},
		{"Settings", storeSuite.settings},
		{"StringsAreBytes", storeSuite.stringsAreBytes},
		{"UnknownSession", storeSuite.unknownSession},
		{"EndedContext", storeSuite.endedContext},
		{"Close", storeSuite.close},
	} {
		t.Run(clause.name, func(t *testing.T) { clause.check(storeSuite{t, setup(t)}) })
	}
	t.Run("AgainstAModel", func(t *testing.T) { checkStoreModel(t, setup) })
}

// storeSuite is one clause of the contract, on data of its own.
type storeSuite struct {
	*testing.T
	opener func() store.Store
}

func (s storeSuite) open() storeProcess {
	p := storeProcess{s.opener(), s.T, s.Context()}
	s.Cleanup(func() { p.ok(p.Close()) })
	return p
}

// storeReporter is a *testing.T or a *rapid.T.
type storeReporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// storeProcess is an open store with shorthands that fail the test.
type storeProcess struct {
	store.Store
	t   storeReporter
	ctx context.Context
}

func (p storeProcess) ok(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("unexpected error: %v", err)
	}
}

func (p storeProcess) fails(what string, err, want error) {
	p.t.Helper()
	if !errors.Is(err, want) {
		p.t.Fatalf("%s: got error %v, want %v", what, err, want)
	}
}

func (p storeProcess) same(what string, got, want any) {
	p.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		p.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// begin creates a session and claims it.
func (p storeProcess) begin(id string) store.Lease {
	p.t.Helper()
	p.ok(p.Create(p.ctx, store.Session{ID: id, Created: storeTime(0)}, nil))
	return p.claim(id)
}

func (p storeProcess) claim(id string) store.Lease {
	p.t.Helper()
	lease, err := p.Claim(p.ctx, id)
	p.ok(err)
	return lease
}

func (p storeProcess) commit(batches ...store.Batch) {
	p.t.Helper()
	refused, err := p.Commit(p.ctx, batches)
	p.ok(err)
	if refused != nil {
		p.t.Fatalf("Commit: refused is %v, want nil", refused)
	}
}

// holdsNot checks that every use of a lease is a Conflict.
func (p storeProcess) holdsNot(what string, lease store.Lease) {
	p.t.Helper()
	refused, err := p.Commit(p.ctx, []store.Batch{{Lease: lease, Status: store.Waiting}})
	p.ok(err)
	p.fails("Commit under "+what, errors.Join(refused...), arenaerr.Conflict)
	_, err = p.Take(p.ctx, lease)
	p.fails("Take under "+what, err, arenaerr.Conflict)
	p.fails("Delete under "+what, p.Delete(p.ctx, lease), arenaerr.Conflict)
}

func (p storeProcess) session(id string) store.Session {
	p.t.Helper()
	session, err := p.Session(p.ctx, id)
	p.ok(err)
	return session
}

func (p storeProcess) read(id string, span store.Span) []store.Record {
	p.t.Helper()
	records, err := p.Read(p.ctx, id, span)
	p.ok(err)
	return records
}

func (p storeProcess) orphans() []string {
	p.t.Helper()
	ids, err := p.Orphans(p.ctx)
	p.ok(err)
	return ids
}

// storeTime is an instant so many milliseconds after an arbitrary one.
func storeTime(millis int64) time.Time { return time.UnixMilli(1_800_000_000_000 + millis) }

// storeRecords returns a record of each class given, numbered from first.
func storeRecords(first int64, classes ...store.Class) []store.Record {
	records := make([]store.Record, len(classes))
	for i, class := range classes {
		seq := first + int64(i)
		records[i] = store.Record{
			Seq: seq, Time: storeTime(seq), Class: class,
			Kind: fmt.Sprint("kind-", class), Turn: fmt.Sprint("turn-", seq/10),
			Data: fmt.Appendf(nil, "\x00\xff%d", seq), // no text: a store keeps bytes
		}
	}
	return records
}
