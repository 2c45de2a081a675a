package runtime

import (
	"context"
	"sync"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
)

// reporter publishes a call's progress from a goroutine of its own, so that a
// tool never runs a handler while it holds a slot or a file. At most one report
// waits here and one on the bus.
type reporter struct {
	mu      sync.Mutex
	bus     *events.Bus
	latest  *ToolProgress      // not yet queued
	cancel  context.CancelFunc // of the goroutine; nil when there is none
	stopped bool
	done    sync.WaitGroup
}

func (c *call) progress(progress executor.Progress) {
	r, bus := &c.reporter, c.runtime.bus
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	r.latest = &ToolProgress{CallID: c.ID, Name: c.Name, Progress: progress}
	if r.cancel != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	r.bus, r.cancel = bus, cancel
	r.done.Go(func() {
		defer cancel()
		for r.queueLatest() {
			_ = bus.Wait(ctx) // it ends early only when the call does
		}
	})
}

// queueLatest moves the waiting report to the bus, or retires the goroutine.
func (r *reporter) queueLatest() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.latest == nil {
		r.cancel = nil
		return false
	}
	r.bus.Queue(*r.latest)
	r.latest = nil
	return true
}

// stop returns once the last report is queued; later ones are dropped.
func (r *reporter) stop() {
	r.mu.Lock()
	r.stopped = true
	if r.cancel != nil {
		r.cancel()
	}
	r.mu.Unlock()
	r.done.Wait()
}
