// Package observe carries records of what sessions do to a host's metrics, traces
// and logs. Observers only observe: one that is slow or fails loses records, and
// never holds up or harms a turn.
//
//	hub, err := observe.New(observe.Options{Routes: []observe.Route{{Adapter: observe.Log(logger)}}})
//	host, err := agent.NewHost(ctx, agent.Options{Observations: hub, ...})
//
// The packages below this one are adapters for Prometheus and OpenTelemetry.
package observe

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

const defaultMaxPending = 4096

// Adapter takes the records of a route, in order and one at a time. A hub gives it
// up to 512 in a call, which it must not keep.
type Adapter interface {
	Observe(ctx context.Context, records []Record) error
}

// AdapterFunc is an Adapter that takes one record at a time.
type AdapterFunc func(Record)

// Observe implements [Adapter].
func (f AdapterFunc) Observe(_ context.Context, records []Record) error {
	for _, record := range records {
		f(record)
	}
	return nil
}

// Route says which records an adapter gets.
type Route struct {
	Adapter  Adapter
	Domains  []Domain     // nil is all
	MinLevel slog.Leveler // nil is all
}

// Issue reports records that an adapter did not get, or failed on.
type Issue struct {
	Route   int // its place in Options.Routes
	Records int
	Err     error // has the code Limit if too many were pending
}

// Options configure a Hub.
type Options struct {
	Parent  *Hub // gets every record too
	Routes  []Route
	AgentID string // for records that have none
	// MaxPendingRecords may wait for each route. Further ones are dropped. Zero is 4,096.
	MaxPendingRecords int
	// OnIssue, if set, is called between two of the route's calls to its adapter.
	OnIssue func(Issue)
}

// Hub hands records to adapters. It is safe for concurrent use, and holds no
// goroutine while nothing is pending. A nil Hub drops everything.
type Hub struct {
	options Options
	queues  []*queue
	abandon context.CancelFunc

	mu     sync.RWMutex
	closed bool
}

// New returns a hub. Mistakes in the options have the code Configuration.
func New(options Options) (*Hub, error) {
	if options.MaxPendingRecords < 0 || slices.ContainsFunc(options.Routes, func(r Route) bool { return r.Adapter == nil }) {
		return nil, arenaerr.Configuration.Errorf("each of observe.Options.Routes needs an Adapter, and MaxPendingRecords must not be negative")
	}
	ctx, abandon := context.WithCancel(context.Background())
	h := &Hub{options: options, abandon: abandon}
	for place, route := range options.Routes {
		route.Domains = slices.Clone(route.Domains)
		h.queues = append(h.queues, &queue{
			Route: route, ctx: ctx, place: place, limit: cmp.Or(options.MaxPendingRecords, defaultMaxPending), onIssue: options.OnIssue,
		})
	}
	return h, nil
}

// Publish queues a record, and never waits for an adapter. A zero Time is now.
// After Close it does nothing.
func (h *Hub) Publish(record Record) {
	if h == nil {
		return
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	if h.closed {
		return
	}
	if record.Time.IsZero() {
		record.Time = time.Now()
	}
	record.Context.AgentID = cmp.Or(record.Context.AgentID, h.options.AgentID)
	for _, q := range h.queues {
		q.offer(record)
	}
	h.options.Parent.Publish(record)
}

// Flush returns once this hub's adapters have had what was published before.
func (h *Hub) Flush(ctx context.Context) error {
	if h == nil {
		return nil
	}
	for _, q := range h.queues {
		select {
		case <-q.caughtUp():
		case <-ctx.Done():
			return arenaerr.From(ctx.Err(), arenaerr.Timeout)
		}
	}
	return nil
}

// Close takes no more records, and flushes. If ctx ends first, so does the context
// that adapters are called with. The caller closes the adapters and the parent.
func (h *Hub) Close(ctx context.Context) error {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	defer h.abandon()
	return h.Flush(ctx)
}
