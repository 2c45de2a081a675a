package sqlite_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

func BenchmarkOpen(b *testing.B) {
	path := newPath(b)
	open(b, path, sqlite.Options{}) // or each Close would also wait for the disk
	for b.Loop() {
		s, err := sqlite.Open(b.Context(), path, sqlite.Options{})
		ok(b, err)
		ok(b, s.Close())
	}
}

func BenchmarkCommitFragments(b *testing.B) {
	for _, sessions := range []int{1, 40} {
		b.Run(fmt.Sprint(sessions, "_sessions"), func(b *testing.B) {
			s := open(b, newPath(b), sqlite.Options{})
			batches := oneEach(beginMany(b, s, sessions), store.Fragment, 1)
			for b.Loop() {
				commit(b, s, batches...)
				for _, batch := range batches {
					batch.Records[0].Seq++
				}
			}
		})
	}
}

// A turn here is a claim, six small commits and one that releases.
func BenchmarkTurn(b *testing.B) {
	path := newPath(b)
	s := open(b, path, sqlite.Options{})
	begin(b, s, "s")
	turn := func() {
		log := claim(b, s, "s")
		for i := range 6 {
			batch := log.next([]store.Class{store.Milestone, store.Fragment}[i%2], 2)
			batch.Status = store.Running
			commit(b, s, batch)
		}
		last := log.next(store.Milestone, 1)
		last.Status, last.Release = store.Idle, true
		commit(b, s, last)
	}
	for b.Loop() {
		turn()
	}
	const sample = 20
	written := walBytes(b, path, func() {
		for range sample {
			turn()
		}
	})
	b.ReportMetric(float64(written)/sample, "WAL-B/op")
}

func BenchmarkReadPageOf50000(b *testing.B) {
	s := open(b, newPath(b), sqlite.Options{})
	streams := beginMany(b, s, 4)
	for range 5000 {
		commit(b, s, oneEach(streams, store.Fragment, 10)...)
	}
	for _, after := range []int64{0, 25_000, 49_900, 50_000} {
		b.Run(fmt.Sprint("after_", after), func(b *testing.B) {
			for b.Loop() {
				_, err := s.Read(b.Context(), streams[0].lease.Session, store.Span{After: after, Limit: 100})
				ok(b, err)
			}
		})
	}
}

func BenchmarkCatalogOf100000(b *testing.B) {
	s := open(b, newPath(b), sqlite.Options{})
	start := time.Now()
	for i := range 100_000 {
		ok(b, s.Create(b.Context(), store.Session{
			ID: fmt.Sprint("s", i), User: fmt.Sprint("u", i%1000), Hidden: i > 50_000,
			Created:    start.Add(time.Duration(i) * time.Second),
			Attributes: map[string]json.RawMessage{"chat": json.RawMessage(`{"token":"0123456789abcdef0123456789abcdef"}`)},
		}, nil))
	}
	beginMany(b, s, 10)
	b.Run("Session", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Session(b.Context(), "s777")
			ok(b, err)
		}
	})
	b.Run("Orphans", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Orphans(b.Context())
			ok(b, err)
		}
	})
	for name, query := range map[string]store.Query{
		"first":  {},
		"deep":   {UpdatedBefore: start.Add(time.Hour), BeforeID: "s"},
		"hidden": {WithHidden: true},
		"user":   {User: "u7"},
		"status": {Status: store.Waiting},
	} {
		b.Run("List_"+name, func(b *testing.B) {
			query.Limit = 50
			for b.Loop() {
				_, err := s.List(b.Context(), query)
				ok(b, err)
			}
		})
	}
}
