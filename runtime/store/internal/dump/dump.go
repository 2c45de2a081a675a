// Package dump is the form in which a whole store passes from one kind of
// database to another: a few tables, read a row at a time.
package dump

import (
	"cmp"
	"context"
	"iter"

	arenaerr "github.com/arena/arena/errors"
)

// Table says what a table's rows hold, in the order of the first columns. Types
// has a letter for each column: i for int64, b for []byte, f for a flag, a bool.
type Table struct{ Name, Types string }

// The tables. Others name a session by its key.
var (
	Sessions     = Table{"sessions", "ibbbfiibbf"} // key, id, user, title, hidden, created, updated, status, attributes, leased
	Records      = Table{"records", "iiiiibbb"}    // position, session, seq, time, class, kind, turn, data
	Deletions    = Table{"deletions", "ib"}        // session, id
	Letters      = Table{"letters", "iib"}         // number, session, data
	Blobs        = Table{"blobs", "bb"}            // hash, data
	SessionBlobs = Table{"session_blobs", "ib"}    // session, hash
	Settings     = Table{"settings", "bb"}         // key, value

	// Tables is all of them, in the order in which they are loaded.
	Tables = []Table{Sessions, Records, Deletions, Letters, Blobs, SessionBlobs, Settings}

	// Faults is what a database finds wrong with itself, in words. It is not copied.
	Faults = Table{"faults", "b"}
)

// Snapshot reads the tables of one moment, one table at a time.
type Snapshot func(Table) iter.Seq2[[]any, error]

// RequireEmpty returns a Conflict, which names the place, if any table has a row.
func (s Snapshot) RequireEmpty(place string) error {
	for _, table := range Tables {
		for _, err := range s(table) {
			return cmp.Or[error](err, arenaerr.Conflict.Errorf("the store in %s is not empty (it has %s): copy into a new one", place, table.Name))
		}
	}
	return nil
}

// Store is a store that can be read and written whole.
type Store interface {
	// Dump lends use a snapshot, while others go on writing.
	Dump(ctx context.Context, use func(Snapshot) error) error
	// Load fills an empty store, all or nothing. Verify sees the result before it
	// is committed. Leased sessions become orphans.
	Load(ctx context.Context, source Snapshot, verify func(Snapshot) error) error
}

// Scan returns a row, given the Scan method of a driver's rows. No slice in it is nil.
func (t Table) Scan(scan func(into ...any) error) ([]any, error) {
	row := make([]any, len(t.Types))
	for i, letter := range t.Types {
		switch letter {
		case 'i':
			row[i] = new(int64)
		case 'f':
			row[i] = new(bool)
		default:
			row[i] = new([]byte)
		}
	}
	err := scan(row...)
	for i, pointer := range row {
		switch value := pointer.(type) {
		case *int64:
			row[i] = *value
		case *bool:
			row[i] = *value
		case *[]byte:
			if row[i] = *value; *value == nil {
				row[i] = []byte{}
			}
		}
	}
	return row, err
}
