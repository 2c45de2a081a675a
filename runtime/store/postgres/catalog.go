package postgres

import (
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Create implements [store.Catalog].
func (s *Store) Create(ctx context.Context, session store.Session, records []store.Record) error {
	defer wait.Wake(s.wrote)
	return s.write(ctx, atLength, func(c call) error {
		if session.ID == "" {
			return fault.NoID()
		}
		attributes, err := json.Marshal(session.Attributes)
		if err != nil {
			return fault.Attributes(session.ID, err)
		}
		if err := checkRun(session.ID, records, 1); err != nil {
			return err
		}
		// The session is born leased, and its first records are a commit like any other.
		err = c.row(`INSERT INTO sessions (id, username, title, hidden, created, updated, attributes, owner)
			VALUES ($1, $2, $3, $4, $5, $5, $6, $7) ON CONFLICT (id) DO NOTHING RETURNING key`,
			raw(session.ID), raw(session.User), raw(session.Title), session.Hidden, session.Created.UnixMilli(), attributes, c.owner).Scan(nil)
		if err != nil {
			return orElse(err, fault.Exists(session.ID))
		}
		g := group{stamp: s.stamps.Add(1)}
		g.add(store.Batch{Lease: store.Lease{Session: session.ID}, Records: records, Release: true})
		verdicts, err := g.send(c)
		if err == nil && verdicts[0].Valid {
			return errLockLost
		}
		return err
	})
}

const sessionColumns = "id, username, title, hidden, created, updated, status, attributes"

// scanSession scans sessionColumns, and the columns after them into more.
func scanSession(row pgx.Row, more ...any) (store.Session, error) {
	var id, user, title, status, attributes []byte
	var created, updated int64
	var hidden bool
	if err := row.Scan(append([]any{&id, &user, &title, &hidden, &created, &updated, &status, &attributes}, more...)...); err != nil {
		return store.Session{}, err
	}
	session := store.Session{
		ID: string(id), User: string(user), Title: string(title), Hidden: hidden,
		Status: store.Status(status), Created: fromMillis(created), Updated: fromMillis(updated),
	}
	if err := json.Unmarshal(attributes, &session.Attributes); err != nil {
		return store.Session{}, arenaerr.Corrupt.Errorf("the attributes of session %q are damaged: restore the store from a backup: %w", id, err)
	}
	return session, nil
}

func fromMillis(millis int64) time.Time { return time.UnixMilli(millis).UTC() }

func (c call) session(id string) (session store.Session, key int64, err error) {
	session, err = scanSession(c.row("SELECT "+sessionColumns+", key FROM sessions WHERE id = $1", raw(id)), &key)
	return session, key, orElse(err, fault.NoSession(id))
}

// Session implements [store.Catalog].
func (s *Store) Session(ctx context.Context, id string) (session store.Session, err error) {
	err = s.read(ctx, briefly, func(c call) (err error) {
		session, _, err = c.session(id)
		return err
	})
	return session, err
}

// Update implements [store.Catalog].
func (s *Store) Update(ctx context.Context, id string, change func(*store.Session) error) error {
	return s.write(ctx, briefly, func(c call) error {
		// A lock on the row would make the owner's commits wait for change.
		if err := c.exec("SELECT hold('session ' || encode($1, 'hex'))", raw(id)); err != nil {
			return err
		}
		session, key, err := c.session(id)
		if err != nil {
			return err
		}
		if session.Attributes == nil {
			session.Attributes = map[string]json.RawMessage{}
		}
		title := session.Title // a commit may give it one meanwhile
		if err := change(&session); err != nil {
			return theirs{err}
		}
		attributes, err := json.Marshal(session.Attributes)
		if err != nil {
			return fault.Attributes(id, err)
		}
		err = c.row(`UPDATE sessions SET username = $2, hidden = $3, attributes = $4, title = CASE WHEN $5 THEN $6 ELSE title END
			WHERE key = $1 RETURNING key`, key, raw(session.User), session.Hidden, attributes, session.Title != title, raw(session.Title)).Scan(nil)
		return orElse(err, fault.NoSession(id))
	})
}

// List implements [store.Catalog].
func (s *Store) List(ctx context.Context, query store.Query) (sessions []store.Session, err error) {
	args := pgx.NamedArgs{
		"before": int64(math.MaxInt64), "id": raw(query.BeforeID), "hidden": query.WithHidden,
		"user": raw(query.User), "status": raw(query.Status), "limit": max(query.Limit, 0),
	}
	if !query.UpdatedBefore.IsZero() {
		args["before"] = query.UpdatedBefore.UnixMilli()
	}
	statement := "SELECT " + sessionColumns + " FROM sessions WHERE (updated, id) < (@before, @id) AND (@hidden OR NOT hidden)"
	if query.User != "" {
		statement += " AND username = @user"
	}
	if query.Status != "" {
		statement += " AND status = @status"
	}
	statement += " ORDER BY updated DESC, id DESC LIMIT nullif(@limit::bigint, 0)"
	err = s.read(ctx, briefly, func(c call) (err error) {
		sessions, err = collect(c, func(row pgx.CollectableRow) (store.Session, error) { return scanSession(row) }, statement, args)
		return err
	})
	return sessions, err
}

// Delete implements [store.Catalog].
func (s *Store) Delete(ctx context.Context, lease store.Lease) error {
	defer wait.Wake(s.wrote)
	return s.write(ctx, atLength, func(c call) error {
		var key int64
		err := c.row("DELETE FROM sessions WHERE "+leased+" RETURNING key", c.under(lease)...).Scan(&key)
		if err != nil {
			return orElse(err, fault.LeaseEnded(lease.Session))
		}
		var rest pgx.Batch
		for _, statement := range []string{
			"DELETE FROM records WHERE session = $1 AND class <> 2",
			"DELETE FROM letters WHERE session = $1",
			// No other session takes up or drops a blob while it is decided whether that stays.
			"SELECT hold('blobs') WHERE EXISTS (SELECT FROM session_blobs WHERE session = $1)",
			`DELETE FROM blobs WHERE hash IN (SELECT hash FROM session_blobs WHERE session = $1)
				AND NOT EXISTS (SELECT FROM session_blobs other WHERE other.hash = blobs.hash AND session <> $1)`,
			"DELETE FROM session_blobs WHERE session = $1",
		} {
			rest.Queue(statement, key)
		}
		rest.Queue("INSERT INTO deletions (session, id) VALUES ($1, $2)", key, raw(lease.Session))
		rest.Queue(noteChange, c.owner, raw(lease.Session))
		return c.conn.SendBatch(c.ctx, &rest).Close()
	})
}
