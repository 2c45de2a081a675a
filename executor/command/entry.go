package command

import (
	"context"
	"slices"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/shell"
)

// Kind says what an id stands for.
type Kind string

// The things that a manager keeps.
const (
	Command  Kind = "command"
	Task     Kind = "task" // an agent's background command, with an id such as b1
	Terminal Kind = "terminal"
	Text     Kind = "text" // from [Manager.Keep]
)

// Status is how far a command is.
type Status string

// The states of a command. All but Running are final.
const (
	Running   Status = "running"
	Completed Status = "completed" // it exited, with whatever code
	Stopped   Status = "stopped"
	TimedOut  Status = "timed_out"
	Failed    Status = "failed" // it could not be run; its output says why
)

// Info describes a command at one moment.
type Info struct {
	ID          string    `json:"command_id"`
	Owner       string    `json:"-"`
	Kind        Kind      `json:"kind"`
	Command     string    `json:"command,omitempty"`
	Cwd         string    `json:"cwd,omitempty"`
	Network     bool      `json:"network,omitempty"`     // as asked for
	Unsandboxed bool      `json:"unsandboxed,omitempty"` // as asked for
	Status      Status    `json:"status"`
	ExitCode    *int      `json:"exit_code,omitempty"` // only when completed
	Started     time.Time `json:"started_at"`
	Ended       time.Time `json:"ended_at,omitzero"`
	TotalBytes  int64     `json:"total_bytes"`
	Truncated   bool      `json:"truncated,omitempty"` // a note in the output stands for a part that was not kept
	Removed     bool      `json:"removed,omitempty"`   // tells a subscriber that the id is gone
}

type entry struct {
	owner    *owner
	output   *spool
	place    shell.Place
	terminal shell.Terminal // nil unless it is one
	stop     context.CancelFunc
	ended    chan struct{}
	gone     chan struct{} // closed when what it left in the background has ended too

	mu   sync.Mutex
	info Info

	reading sync.Mutex
	unread  int64 // where task_output goes on
}

func (e *entry) snapshot() Info {
	e.mu.Lock()
	defer e.mu.Unlock()
	info := e.info
	info.TotalBytes, info.Truncated = e.output.extent()
	return info
}

// All returns what every owner has, oldest first.
func (m *Manager) All() []Info {
	m.prune()
	m.mu.Lock()
	defer m.mu.Unlock()
	infos := make([]Info, len(m.entries))
	for i, e := range m.entries {
		infos[i] = e.snapshot()
	}
	return infos
}

// List returns what an owner has, oldest first.
func (m *Manager) List(owner string) []Info {
	return slices.DeleteFunc(m.All(), func(info Info) bool { return info.Owner != owner })
}

func (m *Manager) find(owner, id string) (*entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.entries {
		if e.info.ID == id && e.owner == m.owners[owner] {
			return e, nil
		}
	}
	return nil, notFound(id)
}

func notFound(id string) error {
	return arenaerr.NotFound.Errorf("there is no command %.80q: use the id that its start returned; "+
		"old output is dropped, and none outlives a restart, so it may have to be run again", id)
}

// Stop ends a command with all that it started, and waits for that. Its output
// stays. Stopping one that has ended is no error.
func (m *Manager) Stop(owner, id string) (Info, error) {
	e, err := m.find(owner, id)
	if err != nil {
		return Info{}, err
	}
	return e.halt(), nil
}

func (e *entry) halt() Info {
	e.stop()
	<-e.gone
	return e.snapshot()
}

// Clear forgets an owner's ended commands and texts, and returns how many.
func (m *Manager) Clear(owner string) int {
	return m.remove(func(e *entry) bool {
		info := e.snapshot()
		return info.Owner == owner && info.Status != Running
	})
}

// prune forgets what is beyond the limits, starting with what ended first.
func (m *Manager) prune() {
	m.mu.Lock()
	ended := slices.DeleteFunc(slices.Clone(m.entries), func(e *entry) bool { return e.snapshot().Status == Running })
	m.mu.Unlock()
	slices.SortStableFunc(ended, func(a, b *entry) int { return b.snapshot().Ended.Compare(a.snapshot().Ended) })
	var total int64
	for i, e := range ended {
		info := e.snapshot()
		total += info.TotalBytes
		if i >= m.options.MaxKept || i > 0 && total > m.options.MaxKeptBytes || time.Since(info.Ended) > m.options.MaxAge {
			m.remove(func(e *entry) bool { return slices.Contains(ended[i:], e) })
			return
		}
	}
}

func (m *Manager) remove(chosen func(*entry) bool) int {
	var removed []*entry
	m.mu.Lock()
	m.entries = slices.DeleteFunc(m.entries, func(e *entry) bool {
		goes := chosen(e)
		if goes {
			removed = append(removed, e)
		}
		return goes
	})
	m.mu.Unlock()
	for _, e := range removed {
		e.output.discard()
		info := e.snapshot()
		info.Removed = true
		m.publish(info)
	}
	return len(removed)
}
