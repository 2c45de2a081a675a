package command

import (
	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/model"
)

const allowNetworkUsage = "let commands that want the network have it, without asking"

// chooseModel returns the named model, or else that of the settings.
func chooseModel(settings *config.Settings, name string) (model.Model, error) {
	chosen, err := model.FromEnv(name, settings.Getenv)
	if err != nil {
		return nil, settings.Locate(err)
	}
	if model.Scripted(chosen) {
		terminal.Notify("%s is a scripted demo, not a real model: it plays the same script whatever you ask", chosen.Name())
	}
	return chosen, nil
}

// reportSandbox says how commands in a folder are less than fully confined, and
// for those that are not confined at all, what becomes of them.
func reportSandbox(a *app.App, folder *workspace.Workspace, consequence string) {
	if err := a.Sandbox.Check(folder); err != nil {
		terminal.Notify("%v; %s", err, consequence)
	}
	for _, gap := range a.Sandbox.Gaps() {
		terminal.Notify("the sandbox has a gap. %s", gap)
	}
}
