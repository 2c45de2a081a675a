package postgres

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// How long one attempt may take. An outage ends it sooner, through the heartbeat.
const (
	briefly  = 10 * time.Second
	atLength = 2 * time.Minute // for work that grows with the data
	// lockPatience outlasts a frozen process's transaction.
	lockPatience = 8 * time.Second
)

// call is one attempt on one connection.
type call struct {
	ctx   context.Context
	conn  *pgx.Conn
	owner int64
}

func (c call) exec(statement string, args ...any) error {
	_, err := c.conn.Exec(c.ctx, statement, args...)
	return err
}

func (c call) row(query string, args ...any) pgx.Row { return c.conn.QueryRow(c.ctx, query, args...) }

func collect[T any](c call, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	rows, _ := c.conn.Query(c.ctx, query, args...) // the rows have the error too
	return pgx.AppendRows([]T(nil), rows, scan)
}

// orElse gives a query that found nothing its meaning.
func orElse(err, absent error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return absent
	}
	return err
}

// raw is a value for a bytea column, where nil would be NULL.
func raw[T ~string | ~[]byte](value T) []byte {
	if len(value) == 0 {
		return []byte{}
	}
	return []byte(value)
}

// attempt lends do a connection, and reports whether that broke.
func (me *identity) attempt(patience time.Duration, do func(call) error) (broke bool, err error) {
	ctx, cancel := context.WithTimeout(me.ctx, patience)
	defer cancel()
	pooled, err := me.pool.Acquire(ctx)
	if err != nil {
		return false, cmp.Or(context.Cause(me.ctx), err)
	}
	defer pooled.Release() // which drops a connection that is left in a transaction
	if err = do(call{ctx, pooled.Conn(), me.owner}); err == nil || !pooled.Conn().IsClosed() {
		return false, err
	}
	me.pool.Reset() // what cut one has probably cut the others
	return true, cmp.Or(context.Cause(me.ctx), err)
}

// read runs do, and once more if its connection breaks.
func (s *Store) read(ctx context.Context, patience time.Duration, do func(call) error) error {
	me, err := s.enter(ctx)
	if err != nil {
		return err
	}
	defer s.calls.Done()
	broke, err := me.attempt(patience, do)
	if broke && ctx.Err() == nil {
		_, err = me.attempt(patience, do)
	}
	return s.coded(err)
}

// theirs carries the error of a caller's function past coded.
type theirs struct{ error }

// write runs do once, in a transaction. If the answer to the commit is lost, it
// asks the database what became of it.
func (s *Store) write(ctx context.Context, patience time.Duration, do func(call) error) error {
	me, err := s.enter(ctx)
	if err != nil {
		return err
	}
	defer s.calls.Done()
	var xid string
	var committing bool
	transact := func(c call) error {
		var format int
		var begin pgx.Batch
		begin.Queue("BEGIN")
		begin.Queue("SELECT pg_current_xact_id()::text, version FROM format").
			QueryRow(func(row pgx.Row) error { return row.Scan(&xid, &format) })
		err := c.conn.SendBatch(c.ctx, &begin).Close()
		if err = cmp.Or(err, s.checkFormat(format)); err == nil {
			err = do(c)
		}
		if err != nil {
			_ = c.exec("ROLLBACK") // else the connection is dropped, to the same effect
			return err
		}
		committing = true
		return c.exec("COMMIT")
	}
	broke, err := me.attempt(patience, transact)
	if broke && xid == "" {
		broke, err = me.attempt(patience, transact)
	}
	if broke && committing {
		err = s.findOut(me, xid, err)
	}
	return s.coded(err)
}

// findOut returns nil if a transaction committed, and cause if it did not.
func (s *Store) findOut(me *identity, xid string, cause error) error {
	status := "in progress"
	_, err := me.attempt(briefly, func(c call) error {
		for status == "in progress" {
			// The commit may still be on its way, so its server process is ended first.
			err := c.exec("SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_activity WHERE backend_xid = $1::text::xid8::xid", xid)
			if err != nil {
				return err
			}
			// After a crash, which takes the lock too, the number may be another transaction's.
			if err := c.row("SELECT pg_xact_status($1::text::xid8) WHERE alive($2)", xid, c.owner).Scan(&status); err != nil {
				return err
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return s.abandon(me, cause)
	case status == "committed":
		return nil
	}
	return cause
}

// abandon ends every lease after a write whose outcome cannot be learned. Whoever
// claims a session next goes by what its log holds.
func (s *Store) abandon(me *identity, cause error) error {
	me.end(errLockLost)
	return arenaerr.Storage.Errorf("the database %s went away during a write, which may or may not have been made: %s", s.place, oneLine(cause))
}

// refusal reports whether the server turned a statement down and kept the connection.
func refusal(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.SeverityUnlocalized == "ERROR"
}

// coded gives an error of the driver its code and its remedy.
func (s *Store) coded(err error) error {
	if own, ok := errors.AsType[theirs](err); ok {
		return own.error
	}
	if _, ok := errors.AsType[*arenaerr.Error](err); ok || err == nil {
		return err
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch failure.Code {
		case "AR001": // raised by commit_batches
			return s.newer()
		case "53100":
			return arenaerr.Storage.Errorf("the disk of the database %s is full: free some space: %w", s.place, err)
		case "54000":
			return arenaerr.Limit.Errorf("an id, user or key must be under 2 KB, and a value under 1 GB: %w", err)
		case "XX001", "XX002":
			return arenaerr.Corrupt.Errorf("the database %s is damaged: restore it from a backup: %w", s.place, err)
		}
	}
	// Not wrapped: a deadline of this package's own must not pass for the caller's.
	return arenaerr.Storage.Errorf("cannot use the database %s: check that it is running and that its URL is right: %s", s.place, oneLine(err))
}

// keyOf finds a session, and keeps it from being deleted until the transaction ends.
func (c call) keyOf(id string) (key int64, err error) {
	err = c.row("SELECT key FROM sessions WHERE id = $1 FOR KEY SHARE", raw(id)).Scan(&key)
	return key, orElse(err, fault.NoSession(id))
}

// oneLine joins the driver's lines, of which it has one for each address tried.
func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
