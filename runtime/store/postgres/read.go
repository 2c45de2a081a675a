package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

const recordColumns = "seq, time, class, kind, turn, data"

// scanRecord scans recordColumns, and the columns after them into more.
func scanRecord(row pgx.Row, more ...any) (record store.Record, err error) {
	var millis, class int64
	var kind, turn []byte
	err = row.Scan(append([]any{&record.Seq, &millis, &class, &kind, &turn, &record.Data}, more...)...)
	record.Time, record.Class, record.Kind, record.Turn = fromMillis(millis), store.Class(class), string(kind), string(turn)
	return record, err
}

// Read implements [store.Log].
func (s *Store) Read(ctx context.Context, id string, span store.Span) (records []store.Record, err error) {
	filter := ""
	if span.SkipFragments {
		filter = "AND class <> 1"
	}
	// The first row stands for the session, and has the number of its last record.
	statement := `WITH found AS (SELECT key, head FROM sessions WHERE id = $1)
		SELECT head, 0, 0, ''::bytea, ''::bytea, ''::bytea FROM found UNION ALL
		(SELECT ` + recordColumns + ` FROM (
			SELECT *, sum(length(data)) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) - length(data) AS before FROM records
			WHERE session = (SELECT key FROM found) AND seq > $2 ` + filter + ` ORDER BY seq LIMIT nullif($3::bigint, 0)) page
		WHERE $4::bigint = 0 OR before < $4 ORDER BY seq)`
	after := max(span.After, 0)
	err = s.read(ctx, briefly, func(c call) (err error) {
		scan := func(row pgx.CollectableRow) (store.Record, error) { return scanRecord(row) }
		records, err = collect(c, scan, statement, raw(id), after, max(span.Limit, 0), max(span.MaxBytes, 0))
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, fault.NoSession(id)
	}
	head, records := records[0].Seq, records[1:]
	if !span.SkipFragments && (checkRun(id, records, after+1) != nil || len(records) == 0 && after < head) {
		return nil, arenaerr.Corrupt.Errorf("the log of session %q is damaged after record %d: restore the store from a backup", id, after)
	}
	return records, nil
}

// Audit implements [store.Log].
func (s *Store) Audit(ctx context.Context, query store.AuditQuery) (records []store.AuditRecord, err error) {
	beyond, order, from := "position > $1", "position", query.After
	if query.Before > 0 {
		beyond, order, from = "position < $1", "position DESC", query.Before
	}
	statement := "SELECT " + recordColumns + `, position, coalesce(
		(SELECT id FROM sessions WHERE key = r.session), (SELECT id FROM deletions d WHERE d.session = r.session))
		FROM records r WHERE class = 2 AND ` + beyond
	args := []any{from, max(query.Limit, 0)}
	if query.Session != "" {
		statement += " AND session = ANY (ARRAY(SELECT key FROM sessions WHERE id = $3 UNION ALL SELECT session FROM deletions WHERE id = $3))"
		args = append(args, raw(query.Session))
	}
	scan := func(row pgx.CollectableRow) (record store.AuditRecord, err error) {
		var id []byte
		record.Record, err = scanRecord(row, &record.Position, &id)
		record.Session = string(id)
		return record, err
	}
	err = s.read(ctx, briefly, func(c call) (err error) {
		records, err = collect(c, scan, statement+" ORDER BY "+order+" LIMIT nullif($2::bigint, 0)", args...)
		return err
	})
	return records, err
}
