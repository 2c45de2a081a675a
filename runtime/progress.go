package runtime

import (
	"sync"

	"github.com/arena/arena/executor"
)

// reporter holds back a call's progress while subscribers are busy. At most one
// report waits here and one on the bus.
type reporter struct {
	mu      sync.Mutex
	latest  *ToolProgress // not yet queued
	sending bool          // a courier will come for it
	stopped bool
}

func (c *call) progress(progress executor.Progress) {
	r := &c.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	r.latest = &ToolProgress{CallID: c.ID, Name: c.Name, Progress: progress}
	r.sending = r.sending || c.courier(c.sendProgress)
}

// sendProgress passes reports on until none is waiting or the call's context ends.
func (c *call) sendProgress() {
	for c.queueProgress() {
		if c.runtime.bus.Wait(c.running) != nil {
			return
		}
	}
}

// queueProgress moves the waiting report to the bus, if there is one.
func (c *call) queueProgress() bool {
	r := &c.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sending = r.latest != nil; r.sending {
		c.runtime.bus.Queue(*r.latest)
		r.latest = nil
	}
	return r.sending
}

// stopProgress queues the last report; later ones are dropped.
func (c *call) stopProgress() {
	c.reporter.mu.Lock()
	c.reporter.stopped = true
	c.reporter.mu.Unlock()
	c.queueProgress()
}
