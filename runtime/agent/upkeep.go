package agent

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/arena/arena/runtime/internal/wait"
)

// upkeep lists the sessions that need attention though nobody is using them. It
// has at most one line for each.
type upkeep struct {
	wake     chan struct{}
	draining atomic.Bool

	mu      sync.Mutex
	due     map[string]time.Time
	damaged map[string]bool // this process failed to write their logs
	heard   map[string]bool // looked at in this interval for another's change; true if there were more
}

// visit asks for a session to be looked at, at the latest when at has come.
func (u *upkeep) visit(id string, at time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if earlier, listed := u.due[id]; !listed || at.Before(earlier) {
		u.due[id] = at
	}
	if at.IsZero() {
		wait.Wake(u.wake)
	}
}

// hear is visit for a change by another process. Every process hears of every
// change, so a session that keeps changing is looked at once in an interval.
func (u *upkeep) hear(id string) {
	u.mu.Lock()
	_, again := u.heard[id]
	if u.heard == nil {
		u.heard = map[string]bool{}
	}
	u.heard[id] = again
	u.mu.Unlock()
	if !again {
		u.visit(id, time.Time{})
	}
}

// endInterval makes those due that hear has put off.
func (u *upkeep) endInterval() {
	u.mu.Lock()
	defer u.mu.Unlock()
	for id, again := range u.heard {
		if again {
			u.due[id], u.heard[id] = time.Time{}, false
		} else {
			delete(u.heard, id)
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

func (u *upkeep) takeDamaged() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	defer clear(u.damaged)
	return slices.Collect(maps.Keys(u.damaged))
}
