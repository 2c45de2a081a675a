// Package sqlite keeps sessions in one SQLite file, which the processes of one
// machine may share. The file must be on a local disk.
//
//	sessions, err := sqlite.Open(ctx, filepath.Join(home, "arena.db"), sqlite.Options{})
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	driver "modernc.org/sqlite"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Options adjust a store. The zero value is ready to use.
type Options struct {
	// SurvivePowerLoss makes every commit wait for the disk. Without it a commit
	// survives the death of the process, but the last ones may go with the machine.
	SurvivePowerLoss bool
	// LockTimeout is how long to wait while another process writes, before failing
	// with the code Storage. Zero is ten seconds.
	LockTimeout time.Duration
}

const defaultLockTimeout = 10 * time.Second

// Store is a [store.Store] in a SQLite file.
type Store struct {
	db      *sql.DB
	owners  *owners
	readers *readers

	writing chan struct{} // holds a token while writer is in use
	writer  *writer

	checkpoints checkpoints

	watching   atomic.Bool // whoever sets it has the next two fields
	unreported news
	lastLetter int64 // the number of the last one reported

	closed chan struct{}
	close  func() error
}

var _ store.Store = (*Store)(nil)

// Open opens the store at path, creating it and its folder if need be, and
// brings its format up to date. A file that is no store, or that a newer version
// wrote, is refused with the code Corrupt and left as it is.
func Open(ctx context.Context, path string, options Options) (_ *Store, err error) {
	if path == "" {
		return nil, arenaerr.Configuration.Errorf("the SQLite store needs the path of its file")
	}
	if options.LockTimeout < 0 {
		return nil, arenaerr.Configuration.Errorf("the store's LockTimeout is %v: it must not be negative", options.LockTimeout)
	}
	if options.LockTimeout == 0 {
		options.LockTimeout = defaultLockTimeout
	}
	if err := fault.Context(ctx); err != nil {
		return nil, err
	}
	resolved, err := createFile(path)
	if err != nil {
		return nil, unusable(path, err)
	}
	connector, err := driver.NewConnector(address(resolved, options.LockTimeout))
	if err != nil {
		return nil, unusable(path, err)
	}
	s := &Store{db: sql.OpenDB(connector), writing: make(chan struct{}, 1), closed: make(chan struct{})}
	s.readers = newReaders(s.db, resolved)
	s.close = sync.OnceValue(s.shutDown)
	if err := s.start(ctx, resolved, options); err != nil {
		_ = s.Close() // the first failure is the one to tell
		return nil, err
	}
	return s, nil
}

func (s *Store) start(ctx context.Context, path string, options Options) error {
	c, err := connect(s.db, path)
	if err != nil {
		return err
	}
	s.writer = &writer{conn: c, leases: map[string]*lease{}}
	if _, err := formatOf(c); err != nil { // before anything is put beside a stranger's file
		return err
	}
	if s.owners, err = joinOwners(ctx, path, options.LockTimeout, func() error { return migrate(c) }); err != nil {
		return err
	}
	if err := s.writer.start(s.owners.self, options); err != nil {
		return err
	}
	_, err = c.get("SELECT coalesce(max(number), 0) FROM letters", nil, &s.lastLetter)
	return err
}

// creating keeps other goroutines from opening a file that is being created:
// closing any descriptor of a file drops all the process's POSIX locks on it,
// SQLite's included.
var creating sync.Mutex

// createFile makes a private file, whose mode SQLite copies to those it adds.
// It returns the one name on which all processes agree.
func createFile(path string) (string, error) {
	creating.Lock()
	defer creating.Unlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func address(path string, lockTimeout time.Duration) string {
	const longest = 24 * time.Hour // SQLite counts milliseconds in 32 bits
	query := url.Values{
		"mode":    {"rw"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", min(lockTimeout, longest).Milliseconds())},
	}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // a drive letter follows a slash
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: query.Encode()}).String()
}

// Close implements [store.Store]. It waits for the calls in progress.
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	close(s.closed)
	s.writing <- struct{}{}
	s.checkpoints.group.Wait()
	err := s.readers.close()
	if s.writer != nil {
		err = errors.Join(err, s.writer.close())
	}
	err = errors.Join(err, s.db.Close())
	if s.owners != nil {
		err = errors.Join(err, s.owners.leave()) // last: nothing is written after it
	}
	if err != nil {
		return arenaerr.Storage.Errorf("closing the store: %w", err)
	}
	return nil
}

// enter puts a token in slots, unless the store closes or ctx ends first.
func (s *Store) enter(ctx context.Context, slots chan<- struct{}) error {
	for {
		select {
		case <-s.closed:
			return fault.Closed()
		default:
		}
		if err := fault.Context(ctx); err != nil {
			return err
		}
		select {
		case slots <- struct{}{}:
			return nil
		case <-s.closed:
		case <-ctx.Done():
		}
	}
}
