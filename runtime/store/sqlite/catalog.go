package sqlite

import (
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Create implements [store.Catalog].
func (s *Store) Create(ctx context.Context, session store.Session, records []store.Record) error {
	return s.write(ctx, func(w *writer) error {
		if session.ID == "" {
			return fault.NoID()
		}
		attributes, err := json.Marshal(session.Attributes)
		if err != nil {
			return fault.Attributes(session.ID, err)
		}
		log := chain{updated: session.Created.UnixMilli()}
		if err := log.continuedBy(session.ID, records); err != nil {
			return err
		}
		for _, record := range records {
			if record.Class != store.Fragment {
				log.updated = record.Time.UnixMilli()
			}
		}
		added, err := w.get(`INSERT INTO sessions (id, user, title, hidden, created, updated, status, epoch, attributes)
			VALUES (?, ?, ?, ?, ?, ?, 'idle', 0, ?) ON CONFLICT (id) DO NOTHING RETURNING key`,
			[]any{session.ID, session.User, session.Title, session.Hidden, session.Created.UnixMilli(), log.updated, attributes},
			&log.key)
		if err != nil {
			return err
		}
		if !added {
			return fault.Exists(session.ID)
		}
		return w.extend(&log, records, true)
	})
}

// sessionColumns come before a session's updated and status in what scanSession reads.
const sessionColumns = "id, user, title, hidden, created, attributes"

func scanSession(scan scanner) (store.Session, error) {
	var session store.Session
	var created, updated int64
	var attributes []byte
	var status string
	if err := scan(&session.ID, &session.User, &session.Title, &session.Hidden, &created, &attributes, &updated, &status); err != nil {
		return store.Session{}, err
	}
	session.Created, session.Updated, session.Status = fromMillis(created), fromMillis(updated), store.Status(status)
	if err := json.Unmarshal(attributes, &session.Attributes); err != nil {
		return store.Session{}, arenaerr.Corrupt.Errorf(
			"the attributes of session %q are damaged: restore the store from a backup: %w", session.ID, err)
	}
	return session, nil
}

func getSession(c *conn, id string) (session store.Session, err error) {
	const query = "SELECT " + sessionColumns + `, coalesce(l.updated, s.updated), coalesce(l.status, s.status)
		FROM sessions s LEFT JOIN leases l ON session = key WHERE id = ?`
	err = c.each(query, []any{id}, func(scan scanner) (err error) {
		session, err = scanSession(scan)
		return err
	})
	if err == nil && session.ID == "" {
		err = fault.NoSession(id)
	}
	return session, err
}

func keyOf(c *conn, id string) (key int64, err error) {
	found, err := c.get("SELECT key FROM sessions WHERE id = ?", []any{id}, &key)
	if err == nil && !found {
		err = fault.NoSession(id)
	}
	return key, err
}

// Session implements [store.Catalog].
func (s *Store) Session(ctx context.Context, id string) (session store.Session, err error) {
	err = s.read(ctx, func(c *conn) (err error) {
		session, err = getSession(c, id)
		return err
	})
	return session, err
}

// Update implements [store.Catalog].
func (s *Store) Update(ctx context.Context, id string, change func(*store.Session) error) error {
	return s.write(ctx, func(w *writer) error {
		session, err := getSession(w.conn, id)
		if err != nil {
			return err
		}
		if session.Attributes == nil {
			session.Attributes = map[string]json.RawMessage{}
		}
		if err := change(&session); err != nil {
			return err
		}
		attributes, err := json.Marshal(session.Attributes)
		if err != nil {
			return fault.Attributes(id, err)
		}
		return w.exec("UPDATE sessions SET user = ?, title = ?, hidden = ?, attributes = ? WHERE id = ?",
			session.User, session.Title, session.Hidden, attributes, id)
	})
}

// Delete implements [store.Catalog].
func (s *Store) Delete(ctx context.Context, given store.Lease) error {
	return s.write(ctx, func(w *writer) error {
		held, err := w.held(given)
		if err != nil {
			return err
		}
		if err := w.exec(chainBack+"DELETE FROM records WHERE position IN chain AND class <> 2", held.head.position, 0); err != nil {
			return err
		}
		for _, statement := range []string{
			`DELETE FROM blobs WHERE hash IN (SELECT hash FROM session_blobs WHERE session = ?1)
				AND NOT EXISTS (SELECT 1 FROM session_blobs other WHERE other.hash = blobs.hash AND session <> ?1)`,
			"DELETE FROM session_blobs WHERE session = ?",
			"DELETE FROM letters WHERE session = ?",
			"DELETE FROM leases WHERE session = ?",
			"DELETE FROM sessions WHERE key = ?",
		} {
			if err := w.exec(statement, held.key); err != nil {
				return err
			}
		}
		w.staged[given.Session] = lease{ended: true}
		w.next++
		return w.exec("INSERT INTO deletions (position, session, id) VALUES (?, ?, ?)", w.next, held.key, given.Session)
	})
}
