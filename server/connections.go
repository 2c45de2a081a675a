package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/httpjson"
)

const (
	defaultMaxConnections = 20_000

	// A connection past the limit is kept only to be told so. Without these two, those
	// would pile up in their turn.
	maxSurplus      = 256
	surplusLifetime = 2 * time.Second
)

type surplusKey struct{}

// connections hold one listener to its limit.
type connections struct {
	limit   int
	logger  *slog.Logger
	warning rate.Sometimes

	mu       sync.Mutex
	admitted int
	surplus  map[net.Conn]*time.Timer // which closes it
}

func newConnections(limit int, logger *slog.Logger) *connections {
	return &connections{limit: limit, logger: logger, warning: rate.Sometimes{Interval: time.Minute}, surplus: map[net.Conn]*time.Timer{}}
}

// opened counts a connection, and marks the context of one that is past the limit.
func (c *connections) opened(ctx context.Context, conn net.Conn) context.Context {
	if c.admit(conn) {
		return ctx
	}
	c.warning.Do(func() {
		c.logger.Warn("refusing connections past the limit (ARENA_MAX_CONNECTIONS)", "address", conn.LocalAddr(), "limit", c.limit)
	})
	return context.WithValue(ctx, surplusKey{}, true)
}

func (c *connections) admit(conn net.Conn) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.admitted < c.limit {
		c.admitted++
		return true
	}
	lifetime := surplusLifetime
	if len(c.surplus) >= maxSurplus {
		lifetime = 0
	}
	c.surplus[conn] = time.AfterFunc(lifetime, func() { _ = conn.Close() }) // it may be closed already
	return false
}

func (c *connections) closed(conn net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if closing, refused := c.surplus[conn]; refused {
		closing.Stop()
		delete(c.surplus, conn)
	} else {
		c.admitted--
	}
}

// refusingSurplus passes on the requests of admitted connections.
func (c *connections) refusingSurplus(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Context().Value(surplusKey{}) == nil {
			next.ServeHTTP(w, r)
			return
		}
		if r.Header.Get("Expect") == "" {
			httpjson.Drain(r)
		}
		w.Header().Set("Connection", "close")
		w.Header().Set("Retry-After", "1")
		refusal := arenaerr.Limit.Errorf("the server is at its limit of %d open connections: try again, or raise ARENA_MAX_CONNECTIONS", c.limit)
		_ = httpjson.FailWith(w, http.StatusServiceUnavailable, refusal) // nobody is left to tell
	})
}
