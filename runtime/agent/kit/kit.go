// Package kit equips the sessions of an agent.Host for real work: with skills,
// AGENTS.md files, todos, memories, background tasks and sub-agents.
//
// A server uses a Kit directly, since it keeps nothing in memory for an idle
// session. The package coding puts a live, in-process session on top of one.
package kit

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/memory"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
)

// Feature is a part of the equipment that can be left out.
type Feature string

// The features.
const (
	Skills       Feature = "skills"
	Instructions Feature = "instructions" // AGENTS.md
	Todos        Feature = "todos"
	Memory       Feature = "memory"
	Tasks        Feature = "tasks" // in the background
	Subagents    Feature = "subagents"
)

// Features returns every Feature.
func Features() []Feature { return []Feature{Skills, Instructions, Todos, Memory, Tasks, Subagents} }

// Options configure a Kit. All may be left out.
type Options struct {
	// Home has the user's own AGENTS.md, and their skills in the folder skills.
	Home string
	// SkillFolders are more folders of the user's skills, such as ~/.agents/skills.
	SkillFolders []string
	// Library, if set, adds the imported skills that the user has approved.
	Library *skill.Library
	// Project is whose memories a session gets that works in a folder of its own.
	// Empty gives such sessions a project in common.
	Project string
	// ChatMemory says that sessions which have no user, and work in a folder of their
	// own, are all the operator's. Else they may be anyone's, and get no memories.
	ChatMemory bool
	// Commands is the manager that the built-in tools were given. The caller
	// closes it after the Kit.
	Commands *command.Manager
	Without  []Feature
	// BareProfiles name the profiles of sessions that get no equipment.
	BareProfiles []string

	AgentTypes   map[string]AgentType // of sub-agents, besides general and explorer
	MaxSubagents int                  // of one session that run at once; zero is 3
}

// Kit is a host whose sessions are equipped. It is safe for concurrent use.
type Kit struct {
	options Options
	host    *agent.Host
	ready   chan struct{} // closed once host is set, which may be after it resumes a turn
	logger  *slog.Logger
	todos   *todo.Board
	bank    *memory.Bank
	tools   toolsets
	shelf   shelf
	teams   teams
	relayed sync.Map // sub-agents' requests, by the call that is to put them again

	unsubscribe func()
	ctx         context.Context // of all background work
	stop        context.CancelFunc

	mu      sync.Mutex
	closed  bool
	work    sync.WaitGroup
	tidying sync.WaitGroup    // after deletions, which needs the host
	customs map[string]Custom // by session
}

// New starts a host with core's options, and equips its sessions. Core.Equip, if
// set, gives the equipment that the kit's is added to.
func New(ctx context.Context, core agent.Options, options Options) (_ *Kit, err error) {
	for _, feature := range options.Without {
		if !slices.Contains(Features(), feature) {
			return nil, arenaerr.Configuration.Errorf("there is no feature %q to leave out: choose from %v", feature, Features())
		}
	}
	if options.MaxSubagents = cmp.Or(options.MaxSubagents, defaultMaxSubagents); options.MaxSubagents < 0 {
		return nil, arenaerr.Configuration.Errorf("MaxSubagents must not be negative")
	}
	if core.Store == nil {
		core.Store = store.NewMemory()
	}
	options.AgentTypes = withStandardTypes(options.AgentTypes)
	k := &Kit{
		options: options, ready: make(chan struct{}), logger: cmp.Or(core.Runtime.Logger, slog.Default()),
		todos: todo.New(core.Store), bank: memory.New(core.Store), customs: map[string]Custom{}, unsubscribe: func() {},
	}
	k.ctx, k.stop = context.WithCancel(context.WithoutCancel(ctx))
	base, deleting, deleted := core.Equip, core.Deleting, core.Deleted
	core.Equip = func(ctx context.Context, s *agent.Session) (e agent.Equipment, err error) {
		if <-k.ready; base != nil {
			if e, err = base(ctx, s); err != nil {
				return e, err
			}
		}
		return k.equip(ctx, s, e)
	}
	core.Deleting = func(id string) {
		if k.Release(id); deleting != nil {
			deleting(id)
		}
	}
	core.Deleted = func(id string) {
		if k.background(&k.tidying, func(ctx context.Context) { k.forget(ctx, id) }); deleted != nil {
			deleted(id)
		}
	}
	defer close(k.ready)
	if k.host, err = agent.NewHost(ctx, core); err != nil {
		k.stop()
		return nil, err
	}
	if k.has(Tasks) && options.Commands != nil {
		k.unsubscribe = options.Commands.Subscribe(k.announceTask)
	}
	return k, nil
}

// Host returns the host. Close the Kit in its place.
func (k *Kit) Host() *agent.Host { return k.host }

// Home returns Options.Home.
func (k *Kit) Home() string { return k.options.Home }

// Todos returns the todo lists. A session's scope is its id.
func (k *Kit) Todos() *todo.Board { return k.todos }

// Commands returns Options.Commands. A session's tasks have its id as their owner.
func (k *Kit) Commands() *command.Manager { return k.options.Commands }

func (k *Kit) has(feature Feature) bool { return !slices.Contains(k.options.Without, feature) }

// Release ends what runs on a session's behalf, and waits for that: its
// sub-agents and background tasks. The session can be used again.
func (k *Kit) Release(id string) {
	k.teams.interrupt(id, "")
	if k.options.Commands != nil {
		k.options.Commands.Release(id)
	}
}

// forget removes what was kept for a deleted session.
func (k *Kit) forget(ctx context.Context, id string) {
	<-k.ready
	k.Release(id)
	k.report("tidying after a deleted session", id, errors.Join(k.todos.Forget(ctx, id), k.ClearSubagents(ctx, id)))
}

// background runs work that Close waits for, and reports whether it will.
func (k *Kit) background(group *sync.WaitGroup, work func(context.Context)) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return false
	}
	group.Go(func() { work(k.ctx) })
	return true
}

func (k *Kit) report(doing, session string, err error) {
	if err != nil && k.ctx.Err() == nil && !errors.Is(err, arenaerr.Closed) && !errors.Is(err, arenaerr.NotFound) {
		k.logger.Warn(doing+" failed", "session", session, "error", err)
	}
}

// Close closes the host, which interrupts the sub-agents too. It may be called again.
func (k *Kit) Close(ctx context.Context) error {
	k.unsubscribe()
	k.mu.Lock()
	k.closed = true
	k.mu.Unlock()
	k.tidying.Wait()
	err := k.host.Close(ctx) // first, or a parent would go on without its sub-agents
	k.stop()
	if err == nil {
		k.work.Wait()
	}
	return err
}

// joined returns the tools of some muxes, which may be nil. The first to have a name keeps it.
func joined(muxes ...*executor.Mux) *executor.Mux {
	if muxes = slices.DeleteFunc(muxes, func(m *executor.Mux) bool { return m == nil }); len(muxes) == 1 {
		return muxes[0]
	}
	all := new(executor.Mux)
	for _, mux := range muxes {
		_ = all.Add(mux) // a Mux conflicts with nothing
	}
	return all
}
