package agent

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/internal/wait"
)

// Between two looks at the orphans, a process adopts one of so many shares of them,
// and at least enough to keep its workers busy.
const (
	shares   = 16
	minShare = 4 * upkeepWorkers
)

// rescue puts in order the sessions that a fault has left open, here or elsewhere.
func (h *Host) rescue(ctx context.Context) {
	for wait.For(ctx, upkeepInterval) {
		inParallel(h.upkeep.takeDamaged(), func(id string) {
			if h.adopt(ctx, id) != nil {
				h.upkeep.mend(id)
			}
		})
		if h.tidies() {
			h.adoptOrphans(ctx)
		}
	}
}

// adoptOrphans tries each once. All processes do this at the same time, so each takes
// a few by chance, and then looks at what the others have left.
func (h *Host) adoptOrphans(ctx context.Context) {
	tried := map[string]bool{}
	for more := true; more && ctx.Err() == nil; {
		orphans, err := h.store.Orphans(ctx)
		h.report(ctx, "looking for abandoned sessions", "", err)
		orphans = slices.DeleteFunc(slices.Clone(orphans), func(id string) bool { return tried[id] })
		rand.Shuffle(len(orphans), func(i, j int) { orphans[i], orphans[j] = orphans[j], orphans[i] })
		share := orphans[:min(len(orphans), max(minShare, len(orphans)/shares))]
		inParallel(share, func(id string) {
			h.report(ctx, "recovering a session", id, h.adopt(ctx, id))
			h.upkeep.visit(id, time.Time{})
		})
		for _, id := range share {
			tried[id] = true
		}
		more = len(share) < len(orphans)
	}
}

// adopt owns a session for a moment, which puts it in order.
func (h *Host) adopt(ctx context.Context, id string) error {
	s, err := h.Open(ctx, id)
	if err == nil {
		err = s.withoutNPMHistory().own(ctx, doNothing)
	}
	if errors.Is(err, arenaerr.NotFound) || errors.Is(err, errOwnedElsewhere) {
		return nil
	}
	return err
}
