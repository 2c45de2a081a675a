package runtime

import (
	"context"
	"fmt"
	"sync"

	"github.com/arena/arena/events"
)

// couriers are the goroutines that deliver events for a running tool and the
// calls nested in it. The tool must not run a handler itself: one that calls a
// tool could wait for the very slot or file that this tool holds.
type couriers struct {
	mu        sync.Mutex
	dismissed bool // the tool has returned, and holds nothing
	group     sync.WaitGroup
}

// send runs errand on a courier, and reports false if they have been dismissed.
func (c *couriers) send(errand func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.dismissed {
		c.group.Go(errand)
	}
	return !c.dismissed
}

func (c *couriers) dismiss() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dismissed = true
}

// courier runs errand on a courier of the outermost tool, from c up, that is still
// running. It reports false if there is none.
func (c *call) courier(errand func()) bool {
	return c != nil && (c.parent.courier(errand) || c.couriers.send(errand))
}

// deliver has the queued events delivered: by a courier if ctx is that of a
// running tool, and otherwise at once.
func (r *Runtime) deliver(ctx context.Context) {
	if c, nested := ctx.Value(callKey{r}).(*call); !nested || !c.courier(r.bus.Deliver) {
		r.bus.Deliver()
	}
}

// guardedJournal turns a journal's panic into its error.
type guardedJournal struct{ journal events.Journal }

func (g guardedJournal) Record(ctx context.Context, event events.Event) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the journal panicked: %v", value)
		}
	}()
	return g.journal.Record(ctx, event)
}
