package kit

import (
	"context"
	"slices"
	"sync"
)

// member is a sub-agent that this process runs, or is about to.
type member struct {
	Subagent
	message string
	ctx     context.Context
	cancel  context.CancelFunc
	placed  chan struct{} // closed when it may start
	done    chan struct{} // closed when its end is stored and announced
}

// teams are the members of each parent, oldest first. The first few have the places.
type teams struct {
	// announcing keeps the changes of the lists, and their announcements, in one order.
	announcing sync.Mutex

	mu     sync.Mutex
	active map[string][]*member
}

// members returns a parent's members of that name, or with none, all.
func (t *teams) members(parent, name string) []*member {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.active[parent]), func(m *member) bool { return name != "" && m.Name != name })
}

// edit changes a team, and gives a place to those that are now among the first.
func (t *teams) edit(parent string, places int, change func([]*member) []*member) {
	t.mu.Lock()
	defer t.mu.Unlock()
	team := change(t.active[parent])
	if t.active == nil {
		t.active = map[string][]*member{}
	}
	if t.active[parent] = team; len(team) == 0 {
		delete(t.active, parent)
	}
	for _, m := range team[:min(len(team), places)] {
		select {
		case <-m.placed:
		default:
			close(m.placed)
		}
	}
}

func (t *teams) interrupt(parent, name string) bool {
	chosen := t.members(parent, name)
	for _, m := range slices.Backward(chosen) { // or one that waits would get the place of one that ends
		m.cancel()
	}
	for _, m := range chosen {
		<-m.done
	}
	return len(chosen) > 0
}
