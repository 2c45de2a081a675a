package sqlite

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Post implements [store.Inbox].
func (s *Store) Post(ctx context.Context, id string, letter []byte) error {
	return s.write(ctx, func(w *writer) error {
		key, err := keyOf(w.conn, id)
		if err != nil {
			return err
		}
		return w.exec("INSERT INTO letters (session, data) VALUES (?, ?)", key, letter)
	})
}

// Take implements [store.Inbox].
func (s *Store) Take(ctx context.Context, lease store.Lease) (letters [][]byte, err error) {
	err = s.write(ctx, func(w *writer) error {
		held, err := w.held(lease)
		if err != nil {
			return err
		}
		letters, err = column[[]byte](w.conn, "SELECT data FROM letters WHERE session = ? ORDER BY number", held.key)
		if err != nil || len(letters) == 0 {
			return err
		}
		return w.exec("DELETE FROM letters WHERE session = ?", held.key)
	})
	if err != nil {
		return nil, err
	}
	return letters, nil
}

// PutBlob implements [store.Blobs].
func (s *Store) PutBlob(ctx context.Context, id string, data []byte) (string, error) {
	hash := fmt.Sprintf("%x", sha256.Sum256(data))
	err := s.write(ctx, func(w *writer) error {
		key, err := keyOf(w.conn, id)
		if err != nil {
			return err
		}
		// Asking first saves handing SQLite a copy of what it has already.
		stored, err := w.get("SELECT 1 FROM blobs WHERE hash = ?", []any{hash}, new(int64))
		if err == nil && !stored {
			err = w.exec("INSERT OR FAIL INTO blobs (hash, data) VALUES (?, ?)", hash, data)
		}
		if err != nil {
			return err
		}
		return w.exec("INSERT OR IGNORE INTO session_blobs (session, hash) VALUES (?, ?)", key, hash)
	})
	if err != nil {
		return "", err
	}
	return hash, nil
}

// Blob implements [store.Blobs].
func (s *Store) Blob(ctx context.Context, id, hash string) (data []byte, err error) {
	err = s.read(ctx, func(c *conn) error {
		found, err := c.get(`SELECT data FROM sessions JOIN session_blobs ON session = key JOIN blobs USING (hash)
			WHERE id = ? AND hash = ?`, []any{id, hash}, &data)
		if err == nil && !found {
			return fault.NoBlob(id, hash)
		}
		return err
	})
	return data, err
}

func getSetting(c *conn, key string) (value []byte, err error) {
	_, err = c.get("SELECT value FROM settings WHERE key = ?", []any{key}, &value)
	return value, err
}

// Setting implements [store.Settings].
func (s *Store) Setting(ctx context.Context, key string) (value []byte, err error) {
	err = s.read(ctx, func(c *conn) (err error) {
		value, err = getSetting(c, key)
		return err
	})
	return value, err
}

// UpdateSetting implements [store.Settings].
func (s *Store) UpdateSetting(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error {
	return s.write(ctx, func(w *writer) error {
		value, err := getSetting(w.conn, key)
		if err != nil {
			return err
		}
		if value, err = change(value); err != nil {
			return err
		}
		if value == nil {
			return w.exec("DELETE FROM settings WHERE key = ?", key)
		}
		return w.exec("REPLACE INTO settings (key, value) VALUES (?, ?)", key, value)
	})
}
