package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store/internal/fault"
)

const (
	// unwokenPoll is the longest that a lost notification delays a report.
	unwokenPoll = 500 * time.Millisecond
	// changesKept is how long rows stay in the table of changes.
	changesKept = 10 * time.Minute
	// listenerCheck is how long a listener may be quiet before it is tested.
	listenerCheck = 10 * time.Second
)

// noteChange has other processes' Watch report the session $2, which $1 has changed.
const noteChange = "INSERT INTO changes (writer, ids) VALUES ($1, ARRAY[$2::bytea])"

// horizon is how far Watch has looked. A snapshot, unlike a counter, knows which
// transactions had yet to commit.
type horizon struct {
	snapshot string
	at       time.Time // by the database's clock
	owner    int64     // the identity that looked
}

// Watch implements [store.Log]. It waits out an outage, and then reports what it missed.
func (s *Store) Watch(ctx context.Context, changed func(id string)) error {
	if s.open.Err() != nil {
		return fault.Closed()
	}
	if !s.watching.CompareAndSwap(false, true) {
		return fault.Watched()
	}
	defer s.watching.Store(false)
	var listening sync.WaitGroup
	defer listening.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(s.open, stop)()

	woken := make(chan struct{}, 1)
	listening.Go(func() {
		for ok := true; ok; ok = wait.For(ctx, unwokenPoll) {
			s.listen(ctx, woken)
		}
	})
	for ok := true; ok; ok = wait.For(ctx, wakeSpacing) {
		ids, err := s.poll(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, arenaerr.Storage) && !errors.Is(err, arenaerr.Closed) {
			return err
		}
		for _, id := range ids {
			changed(string(id))
		}
		select {
		case <-woken:
		case <-time.After(unwokenPoll):
		case <-ctx.Done():
		}
	}
	return nil
}

// listen signals other processes' notifications until its connection fails. That
// is not the lock's: a server that is stuck writing to a frozen process never times out.
func (s *Store) listen(ctx context.Context, woken chan<- struct{}) {
	me, err := s.enter(ctx)
	if err != nil {
		return
	}
	s.calls.Done() // Close does not wait for a listener: it ends it
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(me.ctx, stop)()
	conn, err := pgx.ConnectConfig(ctx, me.pool.Config().ConnConfig)
	if err != nil {
		return
	}
	defer hangUp(conn)
	within := func(do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, listenerCheck)
		defer cancel()
		return do(ctx)
	}
	subscribe := func(ctx context.Context) error {
		defer wait.Wake(woken) // for what came before
		return call{ctx: ctx, conn: conn}.exec("LISTEN " + pgx.Identifier{s.options.Schema}.Sanitize())
	}
	own := fmt.Sprint(me.owner)
	receive := func(ctx context.Context) error {
		note, err := conn.WaitForNotification(ctx)
		if err == nil && note.Payload != own {
			wait.Wake(woken)
		}
		return err
	}
	for within(subscribe) == nil {
		for within(receive) == nil {
			continue
		}
	}
}

const (
	recentChanges = `SELECT DISTINCT unnest(ids) FROM changes WHERE writer <> $2
		AND (changed >= pg_snapshot_xmax($1::text::pg_snapshot) OR changed = ANY (ARRAY(SELECT pg_snapshot_xip($1::text::pg_snapshot))))`
	// changesSinceOutage also goes by the clock. A database that has crashed may give out
	// again the numbers of transactions that the snapshot knows as ended.
	changesSinceOutage = recentChanges + `
		UNION SELECT unnest(ids) FROM changes WHERE writer <> $2 AND made >= $3`
	// olderChanges reads whole tables, for a Watch that the table of changes has left behind.
	olderChanges = changesSinceOutage + `
		UNION SELECT id FROM sessions WHERE NOT pg_visible_in_snapshot(changed, $1::text::pg_snapshot) OR key IN (SELECT session FROM letters)
		UNION SELECT id FROM deletions WHERE NOT pg_visible_in_snapshot(changed, $1::text::pg_snapshot)`
)

// poll returns the sessions that others have changed since it last succeeded.
func (s *Store) poll(ctx context.Context) (ids [][]byte, err error) {
	var next horizon
	err = s.read(ctx, briefly, func(c call) (err error) {
		look := func(changes string, more ...any) error {
			args := append([]any{s.seen.snapshot, c.owner}, more...)
			return c.row("SELECT pg_current_snapshot()::text, now(), ARRAY("+changes+")", args...).Scan(&next.snapshot, &next.at, &ids)
		}
		if next.owner = c.owner; next.owner == s.seen.owner {
			err = look(recentChanges)
		} else {
			err = look(changesSinceOutage, s.seen.at)
		}
		if err != nil || next.at.Sub(s.seen.at) < changesKept/2 {
			return err
		}
		return look(olderChanges, s.seen.at)
	})
	if err != nil {
		return nil, err
	}
	s.seen = next
	return ids, nil
}
