package observe

import (
	"context"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
)

const maxBatch = 512

// queue is a route's own, so that one slow adapter delays no other.
type queue struct {
	Route
	ctx     context.Context
	place   int
	limit   int
	onIssue func(Issue)

	mu       sync.Mutex
	pending  []Record
	dropped  int
	taken    chan struct{} // closed when the adapter has had pending; nil while that is empty
	underway chan struct{} // the same for what it is being given; nil while no goroutine drains
}

func (q *queue) offer(record Record) {
	if q.Domains != nil && !slices.Contains(q.Domains, record.Token.Domain) || q.MinLevel != nil && record.Token.Level < q.MinLevel.Level() {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.pending) >= q.limit {
		q.dropped++
		return
	}
	if q.pending = append(q.pending, record); q.taken == nil {
		q.taken = make(chan struct{})
	}
	if q.underway == nil {
		q.underway = q.taken
		go q.drain()
	}
}

// caughtUp returns a channel that is closed once the adapter has had all records so far.
func (q *queue) caughtUp() <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.taken != nil:
		return q.taken
	case q.underway != nil:
		return q.underway
	}
	done := make(chan struct{})
	close(done)
	return done
}

func (q *queue) drain() {
	for {
		q.mu.Lock()
		records, dropped, done := q.pending, q.dropped, q.taken
		q.pending, q.dropped, q.taken, q.underway = nil, 0, nil, done
		q.mu.Unlock()
		if done == nil {
			return
		}
		for batch := range slices.Chunk(records, maxBatch) {
			if err := safely(func() error { return q.Adapter.Observe(q.ctx, batch) }); err != nil {
				q.report(len(batch), err)
			}
		}
		if dropped > 0 {
			q.report(dropped, arenaerr.Limit.Errorf("the adapter is more than %d records behind", q.limit))
		}
		close(done)
	}
}

func (q *queue) report(records int, err error) {
	if q.onIssue != nil {
		_ = safely(func() error { q.onIssue(Issue{q.place, records, err}); return nil }) // nobody is left to tell
	}
}

func safely(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = arenaerr.Internal.Errorf("the adapter panicked: %v", value)
		}
	}()
	return call()
}
