// Package command runs commands and terminals that outlive a tool call, and keeps
// their output to be read page by page.
//
// One [Manager] serves a whole process. Each command has an owner, and a tool call
// sees only those of its own: see [WithOwner]. docs/commands.md lists the tools.
package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
)

// Options configure a [Manager]. A limit that is zero has its default.
type Options struct {
	// Workspace serves calls whose context carries none. It may be nil.
	Workspace *workspace.Workspace
	// Sandbox confines commands in each workspace that passes its Check.
	Sandbox *sandbox.Sandbox
	// OfferUnsandboxed lets a call ask to run outside the sandbox, with the argument
	// unsandboxed. Set it only if the policy puts such a call to the user.
	OfferUnsandboxed bool
	// Shell is the name or path of bash, zsh, sh, dash, ksh, pwsh or powershell.
	// Empty is bash, and on Windows pwsh or else PowerShell 5.1.
	Shell string
	// Dir is where output is spooled. Empty is the system's temporary folder.
	Dir string

	MaxRunning     int           // commands of one owner at a time; 16
	MaxOutputBytes int64         // of one command, after which only its end is added; 64 MiB
	MaxKept        int           // ended commands and texts, of all owners; 500
	MaxKeptBytes   int64         // their output in all; 1 GiB
	MaxAge         time.Duration // for which they are kept; 24 hours
}

// Manager starts commands and keeps their output. It is safe for concurrent use.
type Manager struct {
	options Options
	work    sync.WaitGroup

	mu          sync.Mutex
	closed      bool
	owners      map[string]*owner
	entries     []*entry // oldest first
	subscribers map[*func(Info)]struct{}
}

// owner lasts until it is released, so that task ids are never used twice.
type owner struct {
	ctx     context.Context
	release context.CancelFunc
	work    sync.WaitGroup // what must end before a release returns

	running, tasks int // guarded by the manager's mu
}

// NewManager returns a manager, which the caller must close.
func NewManager(options Options) (*Manager, error) {
	if err := CheckShell(options.Shell); err != nil {
		return nil, err
	}
	if min(int64(options.MaxRunning), options.MaxOutputBytes, int64(options.MaxKept), options.MaxKeptBytes, int64(options.MaxAge)) < 0 {
		return nil, arenaerr.Configuration.Errorf("a limit in command.Options is negative; leave it zero for its default")
	}
	options.MaxRunning = cmp.Or(options.MaxRunning, 16)
	options.MaxOutputBytes = cmp.Or(options.MaxOutputBytes, 64<<20)
	options.MaxKept = cmp.Or(options.MaxKept, 500)
	options.MaxKeptBytes = cmp.Or(options.MaxKeptBytes, 1<<30)
	options.MaxAge = cmp.Or(options.MaxAge, 24*time.Hour)
	return &Manager{options: options, owners: map[string]*owner{}, subscribers: map[*func(Info)]struct{}{}}, nil
}

// Shell returns the program that runs commands, and what a model should know of its syntax.
func (m *Manager) Shell() (program, notes string) {
	s := m.shell()
	return s.Path(), s.Notes()
}

// SetShell replaces Options.Shell for later commands. The tools' descriptions name
// the shell, so get the tools again.
func (m *Manager) SetShell(name string) error {
	if err := CheckShell(name); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.options.Shell = name
	return nil
}

// CheckShell says why a name cannot be Options.Shell, if it cannot.
func CheckShell(name string) error {
	if name == "" {
		return nil
	}
	return shell.Shell(name).Check()
}

func (m *Manager) shell() shell.Shell {
	m.mu.Lock()
	defer m.mu.Unlock()
	return shell.Shell(m.options.Shell)
}

type ownerKey struct{}

// WithOwner returns a context whose commands belong to owner, such as a session's
// id. Without one they belong to the workspace.
func WithOwner(ctx context.Context, owner string) context.Context {
	return context.WithValue(ctx, ownerKey{}, owner)
}

// WithEnv returns a context in which bash, commands, terminals, Git and language
// servers get these variables, over those that they inherit.
func WithEnv(ctx context.Context, env map[string]string) context.Context {
	return shell.WithEnv(ctx, env)
}

// Owner returns whose commands a call with ctx sees: the one named by [WithOwner],
// else the workspace's folder.
func (m *Manager) Owner(ctx context.Context) string {
	if owner, _ := ctx.Value(ownerKey{}).(string); owner != "" {
		return owner
	}
	if w, err := toolkit.Workspace(ctx, m.options.Workspace); err == nil {
		return w.Dir()
	}
	return ""
}

// Subscribe has notify called when a command starts, ends or is removed. To follow
// its output, use [Manager.Read] with a wait. Calls come concurrently, from
// whichever goroutine made the change, and must not block or close the manager.
func (m *Manager) Subscribe(notify func(Info)) (unsubscribe func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subscribers[&notify] = struct{}{}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.subscribers, &notify)
	}
}

func (m *Manager) publish(info Info) {
	m.mu.Lock()
	subscribers := slices.Collect(maps.Keys(m.subscribers))
	m.mu.Unlock()
	for _, notify := range subscribers {
		(*notify)(info)
	}
}

// enter returns the named owner, which is not released before leave is called.
func (m *Manager) enter(name string) (o *owner, leave func(), err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, nil, arenaerr.Closed.Errorf("the command manager is closed")
	}
	if o = m.owners[name]; o == nil {
		o = new(owner)
		o.ctx, o.release = context.WithCancel(context.Background())
		m.owners[name] = o
	}
	o.work.Add(1)
	m.work.Add(1)
	return o, func() { o.work.Done(); m.work.Done() }, nil
}

// Attend runs watch in the background, with a context that ends when the owner of
// ctx is released. It is for looking after a process that was started elsewhere.
func (m *Manager) Attend(ctx context.Context, watch func(context.Context)) {
	o, leave, err := m.enter(m.Owner(ctx))
	if err != nil {
		ended, end := context.WithCancel(ctx)
		end()
		watch(ended)
		return
	}
	go func() {
		defer leave()
		watch(o.ctx)
	}()
}

// Release stops all that an owner has running, waits for that, and forgets its
// output. Call it when a session closes.
func (m *Manager) Release(owner string) {
	m.mu.Lock()
	o := m.owners[owner]
	delete(m.owners, owner)
	m.mu.Unlock()
	if o != nil {
		o.release()
		o.work.Wait()
		m.remove(func(e *entry) bool { return e.owner == o })
	}
}

// Close releases every owner. When it returns, no goroutine or spooled output is left.
func (m *Manager) Close() error {
	m.mu.Lock()
	m.closed = true
	for _, o := range m.owners {
		o.release()
	}
	m.mu.Unlock()
	m.work.Wait()
	m.remove(func(*entry) bool { return true })
	return nil
}
