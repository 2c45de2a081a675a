package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store/sqlite"
)

// closePatience is how long running turns get to end when a command is done.
const closePatience = 10 * time.Second

// app is the library, wired together. Every command that needs sessions opens one.
type app struct {
	logger *slog.Logger
	store  *sqlite.Store
	host   *agent.Host
}

// appOptions are what differs between commands.
type appOptions struct {
	model string // in place of ARENA_MODEL
	guest bool   // see agent.Options
}

// loadSettings reads the settings for a workspace, and tells the user what it left out.
func loadSettings(workspaceDir string) (*config.Settings, error) {
	settings, err := config.Load(workspaceDir)
	if err != nil {
		return nil, err
	}
	for _, notice := range settings.Notices {
		notify("%s", notice)
	}
	return settings, nil
}

func openApp(ctx context.Context, settings *config.Settings, options appOptions) (*app, error) {
	chosen, err := model.FromEnv(options.model, settings.Getenv)
	if err != nil {
		return nil, settings.Locate(err)
	}
	if model.Scripted(chosen) {
		notify("%s is a scripted demo, not a real model: it plays the same script whatever you ask", chosen.Name())
	}
	a := &app{logger: newLogger(settings.Debug)}
	pipeline, err := pipelineOptions(settings, a.logger)
	if err != nil {
		return nil, err
	}
	a.store, err = sqlite.Open(ctx, settings.StorePath(), sqlite.Options{SurvivePowerLoss: settings.SurvivePowerLoss})
	if err != nil {
		return nil, err
	}
	a.host, err = agent.NewHost(ctx, agent.Options{
		Model:                chosen,
		Runtime:              pipeline,
		Store:                a.store,
		SessionsDir:          settings.SessionsDir(),
		MaxSteps:             settings.MaxSteps,
		MaxIdenticalFailures: settings.MaxIdenticalFailures,
		Secrets:              settings.Secrets(),
		Guest:                options.guest,
	})
	if err != nil {
		return nil, errors.Join(err, a.store.Close())
	}
	return a, nil
}

// pipelineOptions chooses the tools, and what governs them.
func pipelineOptions(settings *config.Settings, logger *slog.Logger) (runtime.Options, error) {
	widgetTypes := builtin.WidgetTypes()
	tools, err := executor.NewMux(builtin.Tools(builtin.Options{WidgetTypes: widgetTypes})...)
	if err != nil {
		return runtime.Options{}, err
	}
	return runtime.Options{ToolExecutor: tools, WidgetTypes: widgetTypes, Debug: settings.Debug, Logger: logger}, nil
}

func newLogger(debug bool) *slog.Logger {
	level := slog.LevelInfo
	if debug {
		level = slog.LevelDebug
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}

// close ends what still runs, and then lets go of the store.
func (a *app) close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	return errors.Join(a.host.Close(ctx), a.store.Close())
}
