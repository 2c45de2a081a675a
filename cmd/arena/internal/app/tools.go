package app

import (
	"context"
	"log/slog"
	"strings"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/cmd/arena/internal/toolbox"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/store"
)

// Pins returns what the user has trusted.
func (a *App) Pins() *trust.Pins { return trust.New(a.store) }

// Places returns where the tools for a folder come from.
func (a *App) Places(folder *workspace.Workspace) toolbox.Places {
	return toolbox.Places{Home: a.settings.Home, Workspace: folder.Dir()}
}

// LoadTools adds the script tools and MCP servers for a folder, and waits for the
// servers within a bound. Unless quiet, it says what is wrong with any of them.
func (a *App) LoadTools(ctx context.Context, folder *workspace.Workspace, quiet bool) error {
	if err := a.openToolbox(ctx, folder, quiet); err != nil {
		return err
	}
	a.awaitServers(ctx)
	return nil
}

// FollowTools is LoadTools for a server: it keeps the tools up to date, and waits
// only if a call from before the restart may be about to need one of them.
func (a *App) FollowTools(ctx context.Context, folder *workspace.Workspace) error {
	if err := a.openToolbox(ctx, folder, false); err != nil {
		return err
	}
	if len(a.Toolbox.Servers()) > 0 {
		waiting, err := a.store.Store.List(ctx, store.Query{Status: store.Waiting, WithHidden: true, Limit: 1})
		if err != nil {
			return err
		}
		if len(waiting) > 0 {
			a.awaitServers(ctx)
		}
	}
	close(a.store.toolsLoaded)
	a.Toolbox.Follow()
	return nil
}

func (a *App) openToolbox(ctx context.Context, folder *workspace.Workspace, quiet bool) (err error) {
	options := toolbox.Options{
		Places: a.Places(folder), Getenv: a.settings.UserGetenv, Pins: a.Pins(), Pool: a.pool,
		Tools: a.Host.Tools(), Widgets: a.Host.WidgetTypes(), Version: runtime.Version(),
		Logger: a.Logger, Notify: func(problem string) { terminal.Notify("%s", problem) },
	}
	if quiet {
		options.Logger, options.Notify = slog.New(slog.DiscardHandler), func(string) {}
	}
	a.Toolbox, err = toolbox.Open(ctx, options)
	return err
}

func (a *App) awaitServers(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, a.settings.MCPWait)
	defer cancel()
	if late := a.Toolbox.Await(bounded); late != nil && ctx.Err() == nil {
		terminal.Notify("going on without the MCP servers that have not connected after %v (ARENA_MCP_WAIT): %s",
			a.settings.MCPWait, strings.Join(late, ", "))
	}
}

// gatedStore keeps waiting sessions from a starting host until it has all its tools.
// It would resume a call that was approved meanwhile, and not find the tool.
type gatedStore struct {
	store.Store
	toolsLoaded chan struct{} // nil for a guest, which resumes nothing
}

func newGatedStore(db store.Store, resumes bool) *gatedStore {
	if !resumes {
		return &gatedStore{Store: db}
	}
	return &gatedStore{db, make(chan struct{})}
}

func (s *gatedStore) List(ctx context.Context, query store.Query) ([]store.Session, error) {
	if s.toolsLoaded != nil && query.Status == store.Waiting {
		select {
		case <-s.toolsLoaded:
		case <-ctx.Done():
		}
	}
	return s.Store.List(ctx, query)
}
