// Package app wires the library together, the same way for every command.
package app

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store/sqlite"
	"github.com/arena/arena/widget"
)

// closePatience is how long running turns get to end when a command is done.
const closePatience = 10 * time.Second

// Options are what differs between commands.
type Options struct {
	Model              model.Model
	Guest              bool // see agent.Options
	AllowNetwork       bool
	AllowUnsandboxed   bool
	NoAutomaticWidgets bool
}

// App is a host with its store, its tools and what governs them.
type App struct {
	Host    *agent.Host
	Policy  *policy.Policy
	Sandbox Sandbox
	Logger  *slog.Logger

	store *sqlite.Store
}

// Open returns an app, which the caller closes.
func Open(ctx context.Context, settings *config.Settings, options Options) (_ *App, err error) {
	rules, err := loadRules(settings)
	if err != nil {
		return nil, err
	}
	a := &App{Logger: newLogger(settings.Debug)}
	if a.Sandbox, err = newSandbox(settings); err != nil {
		return nil, err
	}
	if a.store, err = OpenStore(ctx, settings); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, a.store.Close())
		}
	}()
	a.Policy, err = policy.New(policy.Options{Settings: a.store, Rules: append(rules, policy.Defaults(policy.Environment{
		Sandboxed:        func(ctx context.Context) bool { return a.Sandbox.box.Check(workspace.FromContext(ctx)) == nil },
		AllowNetwork:     options.AllowNetwork,
		AllowUnsandboxed: options.AllowUnsandboxed,
		Home:             settings.Home,
	})...)})
	if err != nil {
		return nil, err
	}
	widgetTypes := builtin.WidgetTypes()
	tools, err := executor.NewMux(builtin.Tools(builtin.Options{
		Sandbox: a.Sandbox.box, WidgetTypes: widgetTypes, NoAutomaticWidgets: options.NoAutomaticWidgets,
	})...)
	if err != nil {
		return nil, err
	}
	a.Host, err = agent.NewHost(ctx, agent.Options{
		Model: options.Model,
		Runtime: runtime.Options{
			ToolExecutor: tools, WidgetTypes: widgetTypes, WidgetBudget: widget.Budget{MaxInstances: settings.MaxWidgets},
			Policy: a.Policy, Debug: settings.Debug, Logger: a.Logger,
		},
		Store:                a.store,
		SessionsDir:          settings.SessionsDir(),
		MaxSteps:             settings.MaxSteps,
		MaxIdenticalFailures: settings.MaxIdenticalFailures,
		MaxTools:             settings.MaxTools,
		ApprovalTTL:          settings.ApprovalTTL,
		Retention:            settings.Retention,
		RemovingWorkspace:    a.forgetCaches,
		Secrets:              settings.Secrets(),
		Guest:                options.Guest,
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// OpenStore opens the tenant's store, for a command that needs nothing else.
func OpenStore(ctx context.Context, settings *config.Settings) (*sqlite.Store, error) {
	return sqlite.Open(ctx, settings.StorePath(), sqlite.Options{SurvivePowerLoss: settings.SurvivePowerLoss})
}

func (a *App) forgetCaches(w *workspace.Workspace) {
	if err := a.Sandbox.box.Forget(w); err != nil {
		a.Logger.Warn("a deleted session's tool caches remain", "error", err)
	}
}

func newLogger(debug bool) *slog.Logger {
	level := slog.LevelInfo
	if debug {
		level = slog.LevelDebug
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}

// Close ends what still runs, and then lets go of the store.
func (a *App) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	return errors.Join(a.Host.Close(ctx), a.store.Close())
}
