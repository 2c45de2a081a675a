package agent

import (
	"container/list"
	"sync"
)

// idleOverhead is about what an empty session costs, so that those count too.
const idleOverhead = 4 << 10

// cache has the one live of each session in use, and keeps recently used ones
// until their sizes add up to the limit.
type cache struct {
	limit int

	mu       sync.Mutex
	sessions map[string]*live
	idle     list.List // of *live, the least recently used first
	size     int       // of those in idle
}

// residence is the cache's part of a live, guarded by the cache's lock.
type residence struct {
	users int
	place *list.Element // in idle, while it has no users
	size  int
}

// get returns a session's live, which stays its only one until put.
func (c *cache) get(h *Host, id string) *live {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.sessions[id]
	if l == nil {
		l = &live{host: h, id: id}
		c.sessions[id] = l
	}
	if l.place != nil {
		c.unlistLocked(l)
	}
	l.users++
	return l
}

func (c *cache) put(l *live) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.users--; l.users > 0 {
		return
	}
	// With no users, nobody else can be touching the state.
	if l.state == nil || l.state.seq == 0 {
		delete(c.sessions, l.id)
		return
	}
	l.size = idleOverhead + l.state.footprint()
	l.place, c.size = c.idle.PushBack(l), c.size+l.size
	for c.size > c.limit {
		oldest := c.idle.Front().Value.(*live)
		c.unlistLocked(oldest)
		delete(c.sessions, oldest.id)
	}
}

func (c *cache) unlistLocked(l *live) {
	c.idle.Remove(l.place)
	l.place, c.size = nil, c.size-l.size
}

func (c *cache) inUse(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessions[id] != nil && c.sessions[id].users > 0
}

func (c *cache) len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.sessions)
}

func (c *cache) anyInUse() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.sessions) > c.idle.Len()
}
