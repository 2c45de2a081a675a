package sqlite

import (
	"cmp"
	"context"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Commit implements [store.Log].
func (s *Store) Commit(ctx context.Context, batches []store.Batch) (refused []error, err error) {
	err = s.write(ctx, func(w *writer) error {
		for i, batch := range batches {
			held, refusal := w.admit(batch)
			if refusal != nil {
				if refused == nil {
					refused = make([]error, len(batches))
				}
				refused[i] = refusal
				continue
			}
			if err := w.apply(&held, batch); err != nil {
				return err
			}
			w.staged[batch.Lease.Session] = held
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return refused, nil
}

func (w *writer) admit(batch store.Batch) (lease, error) {
	id := batch.Lease.Session
	if _, ok := w.staged[id]; ok {
		return lease{}, fault.Repeated(id)
	}
	held, err := w.held(batch.Lease)
	if err != nil {
		return lease{}, err
	}
	return held, held.continuedBy(id, batch.Records)
}

// apply writes one batch. For fragments alone it runs no statement of its own.
func (w *writer) apply(held *lease, batch store.Batch) error {
	before := *held
	if err := w.extend(&held.chain, batch.Records, batch.Release); err != nil {
		return err
	}
	if batch.Title != "" {
		if err := w.exec("UPDATE OR FAIL sessions SET title = ? WHERE key = ? AND title = ''", batch.Title, held.key); err != nil {
			return err
		}
	}
	held.status = cmp.Or(string(batch.Status), held.status)
	switch {
	case batch.Release:
		return w.release(held)
	case held.updated != before.updated || held.status != before.status:
		return w.exec("UPDATE OR FAIL leases SET updated = ?, status = ? WHERE session = ?", held.updated, held.status, held.key)
	}
	return nil
}
