package postgres

import (
	"context"
	"embed"
	"io/fs"
	"sync"

	"github.com/jackc/pgx/v5"

	arenaerr "github.com/arena/arena/errors"
)

// Each migration, in the order of their names, raises the format by one. One
// that has been released is never edited.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

var migrations = sync.OnceValue(func() (scripts []string) {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // embedded files cannot fail
	for _, name := range names {
		script, _ := migrationFiles.ReadFile(name)
		scripts = append(scripts, string(script))
	}
	return scripts
})

func (s *Store) checkFormat(format int) error {
	if format > len(migrations()) {
		return s.newer()
	}
	return nil
}

func (s *Store) newer() error {
	return arenaerr.Corrupt.Errorf("a newer Arena wrote the store in %s (this one reads up to format %d): upgrade Arena", s.place, len(migrations()))
}

// formatOf returns the format of a store that this version can use: zero if its
// schema is empty, or does not exist.
func (s *Store) formatOf(c call) (format int, exists bool, err error) {
	var empty, ours bool
	err = c.row(`SELECT count(n.oid) > 0, count(r.oid) = 0, count(*) FILTER (WHERE relname IN ('format', 'sessions')) = 2
		FROM pg_namespace n LEFT JOIN pg_class r ON relnamespace = n.oid WHERE nspname = $1`, s.options.Schema).Scan(&exists, &empty, &ours)
	if err != nil || empty {
		return 0, exists, err
	}
	if !ours {
		return 0, true, arenaerr.Corrupt.Errorf("the schema %q of %s is not an Arena store: choose another database", s.options.Schema, s.place)
	}
	if err := c.row("SELECT version FROM format").Scan(&format); err != nil {
		return 0, true, err
	}
	return format, true, s.checkFormat(format)
}

// migrate brings the store to the newest format, all or nothing. After an error
// the connection must be closed.
func (s *Store) migrate(ctx context.Context, conn *pgx.Conn) error {
	brief, cancel := context.WithTimeout(ctx, briefly)
	defer cancel()
	switch format, _, err := s.formatOf(call{ctx: brief, conn: conn}); {
	case err != nil, format == len(migrations()):
		return err
	case format == 0 && s.options.MustExist:
		return arenaerr.NotFound.Errorf("there is no store in the schema %q of %s: check the database's name, and the tenant", s.options.Schema, s.place)
	}
	long, cancel := context.WithTimeout(ctx, atLength)
	defer cancel()
	c := call{ctx: long, conn: conn}
	// Processes that start together take turns, and the later find the work done.
	if err := c.exec("BEGIN; SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('arena'), hashtext('migration'))"); err != nil {
		return err
	}
	format, exists, err := s.formatOf(c)
	if err != nil {
		return err
	}
	var script string
	if !exists { // a user may own the schema without the right to create one
		script = "CREATE SCHEMA " + pgx.Identifier{s.options.Schema}.Sanitize() + ";"
	}
	if format == 0 {
		script += "CREATE TABLE format (version integer NOT NULL); INSERT INTO format VALUES (0);"
	}
	// Every write reads this table, so none of an older process straddles the change.
	script += "LOCK TABLE format;"
	for _, migration := range migrations()[format:] {
		script += migration + "UPDATE format SET version = version + 1;"
	}
	return c.exec(script + "COMMIT")
}
