// Package maintain backs up, checks and copies the SQLite and PostgreSQL stores.
// Each function reads one moment of a store, while other processes go on using it.
package maintain

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"iter"
	"os"
	"path/filepath"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/dump"
	"github.com/arena/arena/runtime/store/sqlite"
)

// Totals says how much a store holds.
type Totals struct {
	Sessions int64 `json:"sessions"`
	Records  int64 `json:"records"`
	Blobs    int64 `json:"blobs"`
	Settings int64 `json:"settings"`
}

func whole(s store.Store) (dump.Store, error) {
	if able, ok := s.(dump.Store); ok {
		return able, nil
	}
	return nil, arenaerr.Validation.Errorf("a %T cannot be read whole: pass a SQLite or PostgreSQL store", s)
}

// Copy puts all that one store holds into another, a row at a time, and reads it
// back before it commits. A target that is not empty is a Conflict, and a failure
// leaves it as it was. Sessions that had an owner arrive as orphans.
func Copy(ctx context.Context, from, to store.Store) (Totals, error) {
	source, err := whole(from)
	if err != nil {
		return Totals{}, err
	}
	target, err := whole(to)
	if err != nil {
		return Totals{}, err
	}
	sent := ledger{}
	err = source.Dump(ctx, func(original dump.Snapshot) error {
		return target.Load(ctx, sent.tally(original), sent.verify)
	})
	return sent.totals(), err
}

// Backup writes a SQLite store at path, which must not exist. The file appears
// only once it is complete and on the disk.
func Backup(ctx context.Context, from store.Store, path string) (Totals, error) {
	if _, err := os.Lstat(path); err == nil {
		return Totals{}, arenaerr.Conflict.Errorf("%s exists already: choose another name", path)
	}
	unwritable := func(err error) error {
		return arenaerr.Storage.Errorf("cannot write %s: check its folder and disk: %w", path, err)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".arena-backup-")
	if err != nil {
		return Totals{}, unwritable(err)
	}
	defer os.RemoveAll(scratch)
	draft := filepath.Join(scratch, "arena.db")
	to, err := sqlite.Open(ctx, draft, sqlite.Options{SurvivePowerLoss: true})
	if err != nil {
		return Totals{}, err
	}
	totals, err := Copy(ctx, from, to)
	if err := errors.Join(err, to.Close()); err != nil {
		return Totals{}, err
	}
	// Closing folds the write-ahead log into the file, and is silent if it cannot.
	if _, err := os.Stat(draft + "-wal"); err == nil {
		return Totals{}, unwritable(errors.New("there is no room to finish it"))
	}
	if err := os.Rename(draft, path); err != nil {
		return Totals{}, unwritable(err)
	}
	return totals, nil
}

// ledger sums up the rows that have been read of each table.
type ledger map[dump.Table]account

type account struct {
	rows   int64
	digest [sha256.Size]byte
}

func (l ledger) totals() Totals {
	return Totals{l[dump.Sessions].rows, l[dump.Records].rows, l[dump.Blobs].rows, l[dump.Settings].rows}
}

// tally returns a snapshot that enters in l each table that is read to its end.
func (l ledger) tally(snapshot dump.Snapshot) dump.Snapshot {
	return func(table dump.Table) iter.Seq2[[]any, error] {
		return func(yield func([]any, error) bool) {
			rows, digest := int64(0), sha256.New()
			for row, err := range snapshot(table) {
				rows++
				absorb(digest, row)
				if !yield(row, err) {
					return
				}
			}
			l[table] = account{rows, [sha256.Size]byte(digest.Sum(nil))}
		}
	}
}

// absorb cannot fail, since a hash takes every write.
func absorb(digest hash.Hash, row []any) {
	for _, value := range row {
		if data, ok := value.([]byte); ok {
			_, _ = fmt.Fprint(digest, len(data), ":")
			_, _ = digest.Write(data)
		} else {
			_ = binary.Write(digest, binary.BigEndian, value)
		}
	}
}

// verify returns an error unless a snapshot holds just what l has seen.
func (l ledger) verify(copied dump.Snapshot) error {
	found := ledger{}
	for _, table := range dump.Tables {
		for _, err := range found.tally(copied)(table) {
			if err != nil {
				return err
			}
		}
		if found[table] != l[table] {
			return arenaerr.Corrupt.Errorf("the copy of the %s differs from the original, and was not kept: check both stores", table.Name)
		}
	}
	return nil
}
