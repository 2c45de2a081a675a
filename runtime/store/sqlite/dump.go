package sqlite

import (
	"context"
	"iter"

	"github.com/arena/arena/runtime/store/internal/dump"
	"github.com/arena/arena/runtime/store/internal/fault"
)

var exports = map[dump.Table]string{
	dump.Sessions: `SELECT key, id, user, title, hidden, created, coalesce(l.updated, s.updated), coalesce(l.status, s.status),
		attributes, owner IS NOT NULL FROM sessions s LEFT JOIN leases l ON session = key ORDER BY key`,
	dump.Records:      "SELECT position, session, " + recordColumns + " FROM records ORDER BY position",
	dump.Deletions:    "SELECT session, id FROM deletions ORDER BY session",
	dump.Letters:      "SELECT number, session, data FROM letters ORDER BY number",
	dump.Blobs:        "SELECT hash, data FROM blobs ORDER BY hash",
	dump.SessionBlobs: "SELECT session, hash FROM session_blobs ORDER BY session, hash",
	dump.Settings:     "SELECT key, value FROM settings ORDER BY key",
	dump.Faults: `SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok' UNION ALL
		SELECT format('session "%s": record %d is cut off from the one before', id, r.seq)
		FROM records r CROSS JOIN sessions ON key = r.session LEFT JOIN records p ON p.position = r.previous
		WHERE r.seq > 1 AND (p.session IS NOT r.session OR p.seq <> r.seq - 1)`,
}

// imports has the statements that take a row of each table, whose strings are bytes.
var imports = map[dump.Table][]string{
	dump.Sessions: {
		`INSERT INTO sessions (key, id, user, title, hidden, created, updated, status, attributes, epoch) VALUES
			(?1, CAST(?2 AS TEXT), CAST(?3 AS TEXT), CAST(?4 AS TEXT), ?5, ?6, ?7, CAST(?8 AS TEXT), ?9, 0)`,
		"INSERT INTO leases (session, owner, epoch, updated, status) SELECT ?1, 'copied', 0, ?7, CAST(?8 AS TEXT) WHERE ?10",
	},
	// Every record is made an anchor, so that nothing need be remembered of any session.
	dump.Records: {`INSERT INTO records (position, session, ` + recordColumns + `, indexed, previous)
		VALUES (?1, ?2, ?3, ?4, ?5, CAST(?6 AS TEXT), CAST(?7 AS TEXT), ?8, 1,
			coalesce((SELECT position FROM records WHERE session = ?2 AND indexed AND seq = ?3 - 1), 0))`},
	dump.Deletions: {
		"INSERT INTO deletions (position, session, id) VALUES ((" + lastPosition + ") + 1, ?1, CAST(?2 AS TEXT))",
	},
	dump.Letters:      {"INSERT INTO letters (number, session, data) VALUES (?, ?, ?)"},
	dump.Blobs:        {"INSERT INTO blobs (hash, data) VALUES (CAST(? AS TEXT), ?)"},
	dump.SessionBlobs: {"INSERT INTO session_blobs (session, hash) VALUES (?, CAST(? AS TEXT))"},
	dump.Settings:     {"INSERT INTO settings (key, value) VALUES (CAST(? AS TEXT), ?)"},
}

// retireKeys keeps the key of a deleted session from being given out again.
const retireKeys = `DELETE FROM sqlite_sequence WHERE name = 'sessions';
	INSERT INTO sqlite_sequence VALUES ('sessions', max(
		(SELECT coalesce(max(key), 0) FROM sessions), (SELECT coalesce(max(session), 0) FROM deletions)))`

func snapshot(ctx context.Context, c *conn) dump.Snapshot {
	return func(table dump.Table) iter.Seq2[[]any, error] {
		return func(yield func([]any, error) bool) {
			err := c.each(exports[table], nil, func(scan scanner) error {
				row, err := table.Scan(scan)
				if err != nil {
					return err
				}
				if !yield(row, nil) {
					return errEnough
				}
				return fault.Context(ctx)
			})
			if err != nil {
				yield(nil, err)
			}
		}
	}
}

// Dump serves the package maintain, and is not for hosts to call.
func (s *Store) Dump(ctx context.Context, use func(dump.Snapshot) error) error {
	return s.read(ctx, func(c *conn) error {
		return c.transact(forReading, func() error { return use(snapshot(ctx, c)) })
	})
}

// Load serves the package maintain, and is not for hosts to call.
func (s *Store) Load(ctx context.Context, source dump.Snapshot, verify func(dump.Snapshot) error) error {
	return s.write(ctx, func(w *writer) error {
		own := snapshot(ctx, w.conn)
		if err := own.RequireEmpty(w.path); err != nil {
			return err
		}
		for _, table := range dump.Tables {
			if err := w.load(imports[table], source(table)); err != nil {
				return err
			}
		}
		if err := w.script(retireKeys); err != nil {
			return err
		}
		if _, err := w.get(lastPosition, nil, &w.next); err != nil {
			return err
		}
		return verify(own)
	})
}

func (w *writer) load(statements []string, rows iter.Seq2[[]any, error]) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		for _, statement := range statements {
			if err := w.exec(statement, row...); err != nil {
				return err
			}
		}
	}
	return nil
}
