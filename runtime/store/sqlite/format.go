package sqlite

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"

	arenaerr "github.com/arena/arena/errors"
)

// applicationID marks a SQLite file as a store. It spells "Arna".
const applicationID = 0x41726e61

// pageSize is set when a store is created. A commit writes each page that it
// touches whole, and most commits are much smaller than a page.
const pageSize = 2048

// Each migration, in the order of their names, raises the format by one. One
// that has been released is never edited.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

func migrations() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // fails only for a malformed pattern
	return names
}

// formatOf returns the format of a store that this version can use, and zero
// for an empty file.
func formatOf(c *conn) (int, error) {
	var application, format, objects int
	const query = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`
	if _, err := c.get(query, nil, &application, &format, &objects); err != nil {
		return 0, err
	}
	if application == applicationID && format > 0 {
		return format, checkFormat(c.path, format)
	}
	info, err := os.Stat(c.path)
	if err != nil {
		return 0, unusable(c.path, err)
	}
	// SQLite takes a file of one byte for an empty one.
	if application != 0 || format != 0 || objects != 0 || info.Size() == 1 {
		return 0, notOurs(c.path)
	}
	return 0, nil
}

func checkFormat(path string, format int) error {
	if newest := len(migrations()); format > newest {
		return arenaerr.Corrupt.Errorf(
			"a newer Arena wrote the store %s (format %d; this one reads up to %d): upgrade Arena", path, format, newest)
	}
	return nil
}

func notOurs(path string) error {
	return arenaerr.Corrupt.Errorf("%s is not an Arena store, or is damaged: move it away or choose another path", path)
}

// migrate brings the store to the newest format, all or nothing. One process
// at a time may call it.
func migrate(c *conn) error {
	format, err := formatOf(c)
	if err != nil {
		return err
	}
	// A backup may have been written in another journal mode, so this is always set.
	if err := c.script(fmt.Sprintf("PRAGMA page_size = %d; PRAGMA journal_mode = WAL", pageSize)); err != nil {
		return err
	}
	names := migrations()
	if format == len(names) {
		return nil
	}
	return c.transact(forWriting, func() error {
		for _, name := range names[format:] {
			statements, err := migrationFiles.ReadFile(name)
			if err != nil {
				return arenaerr.Internal.Errorf("reading a migration: %w", err)
			}
			if err := c.script(string(statements)); err != nil {
				return err
			}
		}
		return c.script(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(names)))
	})
}

// Probe implements [store.Prober].
func (s *Store) Probe(ctx context.Context) error {
	return s.read(ctx, func(c *conn) error {
		_, err := formatOf(c)
		return err
	})
}
