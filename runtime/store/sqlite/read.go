package sqlite

import (
	"context"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

const recordColumns = "seq, time, class, kind, turn, data"

// scanRecord scans recordColumns, and the columns after them into more.
func scanRecord(scan scanner, more ...any) (store.Record, error) {
	var record store.Record
	var millis, class int64
	err := scan(append([]any{&record.Seq, &millis, &class, &record.Kind, &record.Turn, &record.Data}, more...)...)
	record.Time, record.Class = fromMillis(millis), store.Class(class)
	return record, err
}

func fromMillis(millis int64) time.Time { return time.UnixMilli(millis).UTC() }

// Read implements [store.Log].
func (s *Store) Read(ctx context.Context, id string, span store.Span) ([]store.Record, error) {
	p := page{id: id, span: span, last: max(span.After, 0)}
	err := s.read(ctx, func(c *conn) error {
		return c.transact(forReading, func() error { return p.fill(c) })
	})
	if err != nil {
		return nil, err
	}
	return p.records, nil
}

// page gathers the records of one Read.
type page struct {
	id      string
	span    store.Span
	records []store.Record
	last    int64 // the number of the record before the next to gather
	size    int
	full    bool
}

func (p *page) fill(c *conn) error {
	var key int64
	var leased bool
	found, err := c.get("SELECT key, EXISTS (SELECT 1 FROM leases WHERE session = key) FROM sessions WHERE id = ?",
		[]any{p.id}, &key, &leased)
	switch {
	case err != nil:
		return err
	case !found:
		return fault.NoSession(p.id)
	case p.span.SkipFragments:
		return p.addAll(c, "SELECT "+recordColumns+` FROM records
			WHERE session = ? AND indexed AND seq > ? AND class <> 1 ORDER BY seq`, key, p.last)
	}
	if err := p.addAnchored(c, key); err != nil || p.full || !leased {
		return err
	}
	_, head, err := findHead(c, key, leased)
	if err != nil {
		return err
	}
	return p.addRun(c, head)
}

// addAnchored adds the records up to the session's last anchor.
func (p *page) addAnchored(c *conn, key int64) error {
	const query = "SELECT " + recordColumns + ", previous FROM records WHERE session = ? AND indexed AND seq > ? ORDER BY seq"
	return c.each(query, []any{key, p.last}, func(scan scanner) error {
		var previous int64
		anchor, err := scanRecord(scan, &previous)
		if err != nil {
			return err
		}
		if err := p.addRun(c, link{position: previous, seq: anchor.Seq - 1}); err != nil {
			return err
		}
		if p.full {
			return errEnough
		}
		return p.add(anchor)
	})
}

// chainBack is the table of the positions from ?1 back to that of the record
// after number ?2.
const chainBack = `WITH RECURSIVE chain (position) AS (
	SELECT ?1 UNION ALL
	SELECT previous FROM chain CROSS JOIN records USING (position) WHERE seq - 1 > ?2 AND previous < position) `

// addRun adds the records up to end, which only their chain leads to.
func (p *page) addRun(c *conn, end link) error {
	if end.seq <= p.last {
		return nil
	}
	err := p.addAll(c, chainBack+"SELECT "+recordColumns+" FROM records WHERE position IN chain ORDER BY position",
		end.position, p.last)
	if err == nil && !p.full && p.last != end.seq {
		return p.broken()
	}
	return err
}

func (p *page) addAll(c *conn, query string, args ...any) error {
	return c.each(query, args, func(scan scanner) error {
		record, err := scanRecord(scan)
		if err != nil {
			return err
		}
		return p.add(record)
	})
}

// add returns errEnough for the record that fills the page.
func (p *page) add(record store.Record) error {
	if !p.span.SkipFragments && record.Seq != p.last+1 {
		return p.broken()
	}
	p.records = append(p.records, record)
	p.last = record.Seq
	p.size += len(record.Data)
	if p.full = len(p.records) == p.span.Limit || p.span.MaxBytes > 0 && p.size >= p.span.MaxBytes; p.full {
		return errEnough
	}
	return nil
}

func (p *page) broken() error {
	return arenaerr.Corrupt.Errorf("the log of session %q is damaged after record %d: restore the store from a backup", p.id, p.last)
}

// Audit implements [store.Log].
func (s *Store) Audit(ctx context.Context, query store.AuditQuery) (records []store.AuditRecord, err error) {
	const columns = "SELECT " + recordColumns + `, position, coalesce(
		(SELECT id FROM sessions WHERE key = r.session),
		(SELECT id FROM deletions d WHERE d.session = r.session)) FROM records r `
	beyond, direction, args := "position > ?1", "", []any{query.After}
	if query.Before > 0 {
		beyond, direction, args = "position < ?1", " DESC", []any{query.Before}
	}
	statement := columns + "INDEXED BY records_for_audit WHERE class = 2 AND " + beyond + " ORDER BY position" + direction
	if query.Session != "" {
		// Of the sessions that have had one id, the later has the higher key.
		statement = columns + `INDEXED BY records_by_session
			WHERE session IN (SELECT key FROM sessions WHERE id = ?2 UNION ALL SELECT session FROM deletions WHERE id = ?2)
			AND indexed AND class = 2 AND ` + beyond + " ORDER BY session" + direction + ", seq" + direction
		args = append(args, query.Session)
	}
	err = s.read(ctx, func(c *conn) error {
		return c.each(statement, args, func(scan scanner) (err error) {
			var record store.AuditRecord
			if record.Record, err = scanRecord(scan, &record.Position, &record.Session); err != nil {
				return err
			}
			if records = append(records, record); len(records) == query.Limit {
				return errEnough
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}
