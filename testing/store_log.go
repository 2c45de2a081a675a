package arenatest

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

func (s storeSuite) claim() {
	a, b := s.open(), s.open()
	first := a.begin("s")
	a.commit(store.Batch{Lease: first, Records: storeRecords(1, store.Milestone, store.Fragment), Status: store.Running})
	_, err := b.Claim(b.ctx, "s")
	b.fails("claiming from a live owner", err, arenaerr.Busy)
	b.holdsNot("another process's lease", first)

	second := a.claim("s")
	a.holdsNot("a lease that its owner replaced", first)
	released := a.begin("released")
	a.commit(store.Batch{Lease: released, Release: true})
	a.holdsNot("a released lease", released)
	a.begin("another")
	b.same("orphans while the owner lives", b.orphans(), []string{})

	a.ok(a.Close())
	b.same("orphans", b.orphans(), []string{"another", "s"})
	b.same("an orphan's status", b.session("s").Status, store.Running)
	third := b.claim("s")
	b.same("orphans after a claim", b.orphans(), []string{"another"})
	b.same("heads", []int64{first.Head, second.Head, third.Head}, []int64{0, 2, 2})
	if first.Epoch >= second.Epoch || second.Epoch >= third.Epoch {
		s.Errorf("epochs %d, %d and %d do not rise", first.Epoch, second.Epoch, third.Epoch)
	}
}

func (s storeSuite) claimsRace() {
	processes := []storeProcess{s.open(), s.open(), s.open()}
	p := processes[0]
	for round := range 10 {
		id := fmt.Sprint("s", round)
		p.ok(p.Create(p.ctx, store.Session{ID: id}, nil))
		winners := make(chan store.Lease, len(processes))
		var group errgroup.Group
		for _, rival := range processes {
			group.Go(func() error {
				lease, err := rival.Claim(rival.ctx, id)
				if errors.Is(err, arenaerr.Busy) {
					return nil
				}
				winners <- lease
				return err
			})
		}
		p.ok(group.Wait())
		p.same("the number of owners", len(winners), 1)
	}
}

func (s storeSuite) commit() {
	p := s.open()
	good, holed, stale := p.begin("good"), p.begin("holed"), p.begin("stale")
	p.claim("stale")
	p.commit()
	records := storeRecords(1, store.Milestone, store.Fragment)
	refused, err := p.Commit(p.ctx, []store.Batch{
		{Lease: holed, Records: slices.Concat(records, storeRecords(4, store.Milestone)), Status: store.Running, Title: "lost", Release: true},
		{Lease: good, Records: records, Status: store.Running, Title: "first"},
		{Lease: stale, Records: records},
		{Lease: good, Records: storeRecords(3, store.Milestone)},
	})
	p.ok(err)
	p.same("the places in refused", len(refused), 4)
	p.fails("a batch with a hole", refused[0], arenaerr.Conflict)
	p.ok(refused[1])
	p.fails("a batch with an old lease", refused[2], arenaerr.Conflict)
	p.fails("a session's second batch", refused[3], arenaerr.Conflict)
	p.same("the records written", p.read("good", store.Span{}), records)
	for _, id := range []string{"holed", "stale"} {
		p.same("a refused session", p.session(id), store.Session{ID: id, Status: store.Idle, Created: storeTime(0), Updated: storeTime(0)})
		p.same("its records", p.read(id, store.Span{}), []store.Record{})
	}

	p.commit(store.Batch{Lease: good, Title: "second"}, store.Batch{Lease: holed, Records: records})
	p.same("the session", p.session("good"),
		store.Session{ID: "good", Title: "first", Status: store.Running, Created: storeTime(0), Updated: storeTime(1)})
}

func (s storeSuite) readersSeeWholeCommits() {
	const commits = 40
	classes := []store.Class{store.Fragment, store.Milestone, store.Fragment}
	total := int64(commits * len(classes))
	owner, other := s.open(), s.open()
	lease := owner.begin("s")

	group, ctx := errgroup.WithContext(owner.ctx)
	group.Go(func() error {
		for next := int64(1); next <= total; next += int64(len(classes)) {
			refused, err := owner.Commit(ctx, []store.Batch{{Lease: lease, Records: storeRecords(next, classes...)}})
			if err := errors.Join(append(refused, err)...); err != nil {
				return err
			}
		}
		return nil
	})
	for _, reader := range []storeProcess{owner, other} {
		group.Go(func() error {
			for seen := int64(0); seen < total; {
				records, err := reader.Read(ctx, "s", store.Span{After: seen})
				if err != nil {
					return err
				}
				for _, record := range records {
					if seen++; record.Seq != seen {
						return fmt.Errorf("read record %d in place of %d", record.Seq, seen)
					}
				}
				if len(records)%len(classes) != 0 {
					return fmt.Errorf("read part of a commit, up to record %d", seen)
				}
			}
			return nil
		})
	}
	owner.ok(group.Wait())
}

func (p storeProcess) audited(query store.AuditQuery) []store.AuditRecord {
	p.t.Helper()
	records, err := p.Audit(p.ctx, query)
	p.ok(err)
	return records
}

func (s storeSuite) audit() {
	a, b := s.open(), s.open()
	var all []store.AuditRecord
	// Each audit record must follow the last position seen, whatever was deleted since.
	write := func(p storeProcess, lease store.Lease, first int64) {
		s.Helper()
		records := storeRecords(first, store.Milestone, store.Audit, store.Fragment)
		p.commit(store.Batch{Lease: lease, Records: records})
		var query store.AuditQuery
		if len(all) > 0 {
			query.After = all[len(all)-1].Position
		}
		added := b.audited(query)
		p.same("the number of new audit records", len(added), 1)
		p.same("the new audit record", added[0], store.AuditRecord{Record: records[1], Session: lease.Session, Position: added[0].Position})
		all = append(all, added[0])
	}
	x, y := a.begin("x"), b.begin("y")
	write(a, x, 1)
	write(b, y, 1)
	write(a, x, 4)
	a.ok(a.Delete(a.ctx, x))
	write(b, b.begin("x"), 1)
	write(b, y, 4)

	for query, want := range map[store.AuditQuery][]store.AuditRecord{
		{}:                                 all,
		{After: all[0].Position, Limit: 2}: all[1:3],
		{After: all[4].Position}:           nil,
		{Session: "x"}:                     {all[0], all[2], all[3]},
		{Session: "x", After: all[0].Position, Limit: 1}: {all[2]},
		{Before: all[4].Position + 9, Limit: 2}:          {all[4], all[3]},
		{Before: all[0].Position}:                        nil,
		{Session: "x", Before: all[4].Position}:          {all[3], all[2], all[0]},
		{Session: "unknown"}:                             nil,
	} {
		a.same(fmt.Sprintf("Audit(%+v)", query), a.audited(query), want)
	}
}
