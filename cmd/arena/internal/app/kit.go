package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/policy"
)

// workspaceTools have background tasks among them, unless the settings leave those out.
func (a *App) workspaceTools(options builtin.Options) (_ []executor.ToolExecutor, err error) {
	if !slices.Contains(a.settings.Without, kit.Tasks) {
		a.commands, err = command.NewManager(command.Options{Sandbox: a.Sandbox.box})
	}
	options.Commands = a.commands
	return builtin.Tools(options), err
}

// startHost returns a host whose sessions the kit equips.
func (a *App) startHost(ctx context.Context, core agent.Options) (_ *agent.Host, err error) {
	core.Models, core.Compaction = kit.Models(core.Model, a.settings.Getenv), a.settings.Compaction
	options := kit.Options{
		Home: a.settings.Home, Commands: a.commands, Without: a.settings.Without, ChatMemory: a.settings.ChatMemory,
		Library:      skill.NewLibrary(filepath.Join(filepath.Dir(a.settings.StorePath()), "skills"), a.store),
		MaxSubagents: a.settings.MaxSubagents, BareProfiles: []string{policy.Gateway},
	}
	if home, err := os.UserHomeDir(); err == nil {
		options.SkillFolders = []string{filepath.Join(home, ".agents", "skills")}
	}
	if project, err := workspace.New(a.settings.Workspace, workspace.Options{}); err == nil && a.settings.Workspace != "" {
		options.Project = filepath.Join(project.Dir(), project.SoleRepository())
	}
	if a.Kit, err = kit.New(ctx, core, options); err != nil {
		return nil, err
	}
	return a.Kit.Host(), nil
}
