package events

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"

	eventbus "github.com/asaskevich/EventBus"
)

// keptQueue is the largest queue whose memory is reused after a burst.
const keptQueue = 256

// Bus carries events to subscribers. It is safe for concurrent use.
type Bus struct {
	logger *slog.Logger

	// The router holds its lock while a handler runs, and cannot tell closures
	// apart. So only the delivering goroutine touches it, and all it holds is one
	// dispatcher for each name, which is never removed.
	router eventbus.Bus
	routed map[string]bool

	mu          sync.Mutex
	subscribers map[string][]*subscriber // by name; the slices are replaced, never changed
	retained    []Event
	queue       []envelope
	queued      uint64 // events ever queued
	delivering  bool
	idle        chan struct{} // closed when delivery ends; nil unless someone waits
}

type envelope struct {
	event  Event
	serial uint64
	only   *subscriber // set when a retained event is repeated for a newcomer
}

// NewBus returns an empty bus. A handler's panic is reported to logger; nil is
// slog's default.
func NewBus(logger *slog.Logger) *Bus {
	if logger == nil {
		logger = slog.Default()
	}
	return &Bus{logger: logger, router: eventbus.New(), routed: map[string]bool{}, subscribers: map[string][]*subscriber{}}
}

// Publish queues event and delivers it, unless another call is delivering.
func (b *Bus) Publish(event Event) {
	b.Queue(event)
	b.Deliver()
}

// Retain publishes event, and repeats it for everyone who subscribes later.
// It is for the few events that announce a lasting fact.
func (b *Bus) Retain(event Event) {
	b.mu.Lock()
	b.retained = append(b.retained, event)
	b.queueLocked(event, nil)
	b.mu.Unlock()
	b.Deliver()
}

// Queue gives event its place in the order and runs no handler, so it may be
// called under a lock. Call [Bus.Deliver] once the lock is released.
func (b *Bus) Queue(event Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queueLocked(event, nil)
}

func (b *Bus) queueLocked(event Event, only *subscriber) {
	if len(b.subscribers[everyName])+len(b.subscribers[event.EventName()]) > 0 {
		b.queued++
		b.queue = append(b.queue, envelope{event, b.queued, only})
	}
}

// Deliver empties the queue, unless another call is doing that.
func (b *Bus) Deliver() {
	b.mu.Lock()
	if b.delivering || len(b.queue) == 0 {
		b.mu.Unlock()
		return
	}
	b.delivering = true
	b.mu.Unlock()

	var batch []envelope
	next := 0
	defer func() {
		if batch != nil { // a handler ended the goroutine, as t.Fatal does
			b.mu.Lock()
			defer b.mu.Unlock()
			b.queue = append(batch[next+1:], b.queue...)
			b.stopLocked()
		}
	}()
	for batch = b.swap(nil); batch != nil; batch = b.swap(batch) {
		for next = range batch {
			b.route(&batch[next])
		}
	}
}

// swap takes the queue in exchange for a spent one, or ends the delivery.
func (b *Bus) swap(spent []envelope) []envelope {
	clear(spent)
	if cap(spent) > keptQueue {
		spent = nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	batch := b.queue
	b.queue = spent[:0]
	if len(batch) == 0 {
		b.stopLocked()
		return nil
	}
	return batch
}

func (b *Bus) stopLocked() {
	b.delivering = false
	if b.idle != nil {
		close(b.idle)
		b.idle = nil
	}
}

// Wait returns once the queue is empty and no handler is running, or ctx ends.
func (b *Bus) Wait(ctx context.Context) error {
	b.Deliver()
	b.mu.Lock()
	if !b.delivering {
		b.mu.Unlock()
		return nil
	}
	if b.idle == nil {
		b.idle = make(chan struct{})
	}
	idle := b.idle
	b.mu.Unlock()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *Bus) route(e *envelope) {
	name := e.event.EventName()
	if !b.routed[name] {
		b.routed[name] = true
		// Subscribe fails only for a handler that is no function.
		_ = b.router.Subscribe(name, func(e *envelope) { b.dispatch(name, e) })
	}
	b.router.Publish(name, e)
}

func (b *Bus) dispatch(name string, e *envelope) {
	b.mu.Lock()
	audience := [...][]*subscriber{b.subscribers[name], b.subscribers[everyName]}
	b.mu.Unlock()
	for _, subscribers := range audience {
		for _, s := range subscribers {
			if s.wants(e) {
				b.call(s, e.event)
			}
		}
	}
}

func (b *Bus) call(s *subscriber, event Event) {
	defer func() {
		if value := recover(); value != nil {
			b.logger.Error("event handler panicked", "event", event.EventName(), "panic", value, "stack", string(debug.Stack()))
		}
	}()
	s.handle(event)
}
