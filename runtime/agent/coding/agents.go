package coding

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

// Agent is a kind of session that can be installed while the host runs. A session
// chooses it by Options.Agent, and stores its id but not its revision.
type Agent struct {
	ID       string
	Source   string // who installs it; only that source can replace it
	Revision string
	// Prepare returns what the agent's sessions get. Free, which may be nil, is called
	// when the revision is replaced or retired and its last session has left.
	Prepare func(ctx context.Context) (extension Extension, free func() error, err error)
}

// Installation is one revision of an agent in a host.
type Installation struct {
	agents   *agents
	revision *revision
}

type revision struct {
	Agent
	extension Extension
	free      func() error
	users     int // its sessions, and the host while it is the latest
}

type agents struct {
	mu     sync.Mutex
	closed bool
	latest map[string]*revision
}

// Install prepares an agent and then offers it, all or nothing. An id that is
// installed is a Conflict.
func (h *Host) Install(ctx context.Context, agent Agent) (*Installation, error) {
	return h.agents.install(ctx, agent, false)
}

// Upsert is Install that may replace another revision from the same source. Open
// sessions keep theirs until [Session.RolloutToLatest].
func (h *Host) Upsert(ctx context.Context, agent Agent) (*Installation, error) {
	return h.agents.install(ctx, agent, true)
}

// Agents returns the latest revision of each installed agent, by id.
func (h *Host) Agents() (installed []Agent) {
	h.agents.mu.Lock()
	defer h.agents.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(h.agents.latest)) {
		installed = append(installed, h.agents.latest[id].Agent)
	}
	return installed
}

func (a *agents) admitLocked(agent Agent, replace bool) error {
	switch old := a.latest[agent.ID]; {
	case a.closed:
		return errHostClosed
	case old == nil:
		return nil
	case old.Source != agent.Source:
		return arenaerr.Conflict.Errorf("the agent %s belongs to the source %s", agent.ID, old.Source)
	case !replace || old.Revision == agent.Revision:
		return arenaerr.Conflict.Errorf("the agent %s is installed already, at revision %s", agent.ID, old.Revision)
	}
	return nil
}

func (a *agents) install(ctx context.Context, agent Agent, replace bool) (_ *Installation, err error) {
	if agent.ID == "" || agent.Source == "" || agent.Revision == "" || agent.Prepare == nil {
		return nil, arenaerr.Validation.Errorf("an agent needs an ID, a Source, a Revision and a Prepare")
	}
	a.mu.Lock()
	err = a.admitLocked(agent, replace)
	a.mu.Unlock()
	if err != nil {
		return nil, err
	}
	r := &revision{Agent: agent, users: 1}
	if r.extension, r.free, err = agent.Prepare(ctx); err != nil {
		return nil, arenaerr.Configuration.Errorf("preparing the agent %s: %w", agent.ID, err)
	}
	r.extension.Name = cmp.Or(r.extension.Name, agent.ID)
	trial := assembly{}
	trial.Tools = new(executor.Mux)
	if err := trial.add(r.extension, new(executor.Mux)); err != nil {
		return nil, errors.Join(arenaerr.Validation.Errorf("the agent %s: %w", agent.ID, err), a.release(r))
	}
	a.mu.Lock()
	left := r
	if err = a.admitLocked(agent, replace); err == nil {
		if a.latest == nil {
			a.latest = map[string]*revision{}
		}
		left, a.latest[agent.ID] = a.latest[agent.ID], r
	}
	a.mu.Unlock()
	if err != nil {
		return nil, errors.Join(err, a.release(left))
	}
	return &Installation{a, r}, a.release(left)
}

// Retire withdraws the agent, unless a later revision has replaced this one. Open
// sessions go on. It may be called again.
func (i *Installation) Retire() error {
	a, id := i.agents, i.revision.ID
	a.mu.Lock()
	latest := a.latest[id] == i.revision
	if latest {
		delete(a.latest, id)
	}
	a.mu.Unlock()
	if !latest {
		return nil
	}
	return a.release(i.revision)
}

func (a *agents) acquire(id string) (*revision, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := a.latest[id]
	if r == nil {
		return nil, arenaerr.NotFound.Errorf("no agent %.200q is installed", id)
	}
	r.users++
	return r, nil
}

// release gives up one use of a revision, which may be nil.
func (a *agents) release(r *revision) error {
	if r == nil {
		return nil
	}
	a.mu.Lock()
	r.users--
	unused := r.users == 0
	a.mu.Unlock()
	if !unused || r.free == nil {
		return nil
	}
	return r.free()
}

func (a *agents) close() (err error) {
	a.mu.Lock()
	latest := a.latest
	a.closed, a.latest = true, nil
	a.mu.Unlock()
	for _, r := range latest {
		err = errors.Join(err, a.release(r))
	}
	return err
}

// RolloutToLatest moves the session to its agent's latest revision at its next
// Prompt or Reload. It is NotFound if the session has no agent, or that is retired.
func (s *Session) RolloutToLatest() error {
	latest, err := s.agents.acquire(s.Setup().Agent)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.rollout = true
	s.mu.Unlock()
	return s.agents.release(latest)
}

// rollOutLocked returns the revision that the session has left, if it has.
func (s *Session) rollOutLocked() (left *revision) {
	s.mu.Lock()
	wanted := s.rollout
	s.rollout = false
	s.mu.Unlock()
	if !wanted {
		return nil
	}
	if latest, err := s.agents.acquire(s.agent.ID); err == nil { // else it has been retired since
		left, s.agent, s.built = s.agent, latest, nil
	}
	return left
}
