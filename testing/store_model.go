package arenatest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

// storeModel drives two processes at random, and knows what they must answer.
type storeModel struct {
	open      func() store.Store
	processes [2]*storeProcess
	sessions  []*storeModelSession
}

type storeModelSession struct {
	store.Session
	records []store.Record
	lease   store.Lease   // the latest
	owner   *storeProcess // nil after a release; no longer among processes for an orphan
}

func checkStoreModel(outer *testing.T, setup func(*testing.T) func() store.Store) {
	rapid.Check(outer, func(t *rapid.T) {
		m := &storeModel{open: setup(outer)}
		for i := range m.processes {
			m.processes[i] = &storeProcess{m.open(), t, outer.Context()}
			t.Cleanup(func() { m.processes[i].ok(m.processes[i].Close()) })
		}
		for i, id := range []string{"a", "b", "c"} {
			p := m.processes[i%2]
			lease := p.begin(id)
			m.sessions = append(m.sessions, &storeModelSession{Session: p.session(id), lease: lease, owner: p})
		}
		t.Repeat(map[string]func(*rapid.T){
			"claim": m.claim, "commit": m.commit, "commit more": m.commit, "read": m.read, "restart": m.restart, "": m.check,
		})
		for _, session := range m.sessions {
			m.processes[0].readsAs(session, store.Span{})
		}
	})
}

func (m *storeModel) pick(t *rapid.T) (*storeProcess, *storeModelSession) {
	return m.processes[rapid.IntRange(0, 1).Draw(t, "process")], m.sessions[rapid.IntRange(0, len(m.sessions)-1).Draw(t, "session")]
}

func (m *storeModel) alive(p *storeProcess) bool { return slices.Contains(m.processes[:], p) }

func (m *storeModel) claim(t *rapid.T) {
	p, session := m.pick(t)
	lease, err := p.Claim(p.ctx, session.ID)
	if session.owner != p && m.alive(session.owner) {
		p.fails("Claim", err, arenaerr.Busy)
		return
	}
	p.ok(err)
	p.same("the head", lease.Head, int64(len(session.records)))
	if lease.Epoch <= session.lease.Epoch {
		t.Fatalf("epoch %d follows %d", lease.Epoch, session.lease.Epoch)
	}
	session.lease, session.owner = lease, p
}

func (m *storeModel) commit(t *rapid.T) {
	p, first := m.pick(t)
	sessions := []*storeModelSession{first}
	for _, session := range m.sessions {
		if session != first && session.owner == p {
			sessions = append(sessions, session)
		}
	}
	var batches []store.Batch
	for _, session := range sessions {
		batches = append(batches, session.drawBatch(t))
	}
	refused, err := p.Commit(p.ctx, batches)
	p.ok(err)
	if refused == nil {
		refused = make([]error, len(batches))
	}
	p.same("the places in refused", len(refused), len(batches))
	for i, batch := range batches {
		session := sessions[i]
		if session.owner != p || len(batch.Records) > 0 && batch.Records[0].Seq != int64(len(session.records)+1) {
			p.fails("a batch", refused[i], arenaerr.Conflict)
			continue
		}
		p.ok(refused[i])
		session.apply(batch)
	}
}

func (s *storeModelSession) drawBatch(t *rapid.T) store.Batch {
	var classes []store.Class
	for range rapid.IntRange(0, 3).Draw(t, "runs") {
		class, length := store.Class(rapid.IntRange(0, 2).Draw(t, "class")), 1
		if class == store.Fragment {
			length = rapid.SampledFrom([]int{1, 2, 3, 5, 8, 40, 127, 260}).Draw(t, "fragments")
		}
		classes = append(classes, slices.Repeat([]store.Class{class}, length)...)
	}
	slip := rapid.SampledFrom([]int{0, 0, 0, 0, 0, 0, 1, -1}).Draw(t, "slip")
	return store.Batch{
		Lease:   s.lease,
		Records: storeRecords(int64(len(s.records)+1+slip), classes...),
		Status:  rapid.SampledFrom([]store.Status{"", store.Idle, store.Running, store.Waiting}).Draw(t, "status"),
		Title:   rapid.SampledFrom([]string{"", "one", "two"}).Draw(t, "title"),
		Release: rapid.SampledFrom([]bool{false, false, false, true}).Draw(t, "release"),
	}
}

func (s *storeModelSession) apply(batch store.Batch) {
	s.records = append(s.records, batch.Records...)
	for _, record := range batch.Records {
		if record.Class != store.Fragment {
			s.Updated = record.Time
		}
	}
	s.Status, s.Title = cmp.Or(batch.Status, s.Status), cmp.Or(s.Title, batch.Title)
	if batch.Release {
		s.owner = nil
	}
}

func (m *storeModel) read(t *rapid.T) {
	p, session := m.pick(t)
	anywhere := rapid.Int64Range(-1, int64(len(session.records)+1))
	p.readsAs(session, store.Span{
		After:         rapid.OneOf(anywhere, anywhere, anywhere, rapid.Just[int64](math.MaxInt64)).Draw(t, "after"),
		SkipFragments: rapid.Bool().Draw(t, "skip fragments"),
		Limit:         rapid.IntRange(0, 400).Draw(t, "limit"),
		MaxBytes:      rapid.OneOf(rapid.Just(0), rapid.IntRange(1, 2000)).Draw(t, "max bytes"),
	})
}

func (p storeProcess) readsAs(session *storeModelSession, span store.Span) {
	p.t.Helper()
	var want []store.Record
	size := 0
	for _, record := range session.records {
		full := span.Limit > 0 && len(want) >= span.Limit || span.MaxBytes > 0 && size >= span.MaxBytes
		if !full && record.Seq > span.After && (!span.SkipFragments || record.Class != store.Fragment) {
			want = append(want, record)
			size += len(record.Data)
		}
	}
	// A diff of long logs is slow, so it is made only to report a failure.
	got := p.read(session.ID, span)
	if !slices.EqualFunc(got, want, func(a, b store.Record) bool {
		return a.Seq == b.Seq && a.Time.Equal(b.Time) && a.Class == b.Class &&
			a.Kind == b.Kind && a.Turn == b.Turn && slices.Equal(a.Data, b.Data)
	}) {
		p.same(fmt.Sprintf("Read(%q, %+v)", session.ID, span), got, want)
	}
}

func (m *storeModel) restart(t *rapid.T) {
	i := rapid.IntRange(0, 1).Draw(t, "process")
	old := m.processes[i]
	old.ok(old.Close())
	m.processes[i] = &storeProcess{m.open(), old.t, old.ctx}
}

func (m *storeModel) check(*rapid.T) {
	p := m.processes[0]
	var orphans []string
	for _, session := range m.sessions {
		p.same("the session", p.session(session.ID), session.Session)
		if session.owner != nil && !m.alive(session.owner) {
			orphans = append(orphans, session.ID)
		}
	}
	p.same("orphans", p.orphans(), orphans)
}
