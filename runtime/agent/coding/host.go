package coding

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
)

var errHostClosed = arenaerr.Closed.Errorf("the host is closed")

// Host owns sessions that share defaults and installed agents, and nothing else. It
// is safe for concurrent use.
type Host struct {
	defaults Options
	agents   agents

	mu       sync.Mutex
	closed   bool
	creating sync.WaitGroup
	sessions map[*Session]bool
}

// NewHost returns a host. The defaults may have no Storage and no Sources, since
// those belong to one session.
func NewHost(defaults Options) (*Host, error) {
	if defaults.Storage != (Storage{}) || defaults.Sources != nil {
		return nil, arenaerr.Configuration.Errorf("a host's defaults may have no Storage and no Sources: give those to each session")
	}
	return &Host{defaults: defaults, sessions: map[*Session]bool{}}, nil
}

// Create is [Create], with the host's default for each option that is left out.
func (h *Host) Create(ctx context.Context, options Options) (*Session, error) {
	h.mu.Lock()
	if h.closed {
		h.mu.Unlock()
		err := error(errHostClosed)
		for _, source := range options.Sources {
			if source.Close != nil {
				err = errors.Join(err, source.Close())
			}
		}
		return nil, err
	}
	h.creating.Add(1)
	h.mu.Unlock()
	defer h.creating.Done()
	s, err := create(ctx, options.over(h.defaults), &h.agents)
	if err != nil {
		return nil, err
	}
	s.onClosed = func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.sessions, s)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions[s] = true
	return s, nil
}

// Sessions returns those that are open, oldest first.
func (h *Host) Sessions() []*Session {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.SortedFunc(maps.Keys(h.sessions), func(a, b *Session) int { return a.Info().Created.Compare(b.Info().Created) })
}

// Close refuses new sessions, waits for those being created, closes them all and
// retires the agents. It may be called again.
func (h *Host) Close(ctx context.Context) error {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.creating.Wait()
	sessions := h.Sessions()
	failures := make([]error, len(sessions))
	var closing sync.WaitGroup
	for i, s := range sessions {
		closing.Go(func() { failures[i] = s.Close(ctx) })
	}
	closing.Wait()
	return errors.Join(append(failures, h.agents.close())...)
}
