package postgres

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Post implements [store.Inbox].
func (s *Store) Post(ctx context.Context, id string, letter []byte) error {
	defer wait.Wake(s.wrote)
	return s.write(ctx, briefly, func(c call) error {
		key, err := c.keyOf(id)
		if err != nil {
			return err
		}
		return c.exec("WITH posted AS (INSERT INTO letters (session, data) VALUES ($3, $4)) "+noteChange, c.owner, raw(id), key, raw(letter))
	})
}

// Take implements [store.Inbox].
func (s *Store) Take(ctx context.Context, lease store.Lease) (letters [][]byte, err error) {
	// An inbox is nearly always empty, and finding that out needs no transaction.
	var waiting bool
	err = s.read(ctx, briefly, func(c call) error {
		err := c.row("SELECT EXISTS (SELECT FROM letters WHERE session = key) FROM sessions WHERE "+leased, c.under(lease)...).Scan(&waiting)
		return orElse(err, fault.LeaseEnded(lease.Session))
	})
	if err != nil || !waiting {
		return nil, err
	}
	err = s.write(ctx, briefly, func(c call) error {
		var key int64
		err := c.row("SELECT key FROM sessions WHERE "+leased+" FOR SHARE", c.under(lease)...).Scan(&key)
		if err != nil {
			return orElse(err, fault.LeaseEnded(lease.Session))
		}
		letters, err = collect(c, pgx.RowTo[[]byte],
			"WITH taken AS (DELETE FROM letters WHERE session = $1 RETURNING number, data) SELECT data FROM taken ORDER BY number", key)
		return err
	})
	if err != nil {
		return nil, err
	}
	return letters, nil
}

// PutBlob implements [store.Blobs].
func (s *Store) PutBlob(ctx context.Context, id string, data []byte) (string, error) {
	hash := fmt.Appendf(nil, "%x", sha256.Sum256(data))
	err := s.write(ctx, atLength, func(c call) error {
		key, err := c.keyOf(id)
		if err != nil {
			return err
		}
		// Delete holds this lock alone while it drops blobs.
		if err := c.exec("SELECT pg_advisory_xact_lock_shared(hashtext(current_schema()), hashtext('blobs'))"); err != nil {
			return err
		}
		var stored bool
		err = c.row(`WITH linked AS (INSERT INTO session_blobs (session, hash) VALUES ($1, $2) ON CONFLICT DO NOTHING)
			SELECT EXISTS (SELECT FROM blobs WHERE hash = $2)`, key, hash).Scan(&stored)
		if err != nil || stored {
			return err
		}
		return c.exec("INSERT INTO blobs (hash, data) VALUES ($1, $2) ON CONFLICT DO NOTHING", hash, raw(data))
	})
	if err != nil {
		return "", err
	}
	return string(hash), nil
}

// Blob implements [store.Blobs].
func (s *Store) Blob(ctx context.Context, id, hash string) (data []byte, err error) {
	err = s.read(ctx, atLength, func(c call) error {
		err := c.row(`SELECT data FROM sessions JOIN session_blobs ON session = key JOIN blobs USING (hash)
			WHERE id = $1 AND hash = $2`, raw(id), raw(hash)).Scan(&data)
		return orElse(err, fault.NoBlob(id, hash))
	})
	return data, err
}

func (c call) setting(key string) (value []byte, err error) {
	err = c.row("SELECT value FROM settings WHERE key = $1", raw(key)).Scan(&value)
	return value, orElse(err, nil)
}

// Setting implements [store.Settings].
func (s *Store) Setting(ctx context.Context, key string) (value []byte, err error) {
	err = s.read(ctx, briefly, func(c call) (err error) {
		value, err = c.setting(key)
		return err
	})
	return value, err
}

// UpdateSetting implements [store.Settings].
func (s *Store) UpdateSetting(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error {
	return s.write(ctx, briefly, func(c call) error {
		// There may be no row to lock yet.
		if err := c.exec("SELECT hold('setting ' || encode($1, 'hex'))", raw(key)); err != nil {
			return err
		}
		old, err := c.setting(key)
		if err != nil {
			return err
		}
		switch value, err := change(old); {
		case err != nil:
			return theirs{err}
		case value == nil:
			return c.exec("DELETE FROM settings WHERE key = $1", raw(key))
		default:
			return c.exec("INSERT INTO settings (key, value) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2", raw(key), value)
		}
	})
}
