package agent

import (
	"context"
	"time"

	"github.com/arena/arena/runtime/internal/sessionlog"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
)

const drainInterval = 20 * time.Millisecond

// Ready returns nil if the host should be sent work: it is neither draining nor
// closed, and its store answers.
func (h *Host) Ready(ctx context.Context) error {
	if h.upkeep.draining.Load() || h.ctx.Err() != nil {
		return sessionlog.ErrClosed
	}
	return store.Probe(ctx, h.store)
}

// Drain prepares for Close. It returns once no turn or call runs in this process,
// or ctx has ended. From now on the host is not Ready, and leaves abandoned and
// waiting sessions to other processes. It still does what it is asked, since a
// load balancer takes a while to notice.
func (h *Host) Drain(ctx context.Context) {
	h.upkeep.draining.Store(true)
	for ctx.Err() == nil && h.cache.anyInUse() {
		wait.For(ctx, drainInterval)
	}
}
