package store

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store/internal/fault"
)

// Memory is a Store that keeps nothing beyond the life of the program, and
// holds all that it is given until that is deleted.
type Memory struct {
	data *memoryData
	wake chan struct{} // tells Watch of news or of Close

	// Guarded by data.mu.
	closed   bool
	watching bool
	news     map[string]struct{} // sessions that others changed, not yet reported
}

var _ Store = (*Memory)(nil)

// memoryData is what joined stores share.
type memoryData struct {
	mu       sync.Mutex
	open     map[*Memory]struct{}
	sessions map[string]*memorySession
	audit    []AuditRecord // a record's Position is its index plus one
	blobs    map[string]*memoryBlob
	settings map[string][]byte
	epoch    int64 // one count for all sessions, so that a reused id revives no lease
}

type memorySession struct {
	Session
	records []Record
	owner   *Memory // nil without a lease; closed for an orphan
	epoch   int64
	letters [][]byte
	blobs   map[string]struct{}
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	data := &memoryData{
		open:     map[*Memory]struct{}{},
		sessions: map[string]*memorySession{},
		blobs:    map[string]*memoryBlob{},
		settings: map[string][]byte{},
	}
	return data.join()
}

// Join opens the same data as another process would. It works after Close too,
// which is how a test restarts.
func (m *Memory) Join() *Memory { return m.data.join() }

func (d *memoryData) join() *Memory {
	m := &Memory{data: d, wake: make(chan struct{}, 1), news: map[string]struct{}{}}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open[m] = struct{}{}
	return m
}

// Close implements [Store].
func (m *Memory) Close() error {
	m.data.mu.Lock()
	defer m.data.mu.Unlock()
	m.closed = true
	delete(m.data.open, m)
	wait.Wake(m.wake)
	return nil
}

// Watch implements [Log].
func (m *Memory) Watch(ctx context.Context, changed func(id string)) error {
	err := m.locked(context.WithoutCancel(ctx), func() error {
		if m.watching {
			return fault.Watched()
		}
		m.watching = true
		return nil
	})
	if err != nil {
		return err
	}
	defer func() {
		m.data.mu.Lock()
		defer m.data.mu.Unlock()
		m.watching = false
	}()
	for {
		news, open := m.takeNews()
		for id := range news {
			changed(id)
		}
		if !open {
			return nil
		}
		select {
		case <-m.wake:
		case <-ctx.Done():
			return nil
		}
	}
}

func (m *Memory) takeNews() (news map[string]struct{}, open bool) {
	m.data.mu.Lock()
	defer m.data.mu.Unlock()
	news = maps.Clone(m.news)
	clear(m.news)
	return news, !m.closed
}

// announceLocked tells the other processes that a session has changed.
func (m *Memory) announceLocked(id string) {
	for other := range m.data.open {
		if other != m {
			other.news[id] = struct{}{}
			wait.Wake(other.wake)
		}
	}
}

// locked runs do with the data to itself, if the store is open.
func (m *Memory) locked(ctx context.Context, do func() error) error {
	m.data.mu.Lock()
	defer m.data.mu.Unlock()
	if m.closed {
		return fault.Closed()
	}
	if err := fault.Context(ctx); err != nil {
		return err
	}
	return do()
}

// withSession is locked for a session that must exist.
func (m *Memory) withSession(ctx context.Context, id string, do func(*memorySession) error) error {
	return m.locked(ctx, func() error {
		session, ok := m.data.sessions[id]
		if !ok {
			return fault.NoSession(id)
		}
		return do(session)
	})
}

// leasedLocked returns the session of a lease that this process still holds.
func (m *Memory) leasedLocked(lease Lease) (*memorySession, error) {
	session, ok := m.data.sessions[lease.Session]
	if !ok || session.owner != m || session.epoch != lease.Epoch {
		return nil, fault.LeaseEnded(lease.Session)
	}
	return session, nil
}

func toMillisecond(t time.Time) time.Time { return time.UnixMilli(t.UnixMilli()).UTC() }
