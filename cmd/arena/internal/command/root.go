// Package command has arena's commands: their flags and their output.
package command

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
)

// Root returns arena -p, with every other command below it.
func Root() *cobra.Command {
	root := promptCommand()
	root.AddCommand(serveCommand())
	root.Version = version()
	root.SetVersionTemplate("arena {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(usageError)
	return root
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return strings.TrimPrefix(build.Main.Version, "v")
	}
	return "(devel)"
}

func usageError(cmd *cobra.Command, cause error) error {
	return arenaerr.Validation.Errorf("%w; see %s --help", cause, cmd.CommandPath())
}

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
