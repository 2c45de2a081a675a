package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// leased selects the session of a lease that stands, given the arguments from under.
const leased = "id = $1 AND epoch = $2 AND owner = $3 AND alive($3)"

func (c call) under(lease store.Lease) []any { return []any{raw(lease.Session), lease.Epoch, c.owner} }

// Claim implements [store.Log].
func (s *Store) Claim(ctx context.Context, id string) (store.Lease, error) {
	lease := store.Lease{Session: id}
	err := s.write(ctx, briefly, func(c call) error {
		err := c.row(`UPDATE sessions SET owner = $2, epoch = nextval('epochs'), stamp = 0
			WHERE id = $1 AND (owner IN (0, $2) OR NOT alive(owner)) AND alive($2) RETURNING epoch, head`,
			raw(id), c.owner).Scan(&lease.Epoch, &lease.Head)
		if !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		var alive bool
		if err := c.row("SELECT alive($2) FROM sessions WHERE id = $1", raw(id), c.owner).Scan(&alive); err != nil {
			return orElse(err, fault.NoSession(id))
		}
		if !alive {
			return errLockLost
		}
		return fault.Owned(id)
	})
	if err != nil {
		return store.Lease{}, err
	}
	return lease, nil
}

// Orphans implements [store.Log].
func (s *Store) Orphans(ctx context.Context) (ids []string, err error) {
	err = s.read(ctx, briefly, func(c call) (err error) {
		ids, err = collect(c, scanID, `WITH owned AS MATERIALIZED (SELECT id, owner FROM sessions WHERE owner <> 0)
			SELECT id FROM owned WHERE NOT alive(owner) ORDER BY id`)
		if len(ids) > 0 {
			_ = c.exec(evict) // the claims that follow seldom need it
		}
		return err
	})
	return ids, err
}

func scanID(row pgx.CollectableRow) (string, error) {
	id, err := pgx.RowTo[[]byte](row)
	return string(id), err
}
