package widget

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	arenaerr "github.com/arena/arena/errors"
)

const (
	// maxAutomatic is how many automatic widgets stay. Older ones are unmounted.
	maxAutomatic = 100
	// burstSeconds is how much of its rate an instance may save up, as on loading.
	callBurstSeconds, writeBurstSeconds = 4, 3
)

// Budget bounds what widgets may use. A field that is zero has its default.
type Budget struct {
	MaxInstances    int     // mounted at once, automatic ones aside; 100
	CallsPerSecond  float64 // of one instance, which may save up for 4 seconds; 5
	WritesPerSecond float64 // of its state and context together, for 3 seconds; 20
	MaxStateBytes   int     // 64 KiB
	MaxContextBytes int     // 16 KiB
	// BreachesPerMinute is how often an instance may exceed its budget or its grant
	// before it is suspended; 20.
	BreachesPerMinute int
}

func (b Budget) withDefaults() Budget {
	return Budget{
		MaxInstances:      cmp.Or(b.MaxInstances, 100),
		CallsPerSecond:    cmp.Or(b.CallsPerSecond, 5),
		WritesPerSecond:   cmp.Or(b.WritesPerSecond, 20),
		MaxStateBytes:     cmp.Or(b.MaxStateBytes, 64<<10),
		MaxContextBytes:   cmp.Or(b.MaxContextBytes, 16<<10),
		BreachesPerMinute: cmp.Or(b.BreachesPerMinute, 20),
	}
}

// allowance is one of the things that are counted for an instance.
type allowance int

const (
	calls allowance = iota
	writes
	breaches
)

// meter is what an instance has used lately. It is not journalled, and so starts
// full after a restart. Ledgers that are clones share it.
type meter [3]*rate.Limiter

func (m *meter) take(what allowance, b Budget) bool {
	if m[what] == nil {
		perSecond := [...]float64{b.CallsPerSecond, b.WritesPerSecond, float64(b.BreachesPerMinute) / 60}[what]
		burst := [...]int{int(perSecond * callBurstSeconds), int(perSecond * writeBurstSeconds), b.BreachesPerMinute}[what]
		m[what] = rate.NewLimiter(rate.Limit(perSecond), max(1, burst))
	}
	return m[what].AllowN(time.Now(), 1)
}

// fromView lets act do what an instance's view asks, if its budget allows. An
// instance that keeps exceeding its budget or its grant is suspended.
func (m *Manager) fromView(ctx context.Context, id string, cost allowance, act func(Instance) error) error {
	return m.change(ctx, func() error {
		current, ok := m.ledger.active[id]
		if !ok {
			return notMounted(id)
		} else if current.Suspended != "" {
			return suspended(current.Instance)
		}
		var err error
		if budget := m.options.Budget; current.meter.take(cost, budget) {
			err = act(current.Instance)
		} else if cost == calls {
			err = arenaerr.RateLimited.Errorf("widget %q makes more than %g calls a second", id, budget.CallsPerSecond)
		} else {
			err = arenaerr.RateLimited.Errorf("widget %q writes more than %g times a second", id, budget.WritesPerSecond)
		}
		breach := errors.Is(err, arenaerr.RateLimited) || errors.Is(err, arenaerr.Limit) || errors.Is(err, arenaerr.Denied)
		if breach && !current.meter.take(breaches, m.options.Budget) {
			next := current.Instance
			next.Suspended = "It kept exceeding its limits: " + err.Error()
			return cmp.Or(m.amend(ctx, next), suspended(next))
		}
		return err
	})
}

func suspended(i Instance) error {
	return arenaerr.RateLimited.Errorf("widget %q is suspended. %s", i.ID, i.Suspended)
}

// Resume lifts an instance's suspension, and gives it a full budget.
func (m *Manager) Resume(ctx context.Context, id string) error {
	return m.govern(ctx, id, func(next *Instance) bool {
		if next.Suspended == "" {
			return false
		}
		next.Suspended, *m.ledger.active[id].meter = "", meter{}
		return true
	})
}
