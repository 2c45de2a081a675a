package arenatest

import (
	"context"
	"maps"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

func storeError[T any](_ T, err error) error { return err }

// callByID calls each method that names a session, and returns their errors.
func (p storeProcess) callByID(ctx context.Context, id string) map[string]error {
	return map[string]error{
		"Session": storeError(p.Session(ctx, id)),
		"Update":  p.Update(ctx, id, func(*store.Session) error { return nil }),
		"Claim":   storeError(p.Claim(ctx, id)),
		"Read":    storeError(p.Read(ctx, id, store.Span{})),
		"Post":    p.Post(ctx, id, []byte("letter")),
		"PutBlob": storeError(p.PutBlob(ctx, id, []byte("blob"))),
		"Blob":    storeError(p.Blob(ctx, id, "hash")),
	}
}

// callAll calls every method but Watch and Close.
func (p storeProcess) callAll(ctx context.Context, lease store.Lease) map[string]error {
	calls := p.callByID(ctx, lease.Session)
	maps.Copy(calls, map[string]error{
		"Create":        p.Create(ctx, store.Session{ID: "new"}, nil),
		"List":          storeError(p.List(ctx, store.Query{})),
		"Commit":        storeError(p.Commit(ctx, []store.Batch{{Lease: lease, Records: storeRecords(1, store.Milestone)}})),
		"Audit":         storeError(p.Audit(ctx, store.AuditQuery{})),
		"Orphans":       storeError(p.Orphans(ctx)),
		"Take":          storeError(p.Take(ctx, lease)),
		"Setting":       storeError(p.Setting(ctx, "key")),
		"UpdateSetting": p.UpdateSetting(ctx, "key", func([]byte) ([]byte, error) { return []byte("value"), nil }),
		"Probe":         store.Probe(ctx, p.Store),
		"Delete":        p.Delete(ctx, lease),
	})
	return calls
}

func (s storeSuite) unknownSession() {
	p := s.open()
	p.begin("known")
	for _, id := range []string{"KNOWN", "know%", ""} {
		for method, err := range p.callByID(p.ctx, id) {
			p.fails(method, err, arenaerr.NotFound)
		}
		p.holdsNot("a lease that was never given", store.Lease{Session: id, Epoch: 1})
	}
}

func (s storeSuite) endedContext() {
	p := s.open()
	lease := p.begin("s")
	ctx, cancel := context.WithCancel(p.ctx)
	cancel()
	for method, err := range p.callAll(ctx, lease) {
		p.fails(method, err, arenaerr.Cancelled)
	}
	ctx, cancel = context.WithTimeout(p.ctx, 0)
	defer cancel()
	for method, err := range p.callAll(ctx, lease) {
		p.fails(method, err, arenaerr.Timeout)
	}
	p.commit(store.Batch{Lease: lease, Records: storeRecords(1, store.Milestone)})
	p.same("the sessions", p.listed(store.Query{}), []string{"s"})
	p.ok(store.Probe(p.ctx, p.Store))
}

func (s storeSuite) close() {
	p := s.open()
	lease := p.begin("s")
	p.ok(p.Close())
	p.ok(p.Close())
	for method, err := range p.callAll(p.ctx, lease) {
		p.fails(method, err, arenaerr.Closed)
	}
	p.fails("Watch", p.Watch(p.ctx, func(string) {}), arenaerr.Closed)

	next := s.open()
	next.same("orphans", next.orphans(), []string{"s"})
	next.holdsNot("a lease from before a restart", lease)
}
