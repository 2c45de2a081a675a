// Package app wires the library together, the same way for every command.
package app

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/toolbox"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/lsp"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/observe/prometheus"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server"
	"github.com/arena/arena/widget"
)

// closePatience is how long running turns get to end when a command is done.
const closePatience = 10 * time.Second

// Options are what differs between commands.
type Options struct {
	Model              model.Model // nil for a command that runs no turn
	Guest              bool        // see agent.Options
	AllowNetwork       bool
	AllowUnsandboxed   bool
	NoAutomaticWidgets bool
	Gateway            bool // for a command that serves MCP clients
	// Confirm, if set, gets each decision to ask, and returns the one to use.
	Confirm func(context.Context, runtime.Request, runtime.Decision) runtime.Decision
}

// App is a host with its store, its tools and what governs them.
type App struct {
	Host    *agent.Host
	Kit     *kit.Kit // equips the host's sessions
	Policy  *policy.Policy
	Sandbox Sandbox
	Toolbox *toolbox.Toolbox // nil until LoadTools or FollowTools
	Gateway *server.Gateway  // nil unless the options ask for it
	Logger  *slog.Logger
	Metrics *prometheus.Metrics // nil unless they are wanted

	settings  *config.Settings
	store     *gatedStore
	hub       *observe.Hub
	pool      *script.Pool
	languages *lsp.Pool
	commands  *command.Manager
}

// Open returns an app with the built-in tools, which the caller closes.
func Open(ctx context.Context, settings *config.Settings, options Options) (*App, error) {
	rules, err := loadRules(settings)
	if err != nil {
		return nil, err
	}
	box, err := newSandbox(settings)
	if err != nil {
		return nil, err
	}
	if options.Model != nil {
		// Such a command reports the gaps, and the process that finds them can run
		// while the store opens.
		var trying sync.WaitGroup
		defer trying.Wait()
		trying.Go(func() { box.Gaps() })
	}
	return open(ctx, settings, options, func(a *App) (runtime.Options, error) {
		a.Sandbox = box
		return a.pipeline(rules, options)
	})
}

// OpenRecords returns a guest that reads the store and records answers. It has no
// tools, so it needs no policy, and a broken one does not stand in its way.
func OpenRecords(ctx context.Context, settings *config.Settings) (*App, error) {
	return open(ctx, settings, Options{Guest: true}, func(*App) (runtime.Options, error) {
		return runtime.Options{ToolExecutor: new(executor.Mux)}, nil
	})
}

func open(ctx context.Context, settings *config.Settings, options Options, pipeline func(*App) (runtime.Options, error)) (_ *App, err error) {
	db, err := OpenStore(ctx, settings)
	if err != nil {
		return nil, err
	}
	a := &App{Logger: newLogger(settings, !options.Guest), settings: settings, store: newGatedStore(db, !options.Guest)}
	defer func() {
		if err != nil {
			err = errors.Join(err, a.Close())
		}
	}()
	calls, err := pipeline(a)
	if err != nil {
		return nil, err
	}
	calls.Debug, calls.Logger = settings.Debug, a.Logger
	if options.Model == nil {
		if options.Model, err = model.FromEnv("", func(string) string { return "" }); err != nil {
			return nil, err
		}
	}
	if !options.Guest {
		if a.hub, err = a.newHub(); err != nil {
			return nil, err
		}
	}
	if options.Gateway {
		if a.Gateway, err = a.newGateway(); err != nil {
			return nil, err
		}
	}
	a.Host, err = a.startHost(ctx, agent.Options{
		Equip:                a.withGateway(nil),
		Model:                options.Model,
		Runtime:              calls,
		Store:                a.store,
		SessionsDir:          settings.SessionsDir(),
		MaxSteps:             settings.MaxSteps,
		MaxIdenticalFailures: settings.MaxIdenticalFailures,
		MaxTools:             settings.MaxTools,
		ApprovalTTL:          settings.ApprovalTTL,
		Retention:            settings.Retention,
		RemovingWorkspace:    a.forgetCaches,
		Observations:         a.hub,
		Secrets:              settings.Secrets(),
		Guest:                options.Guest,
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// pipeline chooses the tools, and what governs them.
func (a *App) pipeline(rules []policy.Rule, options Options) (_ runtime.Options, err error) {
	if a.Policy, err = a.newPolicy(rules, options); err != nil {
		return runtime.Options{}, err
	}
	if a.pool, err = script.NewPool(script.Options{}); err != nil {
		return runtime.Options{}, err
	}
	widgetTypes := builtin.WidgetTypes()
	own, err := a.builtinTools(builtin.Options{WidgetTypes: widgetTypes, NoAutomaticWidgets: options.NoAutomaticWidgets})
	if err != nil {
		return runtime.Options{}, err
	}
	own = append(own, a.codeTools()...)
	tools, err := executor.NewMux(append(own, script.Tool(a.pool))...)
	return runtime.Options{
		ToolExecutor: tools,
		Policy:       confirming(a.Policy, options),
		WidgetTypes:  widgetTypes,
		WidgetBudget: widget.Budget{MaxInstances: a.settings.MaxWidgets},
	}, err
}

func (a *App) forgetCaches(w *workspace.Workspace) {
	if err := a.Sandbox.box.Forget(w); err != nil {
		a.Logger.Warn("a deleted session's tool caches remain", "error", err)
	}
}

// Close ends what still runs, then the tools' processes, and then lets go of the store.
func (a *App) Close() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	if a.Host != nil {
		err = a.Kit.Close(ctx)
	}
	if a.commands != nil {
		err = errors.Join(err, a.commands.Close())
	}
	flushing, abandon := context.WithTimeout(ctx, flushPatience)
	defer abandon()
	_ = a.hub.Close(flushing) // a collector that hangs is no failure of the command
	if a.Gateway != nil {
		err = errors.Join(err, a.Gateway.Close())
	}
	if a.Toolbox != nil {
		err = errors.Join(err, a.Toolbox.Close())
	}
	if a.languages != nil {
		err = errors.Join(err, a.languages.Close())
	}
	if a.pool != nil {
		err = errors.Join(err, a.pool.Close())
	}
	return errors.Join(err, a.store.Close())
}
