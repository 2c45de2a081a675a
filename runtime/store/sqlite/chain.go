package sqlite

import (
	"math/bits"
	"strings"
	"sync"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Each record points to its session's previous one. Those in the index by
// session are anchors: all that are no fragment, the last of a session without
// a lease, and the fragments needed to keep within these two bounds.
const (
	// maxRun bounds the records from one anchor to the next, and so the walk back
	// to any one of them.
	maxRun = 128
	// maxReach bounds how many positions a record lies after its anchor, and so the
	// search for the end of a log that has no anchor there. It is part of the format.
	maxReach = 4096
)

// link names a record. Its zero value comes before a session's first.
type link struct{ position, seq int64 }

// chain is the growing end of a session's log.
type chain struct {
	key     int64
	head    link
	anchor  link // the last
	updated int64
}

// findHead returns a session's last anchor and last record. They differ only under a lease.
func findHead(c *conn, key int64, leased bool) (anchor, head link, err error) {
	_, err = c.get("SELECT position, seq FROM records WHERE session = ? AND indexed ORDER BY seq DESC LIMIT 1",
		[]any{key}, &anchor.position, &anchor.seq)
	head = anchor
	if err == nil && leased {
		_, err = c.get(`SELECT position, seq FROM records WHERE position > ? AND position <= ? AND session = ?
			ORDER BY position DESC LIMIT 1`,
			[]any{anchor.position, anchor.position + maxReach, key}, &head.position, &head.seq)
	}
	return anchor, head, err
}

func (c *chain) continuedBy(id string, records []store.Record) error {
	for i, record := range records {
		if want := c.head.seq + int64(i) + 1; record.Seq != want {
			return fault.Hole(id, record.Seq, want)
		}
	}
	return nil
}

// extend adds records to a chain. With seal, the last becomes an anchor.
func (w *writer) extend(c *chain, records []store.Record, seal bool) error {
	for i, record := range records {
		w.next++
		previous, millis := c.head.position, record.Time.UnixMilli()
		c.head = link{position: w.next, seq: record.Seq}
		if record.Class != store.Fragment {
			c.updated = millis
		}
		indexed := record.Class != store.Fragment || seal && i == len(records)-1 ||
			c.head.seq-c.anchor.seq >= maxRun || c.head.position-c.anchor.position > maxReach
		if indexed {
			c.anchor = c.head
		}
		w.rows = append(w.rows, c.head.position, c.key, previous, indexed,
			record.Seq, millis, int64(record.Class), record.Kind, record.Turn, record.Data)
		if len(w.rows) == rowWidth<<maxInsertShift {
			if err := w.insertRows(); err != nil {
				return err
			}
		}
	}
	return nil
}

const (
	rowWidth       = 10
	maxInsertShift = 5 // one statement inserts up to 32 rows; more gains nothing
)

// inserts holds, at n, the statement that inserts 2ⁿ records. OR FAIL spares
// SQLite a journal for the statement: the whole transaction is rolled back anyway.
var inserts = sync.OnceValue(func() (statements [maxInsertShift + 1]string) {
	const row = "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
	for shift := range statements {
		statements[shift] = `INSERT OR FAIL INTO records
			(position, session, previous, indexed, seq, time, class, kind, turn, data)
			VALUES ` + row + strings.Repeat(", "+row, 1<<shift-1)
	}
	return statements
})

// insertRows inserts the records that extend has gathered.
func (w *writer) insertRows() error {
	for rest := w.rows; len(rest) > 0; {
		shift := bits.Len(uint(len(rest)/rowWidth)) - 1
		if err := w.exec(inserts()[shift], rest[:rowWidth<<shift]...); err != nil {
			return err
		}
		rest = rest[rowWidth<<shift:]
	}
	clear(w.rows)
	w.rows = w.rows[:0]
	return nil
}
