package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
)

const (
	upkeepInterval = time.Second
	upkeepWorkers  = 16 // so that the work on many sessions shares its commits
	// siftFrom is how many sessions it takes for one list to be cheaper than a look at each.
	siftFrom = 16
)

func inParallel(ids []string, do func(id string)) {
	var workers errgroup.Group
	workers.SetLimit(upkeepWorkers)
	for _, id := range ids {
		workers.Go(func() error { do(id); return nil })
	}
	_ = workers.Wait() // none fails
}

// watch passes on what other processes do.
func (h *Host) watch(ctx context.Context) {
	for ok := true; ok; ok = wait.For(ctx, upkeepInterval) {
		err := h.store.Watch(ctx, func(id string) {
			h.log.Changed(id)
			if h.cache.inUse(id) { // it may have a letter
				h.upkeep.visit(id, time.Time{})
			} else {
				h.upkeep.hear(id)
			}
		})
		if errors.Is(err, arenaerr.Closed) {
			return
		}
		h.report(ctx, "watching the store", "", err)
	}
}

// tidies reports whether the host takes up sessions that nobody has asked it about.
func (h *Host) tidies() bool { return !h.options.Guest && !h.upkeep.draining.Load() }

func (h *Host) waitingIDs(ctx context.Context) (map[string]bool, error) {
	waiting, err := h.store.List(ctx, store.Query{Status: store.Waiting, WithHidden: true})
	ids := make(map[string]bool, len(waiting))
	for _, info := range waiting {
		ids[info.ID] = true
	}
	return ids, err
}

func (h *Host) keepUp(ctx context.Context) {
	for ok := h.tidies(); ok; {
		waiting, err := h.waitingIDs(ctx)
		h.report(ctx, "listing waiting sessions", "", err)
		for id := range waiting {
			h.upkeep.visit(id, time.Time{})
		}
		ok = errors.Is(err, arenaerr.Storage) && wait.For(ctx, upkeepInterval)
	}
	h.start(h.rescue)
	tick := time.NewTicker(upkeepInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-h.upkeep.wake:
		case <-tick.C:
			h.upkeep.endInterval()
		}
		inParallel(h.sift(ctx, h.upkeep.takeDue()), func(id string) {
			if err := h.attend(ctx, id); err != nil && !errors.Is(err, arenaerr.NotFound) && !errors.Is(err, arenaerr.Corrupt) {
				h.upkeep.visit(id, time.Now().Add(upkeepInterval/2))
			}
		})
	}
}

// sift drops from many sessions those that attend would find nothing to do for.
func (h *Host) sift(ctx context.Context, ids []string) []string {
	others := 0
	for _, id := range ids {
		if !h.cache.inUse(id) {
			others++
		}
	}
	if others < siftFrom || !h.tidies() {
		return ids
	}
	waiting, err := h.waitingIDs(ctx)
	if err != nil {
		return ids
	}
	return slices.DeleteFunc(ids, func(id string) bool { return !waiting[id] && !h.cache.inUse(id) })
}

// attend reads the inbox of a session that this process owns, and takes up one
// whose answer has come, whose approval has expired or whose queue can go on.
func (h *Host) attend(ctx context.Context, id string) error {
	owned, err := h.readInbox(ctx, id)
	if err != nil || !owned && !h.tidies() {
		return err
	}
	s, err := h.Open(ctx, id)
	if err != nil || !owned && s.info.Status != store.Waiting {
		return err
	}
	needed := false
	err = s.view(ctx, func(st *state) {
		needed = st.nextTurn() != nil && !owned
		for _, c := range st.calls {
			if c.held() {
				h.upkeep.visit(id, c.approval.Expires)
				continue
			}
			needed = needed || c.ready() && !owned // an owner resumes by itself
			if r := c.request; r != nil && r.Approval != nil && time.Now().Before(r.Approval.Expires) {
				h.upkeep.visit(id, r.Approval.Expires)
			} else if r != nil && r.Approval != nil {
				needed = true
			}
		}
	})
	if err == nil && needed {
		err = s.own(ctx, doNothing)
		h.upkeep.visit(id, time.Now().Add(upkeepInterval))
	}
	return err
}

func (h *Host) readInbox(ctx context.Context, id string) (owned bool, err error) {
	if !h.cache.inUse(id) {
		return false, nil
	}
	l := h.cache.get(h, id)
	defer h.cache.put(l)
	l.mu.Lock()
	if l.owner == nil {
		l.mu.Unlock()
		return false, nil
	}
	l.owner.holds++
	err = l.readInboxLocked(ctx)
	return true, errors.Join(err, l.leaveAndUnlock())
}
