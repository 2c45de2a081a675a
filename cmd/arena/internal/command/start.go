package command

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/model"
)

// loadSettings reads the settings for a workspace, and tells the user what it left out.
func loadSettings(workspaceDir string) (*config.Settings, error) {
	settings, err := config.Load(workspaceDir)
	if err != nil {
		return nil, err
	}
	for _, notice := range settings.Notices {
		terminal.Notify("%s", notice)
	}
	return settings, nil
}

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

func workspaceFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "workspace", ".", "the project's `folder`")
}

func allowNetworkFlag(cmd *cobra.Command, options *app.Options) {
	cmd.Flags().BoolVar(&options.AllowNetwork, "allow-network", false, "let commands have the network, and fetch_page any public address, without asking")
}

func allowFlags(cmd *cobra.Command, options *app.Options) {
	allowNetworkFlag(cmd, options)
	cmd.Flags().BoolVar(&options.AllowUnsandboxed, "allow-unsandboxed", false, "with nobody to ask, run commands even where there is no sandbox")
}

// withTools runs a command that needs the pipeline for a folder, and no model.
func withTools(ctx context.Context, dir string, options app.Options, use func(*app.App, *workspace.Workspace) error) error {
	folder, err := workspace.New(dir, workspace.Options{})
	if err != nil {
		return err
	}
	settings, err := config.LoadUser()
	if err != nil {
		return err
	}
	options.Guest, options.NoAutomaticWidgets = true, true
	a, err := app.Open(ctx, settings, options)
	if err != nil {
		return err
	}
	err = use(a, folder)
	return cmp.Or(err, a.Close())
}

// reportSandbox says how commands in a folder are less than fully confined, and
// for those that are not confined at all, what becomes of them.
func reportSandbox(a *app.App, folder *workspace.Workspace, consequence string) {
	if err := a.Sandbox.Check(folder); err != nil {
		terminal.Notify("%v; %s", err, consequence)
	} else if a.HoldsPolicy(folder) {
		terminal.Notify("the policy file is in %s, where a command could change it, so one that no rule allows needs approval there", folder.Dir())
	}
	for _, gap := range a.Sandbox.Gaps() {
		terminal.Notify("the sandbox has a gap. %s", gap)
	}
}

// reportUnusedTools names the files of further workspaces that are not loaded: a process
// has one set of tools, and one project's would then run in every other.
func reportUnusedTools(a *app.App, first *workspace.Workspace, further []string) {
	loaded := a.Places(first)
	for _, dir := range further {
		folder, err := workspace.New(dir, workspace.Options{})
		if err != nil || folder.Dir() == first.Dir() { // the server refuses one that is not there
			continue
		}
		for _, path := range a.Places(folder).WorkspaceSources() {
			terminal.Notify("%s is not loaded: scripts and MCP servers come only from %s and from the first workspace, %s", path, loaded.Home, loaded.Workspace)
		}
	}
}
