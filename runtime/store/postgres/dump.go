package postgres

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/arena/arena/runtime/store/internal/dump"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// columns are those of each table of a dump, under the same name here.
var columns = map[dump.Table]string{
	dump.Sessions:     "key, id, username, title, hidden, created, updated, status, attributes, owner",
	dump.Records:      "position, session, " + recordColumns,
	dump.Deletions:    "session, id",
	dump.Letters:      "number, session, data",
	dump.Blobs:        "hash, data",
	dump.SessionBlobs: "session, hash",
	dump.Settings:     "key, value",
}

func export(table dump.Table) string {
	switch table {
	case dump.Faults:
		return `SELECT convert_to(format('session "%s": its log should end at record %s, and ends at %s', encode(id, 'escape'), head, last), 'UTF8')
			FROM sessions, LATERAL (SELECT coalesce(max(seq), 0) AS last FROM records WHERE session = key) log WHERE head <> last`
	case dump.Sessions:
		return "SELECT " + columns[table] + " <> 0 FROM sessions ORDER BY 1"
	case dump.SessionBlobs:
		return "SELECT " + columns[table] + " FROM session_blobs ORDER BY 1, 2"
	}
	return "SELECT " + columns[table] + " FROM " + table.Name + " ORDER BY 1"
}

// settle derives what a dump leaves out.
const settle = `
	UPDATE sessions SET head = (SELECT coalesce(max(seq), 0) FROM records WHERE session = key);
	SELECT setval(pg_get_serial_sequence('sessions', 'key'), greatest(1, (SELECT max(key) FROM sessions), (SELECT max(session) FROM deletions))),
		setval(pg_get_serial_sequence('records', 'position'), greatest(1, (SELECT max(position) FROM records))),
		setval(pg_get_serial_sequence('letters', 'number'), greatest(1, (SELECT max(number) FROM letters)))`

// nobody is an owner whose lock no process takes.
const nobody = 1

// atLeisure runs do in a transaction on a connection of its own, for as long as ctx lasts.
func (s *Store) atLeisure(ctx context.Context, begin string, do func(call) error) error {
	if _, err := s.enter(ctx); err != nil {
		return err
	}
	defer s.calls.Done()
	config := s.config.ConnConfig.Copy()
	config.RuntimeParams["idle_in_transaction_session_timeout"], config.RuntimeParams["statement_timeout"] = "0", "0"
	delete(config.RuntimeParams, "enable_seqscan")
	conn, err := pgx.ConnectConfig(ctx, config)
	if err == nil {
		defer hangUp(conn)
		c := call{ctx: ctx, conn: conn}
		if err = c.exec(begin); err == nil {
			err = do(c)
		}
	}
	if err != nil {
		return cmp.Or(fault.Context(ctx), s.coded(err))
	}
	return nil
}

func (s *Store) snapshot(c call) dump.Snapshot {
	return func(table dump.Table) iter.Seq2[[]any, error] {
		return func(yield func([]any, error) bool) {
			rows, _ := c.conn.Query(c.ctx, export(table)) // the rows have the error too
			defer rows.Close()
			for rows.Next() {
				if row, err := table.Scan(rows.Scan); !yield(row, s.coded(err)) || err != nil {
					return
				}
			}
			if err := rows.Err(); err != nil {
				yield(nil, s.coded(err))
			}
		}
	}
}

// Dump serves the package maintain, and is not for hosts to call.
func (s *Store) Dump(ctx context.Context, use func(dump.Snapshot) error) error {
	return s.atLeisure(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", func(c call) error { return use(s.snapshot(c)) })
}

// Load serves the package maintain, and is not for hosts to call.
func (s *Store) Load(ctx context.Context, source dump.Snapshot, verify func(dump.Snapshot) error) error {
	return s.atLeisure(ctx, "BEGIN", func(c call) error {
		// Asked before the lock too, which would hold up the nodes of a store in use.
		if err := s.snapshot(c).RequireEmpty(s.place); err != nil {
			return err
		}
		if err := c.exec("LOCK TABLE sessions, settings IN EXCLUSIVE MODE"); err != nil {
			return err
		}
		if err := s.snapshot(c).RequireEmpty(s.place); err != nil {
			return err
		}
		for _, table := range dump.Tables {
			if err := c.load(table, source(table)); err != nil {
				return err
			}
		}
		if err := c.exec(settle); err != nil {
			return err
		}
		if err := verify(s.snapshot(c)); err != nil {
			return err
		}
		return c.exec("COMMIT")
	})
}

func (c call) load(table dump.Table, rows iter.Seq2[[]any, error]) error {
	next, stop := iter.Pull2(rows)
	defer stop()
	var unreadable error
	_, err := c.conn.CopyFrom(c.ctx, pgx.Identifier{table.Name}, strings.Split(columns[table], ", "), pgx.CopyFromFunc(func() (row []any, _ error) {
		if row, unreadable, _ = next(); row != nil && table == dump.Sessions {
			leased := &row[len(row)-1]
			*leased = map[any]int64{false: 0, true: nobody}[*leased]
		}
		return row, unreadable
	}))
	return cmp.Or(unreadable, err)
}
