package sqlite

import (
	"context"
	"errors"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Watch looks often while other processes write, and less and less once they stop.
const (
	busyPoll = 20 * time.Millisecond
	idlePoll = 200 * time.Millisecond
)

// maxStretches bounds what is remembered while nobody watches.
const maxStretches = 256

// stretch is a range of positions that other processes have used.
type stretch struct{ after, last int64 }

// news is where Watch has yet to look. The writer notes the positions that it
// did not use itself, so that this process's own records are never searched.
type news struct {
	fresh     bool // another process has written, if only a letter
	stretches []stretch
}

func (n *news) add(next stretch) {
	n.fresh = true
	last := len(n.stretches) - 1
	switch {
	case next.after == next.last:
	case last >= 0 && (n.stretches[last].last == next.after || len(n.stretches) == maxStretches):
		n.stretches[last].last = next.last
	default:
		n.stretches = append(n.stretches, next)
	}
}

// Watch implements [store.Log].
func (s *Store) Watch(ctx context.Context, changed func(id string)) error {
	select {
	case <-s.closed:
		return fault.Closed()
	default:
	}
	if !s.watching.CompareAndSwap(false, true) {
		return fault.Watched()
	}
	defer s.watching.Store(false)

	pause := idlePoll
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
		case <-ctx.Done():
			return nil
		case <-s.closed:
			return nil
		}
		ids, err := s.poll(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, arenaerr.Closed) {
			return err
		}
		pause = min(2*pause, idlePoll)
		for id := range ids {
			changed(id)
			pause = busyPoll
		}
		timer.Reset(pause)
	}
}

// poll returns the sessions that others have changed since it last succeeded.
func (s *Store) poll(ctx context.Context) (ids map[string]struct{}, err error) {
	taken := &s.unreported
	err = s.withWriter(ctx, func(w *writer) error {
		if err := w.catchUp(); err != nil || !w.news.fresh {
			return err
		}
		taken.fresh = true
		for _, next := range w.news.stretches {
			taken.add(next)
		}
		w.news = news{}
		return nil
	})
	if err != nil || !taken.fresh {
		return nil, err
	}

	ids = map[string]struct{}{}
	lastLetter := s.lastLetter
	err = s.read(ctx, func(c *conn) error {
		for _, next := range taken.stretches {
			found, err := column[string](c, `
				SELECT id FROM sessions WHERE key IN (SELECT session FROM records WHERE position > ?1 AND position <= ?2)
				UNION ALL SELECT id FROM deletions WHERE position > ?1 AND position <= ?2`, next.after, next.last)
			if err != nil {
				return err
			}
			for _, id := range found {
				ids[id] = struct{}{}
			}
		}
		const letters = "SELECT number, id FROM letters CROSS JOIN sessions ON key = session WHERE number > ? ORDER BY number"
		return c.each(letters, []any{lastLetter}, func(scan scanner) error {
			var id string
			err := scan(&lastLetter, &id)
			ids[id] = struct{}{}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	s.unreported, s.lastLetter = news{}, lastLetter
	return ids, nil
}
