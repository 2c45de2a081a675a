package agent

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

const upkeepInterval = time.Second

// upkeep lists the sessions that need attention though nobody is using them. It
// has at most one line for each.
type upkeep struct {
	wake chan struct{}

	mu      sync.Mutex
	due     map[string]time.Time
	damaged map[string]bool // this process failed to write their logs
}

// visit asks for a session to be looked at, at the latest when at has come.
func (u *upkeep) visit(id string, at time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if earlier, listed := u.due[id]; !listed || at.Before(earlier) {
		u.due[id] = at
	}
	if at.IsZero() {
		select {
		case u.wake <- struct{}{}:
		default:
		}
	}
}

// mend asks for a session's open turn to be closed once the store works again.
func (u *upkeep) mend(id string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.damaged == nil {
		u.damaged = map[string]bool{}
	}
	u.damaged[id] = true
}

func (u *upkeep) takeDue() (ids []string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(u.due, func(id string, at time.Time) bool {
		if at.After(now) {
			return false
		}
		ids = append(ids, id)
		return true
	})
	return ids
}

func (u *upkeep) takeDamaged() map[string]bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	damaged := u.damaged
	u.damaged = nil
	return damaged
}

// watch passes on what other processes do.
func (h *Host) watch(ctx context.Context) {
	for {
		err := h.store.Watch(ctx, func(id string) {
			h.log.Changed(id)
			h.upkeep.visit(id, time.Time{})
		})
		if errors.Is(err, arenaerr.Closed) {
			return
		}
		h.report(ctx, "watching the store", "", err)
		select {
		case <-time.After(upkeepInterval):
		case <-ctx.Done():
			return
		}
	}
}

func (h *Host) keepUp(ctx context.Context) {
	tick := time.NewTicker(upkeepInterval)
	defer tick.Stop()
	if !h.options.Guest {
		waiting, err := h.store.List(ctx, store.Query{Status: store.Waiting, WithHidden: true})
		h.report(ctx, "listing waiting sessions", "", err)
		for _, info := range waiting {
			h.upkeep.visit(info.ID, time.Time{})
		}
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-h.upkeep.wake:
		case <-tick.C:
			for id := range h.upkeep.takeDamaged() {
				if h.adopt(ctx, id) != nil {
					h.upkeep.mend(id)
				}
			}
			if !h.options.Guest {
				h.adoptOrphans(ctx)
			}
		}
		for _, id := range h.upkeep.takeDue() {
			if err := h.attend(ctx, id); err != nil && !errors.Is(err, arenaerr.NotFound) && !errors.Is(err, arenaerr.Corrupt) {
				h.upkeep.visit(id, time.Now().Add(upkeepInterval/2))
			}
		}
	}
}

func (h *Host) adoptOrphans(ctx context.Context) {
	orphans, err := h.store.Orphans(ctx)
	h.report(ctx, "looking for abandoned sessions", "", err)
	for _, id := range orphans {
		h.report(ctx, "recovering a session", id, h.adopt(ctx, id))
		h.upkeep.visit(id, time.Time{})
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

// attend reads the inbox of a session that this process owns, and takes up one
// whose answer has come, whose approval has expired or whose queue can go on.
func (h *Host) attend(ctx context.Context, id string) error {
	owned, err := h.readInbox(ctx, id)
	if err != nil || !owned && h.options.Guest {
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

func (h *Host) report(ctx context.Context, doing, session string, err error) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, arenaerr.Closed) {
		h.logger.Warn(doing+" failed", "session", session, "error", err)
	}
}
