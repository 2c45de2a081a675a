package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/internal/sessionlog"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/widget"
)

const (
	defaultMaxSteps    = 200
	defaultMaxFailures = 5
	defaultMaxTools    = 64
	defaultApprovalTTL = 24 * time.Hour
	defaultCacheBytes  = 32 << 20
)

// Options configure a Host. Runtime.ToolExecutor is required, and so is Model
// unless Equip gives each session one.
type Options struct {
	Model model.Model
	// Models returns the model of a name that a session has chosen. It is called
	// for each turn of such a session. Nil knows only the default model.
	Models func(name string) (model.Model, error)
	// Equip returns what a session has beyond the host's own, in this process. It is
	// called when a turn starts or resumes, and for commands that need it while no
	// turn runs here. It may read the session, and is called concurrently. Its
	// error fails the turn or the command.
	Equip      func(ctx context.Context, session *Session) (Equipment, error)
	Compaction Compaction
	// Runtime configures each session's pipeline. Its Journal, Approver and Asker
	// are not used: the session's log takes their place. Its WidgetRuntime draws
	// for all sessions, and tells them apart with SessionID.
	Runtime runtime.Options
	// Store keeps the sessions; nil is memory. It serves this Host alone, and the
	// caller closes it after the Host.
	Store store.Store
	// SessionsDir has a folder for each session that has a workspace of its own.
	// Sessions that the npm server left there open in place.
	SessionsDir string
	// Instructions replace the general part of the system message.
	Instructions string

	MaxSteps             int           // of one turn; zero is 200
	MaxIdenticalFailures int           // of one call, with no success between; zero is 5
	MaxTools             int           // offered in full; past it, the model searches for the rest; zero is 64
	ApprovalTTL          time.Duration // how long an approval can be given and used; zero is 24 hours
	Retention            time.Duration // sessions unused for this long are deleted; zero keeps them
	CacheBytes           int           // of idle sessions' history in memory; zero is 32 MiB

	// RemovingWorkspace, if set, is called before a session's own workspace is
	// deleted, to remove what else belongs to it.
	RemovingWorkspace func(*workspace.Workspace)
	// Observations, if set, gets a record of each turn, step and call once that is
	// committed. The caller closes it after the Host.
	Observations *observe.Hub
	// Deleting, if set, is called by Session.Delete once the turn has ended, to stop
	// what else runs for the session.
	Deleting func(id string)
	// Deleted, if set, is called once a session is gone, to remove what was kept for
	// it elsewhere. It must not block, or use the host.
	Deleted func(id string)
	// Secrets are values, such as keys, to keep out of the audit trail.
	Secrets []string
	// Guest is for a short-lived process beside a server. It runs the turns that
	// it starts, and records answers, but resumes and tidies nothing, except in
	// the sessions that it is told to [Session.Tend].
	Guest bool
}

// Host runs sessions. It is safe for concurrent use.
type Host struct {
	options Options
	logger  *slog.Logger
	store   store.Store
	log     *sessionlog.Log
	base    *runtime.Runtime
	finder  *executor.Mux // has the tool that searches for tools
	cache   cache
	upkeep  upkeep
	tended  sync.Map // a set of ids

	ctx      context.Context // of all work; it ends with errShutdown
	shutdown context.CancelCauseFunc
	stopped  chan struct{}

	mu   sync.Mutex // keeps work from starting once ctx has ended
	work sync.WaitGroup
}

var errShutdown = arenaerr.Interrupted.Errorf("the turn was interrupted: Arena shut down")

// NewHost returns a running host. Unless it is a guest, it has by then closed
// the turns that a dead process left open.
func NewHost(ctx context.Context, options Options) (*Host, error) {
	if options.Model == nil && options.Equip == nil {
		return nil, arenaerr.NoModel.Errorf("agent.Options.Model is required")
	}
	if min(options.MaxSteps, options.MaxIdenticalFailures, options.MaxTools, options.CacheBytes) < 0 || min(options.ApprovalTTL, options.Retention) < 0 {
		return nil, arenaerr.Configuration.Errorf("the limits in agent.Options must not be negative")
	}
	if err := options.Compaction.check(); err != nil {
		return nil, err
	}
	options.Runtime.Policy = sessionPolicy{options.Runtime.Policy}
	base, err := runtime.New(options.Runtime)
	if err != nil {
		return nil, err
	}
	finder, err := executor.NewMux(searchTool())
	if err != nil {
		return nil, err
	}
	options.MaxSteps = cmp.Or(options.MaxSteps, defaultMaxSteps)
	options.MaxIdenticalFailures = cmp.Or(options.MaxIdenticalFailures, defaultMaxFailures)
	options.MaxTools = cmp.Or(options.MaxTools, defaultMaxTools)
	options.ApprovalTTL = cmp.Or(options.ApprovalTTL, defaultApprovalTTL)
	if options.Store == nil {
		options.Store = store.NewMemory()
	}
	h := &Host{
		options: options, logger: cmp.Or(options.Runtime.Logger, slog.Default()),
		store: options.Store, log: sessionlog.New(options.Store), base: base, finder: finder,
		cache:   cache{limit: cmp.Or(options.CacheBytes, defaultCacheBytes), sessions: map[string]*live{}},
		upkeep:  upkeep{due: map[string]time.Time{}, wake: make(chan struct{}, 1)},
		stopped: make(chan struct{}),
	}
	h.ctx, h.shutdown = context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(h.ctx, func() {
		h.work.Wait()
		h.log.Close()
		close(h.stopped)
	})
	if !options.Guest {
		h.adoptOrphans(ctx)
	}
	h.start(h.watch)
	h.start(h.keepUp)
	if !options.Guest && options.Retention > 0 {
		h.start(h.retain)
	}
	return h, nil
}

// Model returns the host's model, which is nil if it leaves that to Equip.
func (h *Host) Model() model.Model { return h.options.Model }

// Tools returns the tools of all sessions, to list, add and remove at any time.
func (h *Host) Tools() *executor.Mux { return h.base.Tools() }

// WidgetTypes returns the widget types of all sessions, to declare and withdraw at any time.
func (h *Host) WidgetTypes() *widget.Catalog { return h.base.WidgetTypes() }

// Store returns the host's store.
func (h *Host) Store() store.Store { return h.store }

// Loaded returns how many sessions are in memory.
func (h *Host) Loaded() int { return h.cache.len() }

// Close ends each running turn as interrupted, leaves those that wait for a
// person waiting, and ends all followers once they have the last entries. If ctx
// ends first, that goes on by itself. Close may be called again.
func (h *Host) Close(ctx context.Context) error {
	h.mu.Lock()
	h.shutdown(errShutdown)
	h.mu.Unlock()
	select {
	case <-h.stopped:
		return nil
	case <-ctx.Done():
		return arenaerr.From(ctx.Err(), arenaerr.Timeout)
	}
}

// enter counts one piece of work that Close waits for, unless that has begun.
// The caller ends it with h.work.Done.
func (h *Host) enter() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ctx.Err() != nil {
		return sessionlog.ErrClosed
	}
	h.work.Add(1)
	return nil
}

func (h *Host) start(task func(context.Context)) {
	h.work.Go(func() { task(h.ctx) })
}

func (h *Host) report(ctx context.Context, doing, session string, err error) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, arenaerr.Closed) {
		h.logger.Warn(doing+" failed", "session", session, "error", err)
	}
}
