package sqlite

import (
	"context"
	"maps"
)

// writer is the one connection that writes, with what it remembers so as not
// to ask the database at each commit. That memory is checked only after another
// process has written, and changes only when a transaction has committed.
type writer struct {
	*conn
	owner    string
	version  int64             // PRAGMA data_version at the last check
	position int64             // the highest in use
	epoch    int64             // the highest given out here, so that a reused id revives no lease
	leases   map[string]*lease // by session id
	news     news

	// What the open transaction has done.
	next   int64            // becomes position
	staged map[string]lease // by session id
	rows   []any            // the values of records that are yet to be inserted
}

const lastPosition = `SELECT max(
	coalesce((SELECT max(position) FROM records), 0),
	coalesce((SELECT max(position) FROM deletions), 0))`

func (w *writer) start(owner string, options Options) error {
	w.owner, w.staged = owner, map[string]lease{}
	durability := "PRAGMA synchronous = NORMAL"
	if options.SurvivePowerLoss {
		durability = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
	}
	err := w.script(durability + `;
		PRAGMA checkpoint_fullfsync = ON;
		PRAGMA secure_delete = ON;
		PRAGMA temp_store = MEMORY;
		PRAGMA cache_size = -1024;
		PRAGMA wal_autocheckpoint = 8000;
		PRAGMA journal_size_limit = 16777216`)
	if err != nil {
		return err
	}
	if _, err := w.get("PRAGMA data_version", nil, &w.version); err != nil {
		return err
	}
	_, err = w.get(lastPosition, nil, &w.position)
	return err
}

// withWriter gives do the writer to itself.
func (s *Store) withWriter(ctx context.Context, do func(*writer) error) error {
	if err := s.enter(ctx, s.writing); err != nil {
		return err
	}
	defer func() { <-s.writing }()
	return do(s.writer)
}

// write runs do in a transaction.
func (s *Store) write(ctx context.Context, do func(*writer) error) error {
	return s.withWriter(ctx, func(w *writer) error {
		defer w.forget()
		err := w.transact(forWriting, func() error {
			if err := w.catchUp(); err != nil {
				return err
			}
			w.next = w.position
			if err := do(w); err != nil {
				return err
			}
			return w.insertRows()
		})
		if err == nil {
			w.remember()
			s.checkpointIfDue()
		}
		return err
	})
}

func (w *writer) remember() {
	w.position = w.next
	for id, staged := range w.staged {
		switch held := w.leases[id]; {
		case staged.ended:
			delete(w.leases, id)
		case held != nil:
			*held = staged
		default:
			w.leases[id] = new(staged)
		}
	}
}

func (w *writer) forget() {
	clear(w.staged)
	clear(w.rows)
	w.rows = w.rows[:0]
}

// catchUp learns what other processes have done, if any has written.
func (w *writer) catchUp() error {
	var version, position int64
	if _, err := w.get("PRAGMA data_version", nil, &version); err != nil || version == w.version {
		return err
	}
	var format int
	if _, err := w.get("PRAGMA user_version", nil, &format); err != nil {
		return err
	}
	if err := checkFormat(w.path, format); err != nil {
		return err
	}
	if _, err := w.get(lastPosition, nil, &position); err != nil {
		return err
	}
	if err := w.dropLostLeases(); err != nil {
		return err
	}
	w.news.add(stretch{after: w.position, last: position})
	w.version, w.position = version, position
	return nil
}

// dropLostLeases is the fence: a lease that another process has taken over is
// forgotten before anything is written under it.
func (w *writer) dropLostLeases() error {
	if len(w.leases) == 0 {
		return nil
	}
	epochs := make(map[int64]int64, len(w.leases))
	err := w.each("SELECT session, epoch FROM leases WHERE owner = ?", []any{w.owner}, func(scan scanner) error {
		var key, epoch int64
		err := scan(&key, &epoch)
		epochs[key] = epoch
		return err
	})
	if err != nil {
		return err
	}
	maps.DeleteFunc(w.leases, func(_ string, held *lease) bool { return epochs[held.key] != held.epoch })
	return nil
}
