package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/arena/arena/runtime/internal/wait"
)

const (
	beatsPerSilence = 5
	rejoinInterval  = 250 * time.Millisecond
	// wakeSpacing bounds how often a process wakes the others, and looks when woken.
	wakeSpacing  = 5 * time.Millisecond
	tidyInterval = time.Minute
)

var errLockLost = errors.New("this process lost its lock, and is taking a new one")

// identity is this process as others know it, for as long as one connection holds
// one advisory lock. Its leases end with it, and its number is never used again.
type identity struct {
	owner int64
	lock  *pgx.Conn // only keep uses it
	pool  *pgxpool.Pool

	ctx context.Context // of every call, so that none outlasts the lock
	end context.CancelCauseFunc
}

// join takes a new identity, once the store has passed inspection.
func (s *Store) join(ctx context.Context, inspect func(context.Context, *pgx.Conn) error) (_ *identity, err error) {
	me := &identity{owner: 1<<62 | rand.Int64()}
	config := s.config.ConnConfig.Copy()
	config.RuntimeParams["idle_session_timeout"] = milliseconds(s.options.Silence)
	if me.lock, err = pgx.ConnectConfig(ctx, config); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			hangUp(me.lock)
		}
	}()
	if err := inspect(ctx, me.lock); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, briefly)
	defer cancel()
	if _, err := me.lock.Exec(ctx, "SELECT pg_advisory_lock($1)", me.owner); err != nil {
		return nil, err
	}
	pooled := s.config.Copy()
	pooled.ConnConfig.RuntimeParams["application_name"] = fmt.Sprint("arena ", me.owner) // see evict
	me.ctx, me.end = context.WithCancelCause(context.Background())
	me.pool, err = pgxpool.NewWithConfig(me.ctx, pooled)
	return me, err
}

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // the socket is closed whatever the answer
}

// keep holds an identity, and a new one whenever that is lost, until Close.
func (s *Store) keep(me *identity) {
	for ; me != nil; me = s.rejoin() {
		me.end(s.beat(me))
		if s.open.Err() != nil {
			// Asked for, so that the sessions are orphans by the time Close returns.
			_ = s.tell(me, "SELECT pg_advisory_unlock_all(), pg_notify($1, '')", s.options.Schema)
		}
		hangUp(me.lock)
		s.keeping.Go(me.pool.Close) // a stalled connection takes a while
	}
}

// beat keeps the lock's connection from falling idle, and returns why it stopped.
// It also wakes the other processes. Within a commit, a notification would hold
// a lock on the whole server while the disk is written.
func (s *Store) beat(me *identity) error {
	tick := time.NewTicker(s.options.Silence / beatsPerSilence)
	defer tick.Stop()
	for {
		var err error
		select {
		case <-s.open.Done():
			return s.open.Err()
		case <-me.ctx.Done():
			return errLockLost
		case <-tick.C:
			err = s.tell(me, "SELECT")
		case <-s.wrote:
			err = s.tell(me, "SELECT pg_notify($1, $2)", s.options.Schema, fmt.Sprint(me.owner))
			wait.For(s.open, wakeSpacing)
		}
		if err != nil && !refusal(err) {
			return fmt.Errorf("%w: %w", errLockLost, err)
		}
	}
}

// tell gives up before the database would, so this process knows first.
func (s *Store) tell(me *identity, statement string, args ...any) error {
	ctx, cancel := context.WithTimeout(context.Background(), s.options.Silence-s.options.Silence/beatsPerSilence)
	defer cancel()
	_, err := me.lock.Exec(ctx, statement, args...)
	return err
}

// rejoin tries until it has a new identity. It returns nil once the store is closed.
func (s *Store) rejoin() *identity {
	for ; s.open.Err() == nil; wait.For(s.open, rejoinInterval) {
		// Every write checks the format, so there is nothing to inspect.
		me, err := s.join(s.open, func(context.Context, *pgx.Conn) error { return nil })
		if err != nil {
			continue // calls report the outage meanwhile
		}
		s.mu.Lock()
		if s.current != nil {
			s.current = me
		}
		s.mu.Unlock()
		return me
	}
	return nil
}

// evict ends the connections of dead identities. The server's timeouts miss one
// that froze in the middle of a message, perhaps with rows locked.
const evict = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
	WHERE datname = current_database() AND usename = current_user
	AND NOT alive(substring(application_name FROM '^arena (\d{19})$')::bigint)`

// tidy clears away what no process needs any more.
func (s *Store) tidy() {
	for wait.For(s.open, tidyInterval) {
		_ = s.read(s.open, briefly, func(c call) error { // the next round makes up for a failure
			return errors.Join(c.exec(evict), c.exec("DELETE FROM changes WHERE made < now() - $1::interval", changesKept))
		})
	}
}
