package sqlite

import (
	"context"
	"database/sql"
	"errors"

	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	arenaerr "github.com/arena/arena/errors"
)

// conn is one connection with its prepared statements, for one goroutine at a
// time. Its errors are coded. Its statements take no context: they are short,
// and watching one would cost a goroutine each.
type conn struct {
	path       string
	raw        *sql.Conn
	statements map[string]*sql.Stmt // bounded by the SQL that this package can write
}

// errEnough, from a row's handler, ends a query early without failing it.
var errEnough = errors.New("enough rows")

// scanner copies the columns of the current row.
type scanner func(into ...any) error

func connect(db *sql.DB, path string) (*conn, error) {
	c := &conn{path: path, statements: map[string]*sql.Stmt{}}
	var err error
	if c.raw, err = db.Conn(context.Background()); err != nil {
		return nil, c.coded(err)
	}
	return c, nil
}

func (c *conn) close() error {
	var err error
	for _, statement := range c.statements {
		err = errors.Join(err, statement.Close())
	}
	return c.coded(errors.Join(err, c.raw.Close()))
}

// script runs SQL that is not worth keeping prepared.
func (c *conn) script(statements string) error {
	_, err := c.raw.ExecContext(context.Background(), statements)
	return c.coded(err)
}

func (c *conn) prepared(query string) (*sql.Stmt, error) {
	if statement, ok := c.statements[query]; ok {
		return statement, nil
	}
	statement, err := c.raw.PrepareContext(context.Background(), query)
	if err != nil {
		return nil, c.coded(err)
	}
	c.statements[query] = statement
	return statement, nil
}

func (c *conn) exec(query string, args ...any) error {
	statement, err := c.prepared(query)
	if err != nil {
		return err
	}
	_, err = statement.Exec(args...)
	return c.coded(err)
}

// each calls handle for every row of a query.
func (c *conn) each(query string, args []any, handle func(scanner) error) error {
	statement, err := c.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return c.coded(err)
	}
	defer rows.Close()
	scan := func(into ...any) error { return c.coded(rows.Scan(into...)) }
	for rows.Next() {
		if err := handle(scan); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return c.coded(rows.Err())
}

// get scans the row of a query that has at most one.
func (c *conn) get(query string, args []any, into ...any) (found bool, err error) {
	err = c.each(query, args, func(scan scanner) error {
		found = true
		return scan(into...)
	})
	return found, err
}

// column returns the values of a query that has one column.
func column[T any](c *conn, query string, args ...any) (values []T, err error) {
	err = c.each(query, args, func(scan scanner) error {
		var value T
		err := scan(&value)
		values = append(values, value)
		return err
	})
	return values, err
}

// The ways to begin a transaction.
const (
	forReading = "BEGIN"
	forWriting = "BEGIN IMMEDIATE"
)

// transact commits what do has done, unless it fails or panics.
func (c *conn) transact(begin string, do func() error) (err error) {
	if err := c.exec(begin); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			_ = c.exec("ROLLBACK") // fails when SQLite has rolled back by itself
		}
	}()
	if err := do(); err != nil {
		return err
	}
	err = c.exec("COMMIT")
	committed = err == nil
	return err
}

// coded gives an error of the driver its code and its remedy.
func (c *conn) coded(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		switch failure.Code() & 0xff { // the primary result code
		case sqlite3.SQLITE_NOTADB:
			return notOurs(c.path)
		case sqlite3.SQLITE_CORRUPT:
			return arenaerr.Corrupt.Errorf("the store %s is damaged: restore it from a backup: %w", c.path, err)
		case sqlite3.SQLITE_FULL:
			return arenaerr.Storage.Errorf("the disk that holds %s is full: free some space: %w", c.path, err)
		case sqlite3.SQLITE_BUSY:
			return arenaerr.Storage.Errorf("another program keeps %s locked: close it or try again: %w", c.path, err)
		case sqlite3.SQLITE_TOOBIG:
			return arenaerr.Limit.Errorf("a stored value must be smaller than 1 GB: %w", err)
		}
	}
	return unusable(c.path, err)
}

func unusable(path string, cause error) error {
	return arenaerr.Storage.Errorf("cannot use the store %s: check its disk and permissions: %w", path, cause)
}
