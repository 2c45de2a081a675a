package sqlite

import (
	"context"
	"slices"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// lease is what the writer remembers of a session that this process owns.
type lease struct {
	chain
	epoch  int64
	status string
	ended  bool
}

// held returns a copy of what is remembered under a lease that still stands.
func (w *writer) held(given store.Lease) (lease, error) {
	held, ok := w.leases[given.Session]
	if !ok || held.epoch != given.Epoch {
		return lease{}, fault.LeaseEnded(given.Session)
	}
	return *held, nil
}

// Claim implements [store.Log].
func (s *Store) Claim(ctx context.Context, id string) (store.Lease, error) {
	var claimed lease
	err := s.write(ctx, func(w *writer) error {
		const query = `SELECT key, coalesce(owner, ''), coalesce(l.epoch, s.epoch),
				coalesce(l.updated, s.updated), coalesce(l.status, s.status)
			FROM sessions s LEFT JOIN leases l ON session = key WHERE id = ?`
		var owner string
		found, err := w.get(query, []any{id}, &claimed.key, &owner, &claimed.epoch, &claimed.updated, &claimed.status)
		if err != nil {
			return err
		}
		if !found {
			return fault.NoSession(id)
		}
		if owner != "" && owner != w.owner {
			if alive, err := s.owners.alive(owner); err != nil {
				return err
			} else if alive {
				return fault.Owned(id)
			}
		}
		if claimed.anchor, claimed.head, err = findHead(w.conn, claimed.key, owner != ""); err != nil {
			return err
		}
		w.epoch = max(w.epoch, claimed.epoch) + 1
		claimed.epoch = w.epoch
		w.staged[id] = claimed
		return w.exec("REPLACE INTO leases (session, owner, epoch, updated, status) VALUES (?, ?, ?, ?, ?)",
			claimed.key, w.owner, claimed.epoch, claimed.updated, claimed.status)
	})
	if err != nil {
		return store.Lease{}, err
	}
	return store.Lease{Session: id, Epoch: claimed.epoch, Head: claimed.head.seq}, nil
}

// release ends a lease, and leaves the session's last record in the index.
func (w *writer) release(held *lease) error {
	held.ended = true
	if held.head != held.anchor {
		if err := w.exec("UPDATE records SET indexed = 1 WHERE position = ?", held.head.position); err != nil {
			return err
		}
	}
	err := w.exec("UPDATE OR FAIL sessions SET updated = ?, status = ?, epoch = ? WHERE key = ?",
		held.updated, held.status, held.epoch, held.key)
	if err != nil {
		return err
	}
	return w.exec("DELETE FROM leases WHERE session = ?", held.key)
}

// Orphans implements [store.Log].
func (s *Store) Orphans(ctx context.Context) (ids []string, err error) {
	err = s.read(ctx, func(c *conn) error {
		owners, err := column[string](c, "SELECT DISTINCT owner FROM leases")
		if err != nil {
			return err
		}
		for _, owner := range owners {
			if alive, err := s.owners.alive(owner); err != nil {
				return err
			} else if alive {
				continue
			}
			// Asked only now, since the owner may have released some before it went.
			left, err := column[string](c, "SELECT id FROM leases CROSS JOIN sessions ON key = session WHERE owner = ?", owner)
			if err != nil {
				return err
			}
			ids = append(ids, left...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(ids)
	return ids, nil
}
