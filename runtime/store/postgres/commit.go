package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// group is a commit as the function commit_batches takes it.
type group struct {
	stamp int64

	ids, statuses, titles  [][]byte
	epochs, firsts, counts []int64
	updates                []pgtype.Int8
	releases               []bool

	places                 []int32
	seqs, times            []int64
	classes                []int16
	kinds, turns, payloads [][]byte
}

func (g *group) add(batch store.Batch) {
	var first int64
	var updated pgtype.Int8
	for _, record := range batch.Records {
		first = batch.Records[0].Seq
		if record.Class != store.Fragment {
			updated = pgtype.Int8{Int64: record.Time.UnixMilli(), Valid: true}
		}
		g.places = append(g.places, int32(len(g.ids)+1))
		g.seqs, g.times = append(g.seqs, record.Seq), append(g.times, record.Time.UnixMilli())
		g.classes, g.kinds = append(g.classes, int16(record.Class)), append(g.kinds, raw(record.Kind))
		g.turns, g.payloads = append(g.turns, raw(record.Turn)), append(g.payloads, raw(record.Data))
	}
	g.ids, g.epochs = append(g.ids, raw(batch.Lease.Session)), append(g.epochs, batch.Lease.Epoch)
	g.firsts, g.counts = append(g.firsts, first), append(g.counts, int64(len(batch.Records)))
	g.statuses, g.titles = append(g.statuses, raw(batch.Status)), append(g.titles, raw(batch.Title))
	g.updates, g.releases = append(g.updates, updated), append(g.releases, batch.Release)
}

// send takes one round trip, and may be repeated.
func (g *group) send(c call) (verdicts []pgtype.Int8, err error) {
	err = c.row("SELECT commit_batches($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)",
		len(migrations()), c.owner, g.stamp,
		g.ids, g.epochs, g.firsts, g.counts, g.updates, g.statuses, g.titles, g.releases,
		g.places, g.seqs, g.times, g.classes, g.kinds, g.turns, g.payloads).Scan(&verdicts)
	return verdicts, err
}

// checkRun returns an error unless the records count up from first.
func checkRun(id string, records []store.Record, first int64) error {
	for i, record := range records {
		if want := first + int64(i); record.Seq != want {
			return fault.Hole(id, record.Seq, want)
		}
	}
	return nil
}

// Commit implements [store.Log]. If the database goes away before it has answered,
// the batches may have been written in spite of the error, and every lease ends.
func (s *Store) Commit(ctx context.Context, batches []store.Batch) ([]error, error) {
	me, err := s.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer s.calls.Done()
	g := group{stamp: s.stamps.Add(1)}
	refused := make([]error, len(batches))
	sent := make([]int, 0, len(batches))
	included := make(map[string]bool, len(batches))
	for i, batch := range batches {
		id := batch.Lease.Session
		if included[id] {
			refused[i] = fault.Repeated(id)
		} else if len(batch.Records) > 0 {
			refused[i] = checkRun(id, batch.Records, batch.Records[0].Seq)
		}
		if refused[i] == nil {
			g.add(batch)
			sent, included[id] = append(sent, i), true
		}
	}
	verdicts, err := s.deliver(me, &g)
	if err != nil {
		return nil, err
	}
	for place, verdict := range verdicts {
		switch i := sent[place]; {
		case !verdict.Valid:
		case verdict.Int64 == 0 || len(batches[i].Records) == 0:
			refused[i] = fault.LeaseEnded(batches[i].Lease.Session)
		default:
			refused[i] = fault.Hole(batches[i].Lease.Session, batches[i].Records[0].Seq, verdict.Int64)
		}
	}
	if errors.Join(refused...) == nil {
		return nil, nil
	}
	return refused, nil
}

// deliver sends a group again if the first answer is lost.
func (s *Store) deliver(me *identity, g *group) (verdicts []pgtype.Int8, err error) {
	if len(g.ids) == 0 {
		return nil, nil
	}
	send := func(c call) (err error) {
		verdicts, err = g.send(c)
		return err
	}
	broke, err := me.attempt(briefly, send)
	if broke {
		if _, err = me.attempt(briefly, send); err != nil {
			return nil, s.abandon(me, err)
		}
	}
	if err == nil && len(g.seqs) > 0 && slices.Contains(verdicts, pgtype.Int8{}) {
		wait.Wake(s.wrote)
	}
	return verdicts, s.coded(err)
}
