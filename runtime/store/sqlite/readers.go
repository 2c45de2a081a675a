package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// maxReaders bounds the connections that read, and so their memory.
const maxReaders = 4

// readers is a pool of connections that only read. They are opened on demand,
// and the one used last is used next, so a quiet process has one.
type readers struct {
	db    *sql.DB
	path  string
	slots chan struct{} // holds a token for each connection in use

	mu   sync.Mutex
	idle []*conn
}

func newReaders(db *sql.DB, path string) *readers {
	return &readers{db: db, path: path, slots: make(chan struct{}, maxReaders)}
}

// read lends do a connection. Statements that must agree need a transaction.
func (s *Store) read(ctx context.Context, do func(*conn) error) error {
	if err := s.enter(ctx, s.readers.slots); err != nil {
		return err
	}
	defer func() { <-s.readers.slots }()
	c, err := s.readers.take()
	if err != nil {
		return err
	}
	defer s.readers.put(c)
	return do(c)
}

func (r *readers) take() (*conn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.idle) - 1; last >= 0 {
		c := r.idle[last]
		r.idle = r.idle[:last]
		return c, nil
	}
	c, err := connect(r.db, r.path)
	if err != nil {
		return nil, err
	}
	// Every commit empties a reader's cache, so a large one would be no use.
	if err := c.script("PRAGMA query_only = ON; PRAGMA cache_size = -512; PRAGMA temp_store = MEMORY"); err != nil {
		_ = c.close() // the first failure is the one to tell
		return nil, err
	}
	return c, nil
}

func (r *readers) put(c *conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, c)
}

// close waits for the connections in use, and lends none again.
func (r *readers) close() (err error) {
	for range maxReaders {
		r.slots <- struct{}{}
	}
	for _, c := range r.idle {
		err = errors.Join(err, c.close())
	}
	return err
}
