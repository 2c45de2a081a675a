// Package postgres keeps sessions in PostgreSQL 14 or later, which any number of
// processes on any number of machines may share.
//
//	sessions, err := postgres.Open(ctx, "postgres://arena@db.example.com/arena", postgres.Options{})
//
// It relies on session locks, so a pooler in between must give each client a
// server connection of its own.
package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Options adjust a store. The zero value is ready to use.
type Options struct {
	// Schema holds the store's tables, and nothing else. Empty is "arena".
	Schema string
	// Silence is how long a process may go unheard before the database frees its
	// sessions for others. Zero is five seconds.
	Silence time.Duration
	// MustExist has Open fail with NotFound where it would create the store.
	MustExist bool
}

const (
	defaultSilence = 5 * time.Second
	minSilence     = 100 * time.Millisecond
	connectTimeout = 5 * time.Second
	maxSchemaBytes = 63 // PostgreSQL cuts a longer name short
	poolSize       = 8  // unless the URL has pool_max_conns
)

// Store is a [store.Store] in a PostgreSQL schema.
type Store struct {
	config  *pgxpool.Config
	options Options
	place   string // names the database in messages

	stamps atomic.Int64  // numbers the commits
	wrote  chan struct{} // other processes have yet to be woken

	watching atomic.Bool // whoever sets it has the next field
	seen     horizon

	mu      sync.Mutex
	current *identity // may have ended; nil after Close
	calls   sync.WaitGroup

	open    context.Context // ends at Close
	stop    context.CancelFunc
	keeping sync.WaitGroup
	close   func()
}

var _ interface {
	store.Store
	store.Prober
} = (*Store)(nil)

// Open connects to the database at url, and creates the store or brings its format
// up to date. It refuses a database that it cannot reach with the code Storage, and
// a schema that is no store, or that a newer version wrote, with Corrupt. A refusal
// changes nothing, and no error holds the password.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	options.Schema, options.Silence = cmp.Or(options.Schema, "arena"), cmp.Or(options.Silence, defaultSilence)
	config, err := configure(url, options)
	if err != nil {
		return nil, err
	}
	server := config.ConnConfig
	s := &Store{config: config, options: options, wrote: make(chan struct{}, 1)}
	s.place = net.JoinHostPort(server.Host, strconv.Itoa(int(server.Port))) + "/" + server.Database
	if s.current, err = s.join(ctx, s.prepare); err != nil {
		return nil, cmp.Or(fault.Context(ctx), s.coded(err))
	}
	s.stamps.Store(rand.Int64N(1 << 62)) // so that no other process's commit passes for a repeat of ours
	s.open, s.stop = context.WithCancel(context.Background())
	s.close = sync.OnceFunc(s.shutDown)
	first := s.current
	s.seen.owner = first.owner
	s.keeping.Go(func() { s.keep(first) })
	s.keeping.Go(s.tidy)
	return s, nil
}

func configure(url string, options Options) (*pgxpool.Config, error) {
	if len(options.Schema) > maxSchemaBytes || strings.ContainsRune(options.Schema, 0) {
		return nil, arenaerr.Configuration.Errorf("the schema %q must have at most %d bytes, and no NUL", options.Schema, maxSchemaBytes)
	}
	if options.Silence < minSilence {
		return nil, arenaerr.Configuration.Errorf("the store's Silence is %v: it must be at least %v", options.Silence, minSilence)
	}
	config, err := pgxpool.ParseConfig(url)
	// The driver's error quotes the URL, and a misplaced @ leaves some of the password in a name.
	if url == "" || err != nil || strings.Contains(config.ConnConfig.Host+config.ConnConfig.Database, "@") {
		return nil, arenaerr.Configuration.Errorf("the database's URL must be like postgres://user:password@host:5432/database, " +
			"with signs in the password percent-encoded, valid options, and certificate files that can be read")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = poolSize
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	maps.Copy(config.ConnConfig.RuntimeParams, map[string]string{
		"application_name":                    "arena",
		"search_path":                         pgx.Identifier{options.Schema}.Sanitize(),
		"default_transaction_isolation":       "read committed",
		"idle_in_transaction_session_timeout": milliseconds(options.Silence),
		"idle_session_timeout":                "0",
		"lock_timeout":                        milliseconds(lockPatience),
		// Plans are kept, and one made while a table was small must serve when it is large.
		"enable_seqscan": "off",
		"jit":            "off",
	})
	return config, nil
}

func milliseconds(d time.Duration) string { return fmt.Sprint(d.Milliseconds()) }

// prepare runs on the first connection, before anything else uses the store.
func (s *Store) prepare(ctx context.Context, conn *pgx.Conn) error {
	if err := s.migrate(ctx, conn); err != nil {
		return err
	}
	return conn.QueryRow(ctx, "SELECT pg_current_snapshot()::text, now()").Scan(&s.seen.snapshot, &s.seen.at)
}

// Probe implements [store.Prober].
func (s *Store) Probe(ctx context.Context) error {
	return s.read(ctx, briefly, func(c call) error {
		var format int
		var alive bool
		if err := c.row("SELECT version, alive($1) FROM format", c.owner).Scan(&format, &alive); err != nil {
			return err
		}
		if !alive {
			return errLockLost
		}
		return s.checkFormat(format)
	})
}

// Close implements [store.Store]. It waits for the calls in progress.
func (s *Store) Close() error {
	s.close()
	return nil
}

func (s *Store) shutDown() {
	s.mu.Lock()
	s.current = nil
	s.mu.Unlock()
	s.calls.Wait()
	s.stop()
	s.keeping.Wait()
}

// enter returns the present identity. Without an error, the caller owes s.calls a Done.
func (s *Store) enter(ctx context.Context) (*identity, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return nil, fault.Closed()
	}
	if err := cmp.Or(fault.Context(ctx), s.coded(context.Cause(s.current.ctx))); err != nil {
		return nil, err
	}
	s.calls.Add(1)
	return s.current, nil
}
