package command

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/cmd/arena/internal/toolbox"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/executor/workspace"
)

const descriptionWidth = 70

func toolsNewCommand() *cobra.Command {
	var dir string
	var typescript, global, asJSON bool
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working script tool to start from",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withTools(cmd.Context(), dir, app.Options{}, func(a *app.App, folder *workspace.Workspace) error {
				if route, _ := a.Host.Tools().Route(args[0]); route.Tool != nil {
					return arenaerr.Conflict.Errorf("Arena has a tool named %s already: choose another name", args[0])
				}
				places := a.Places(folder)
				into := places.WorkspaceTools()
				if global {
					into = places.HomeTools()
				}
				path, err := script.Scaffold(into, args[0], script.ScaffoldOptions{TypeScript: typescript})
				if err != nil {
					return err
				}
				if into != places.HomeTools() {
					if err := toolbox.TrustScript(cmd.Context(), places, a.Pins(), path); err != nil {
						return err
					}
					terminal.Notify("the file is trusted as it is; after each change to it, run arena trust")
				}
				return report(asJSON, map[string]string{"path": path}, "Wrote %s. Try it with: arena tools call %s", path, args[0])
			})
		},
	}
	cmd.Flags().BoolVar(&typescript, "ts", false, "write TypeScript")
	cmd.Flags().BoolVar(&global, "global", false, "put it in Arena's home, for every project")
	workspaceFlag(cmd, &dir)
	return withJSON(cmd, &asJSON)
}

func toolsListCommand() *cobra.Command {
	var dir string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the tools with their sources, and say why any is missing",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withTools(cmd.Context(), dir, app.Options{}, func(a *app.App, folder *workspace.Workspace) error {
				if err := a.LoadTools(cmd.Context(), folder, true); err != nil {
					return err
				}
				if asJSON {
					return terminal.WriteJSON(os.Stdout, map[string]any{
						"tools": a.Host.Tools().List(), "servers": list(a.Toolbox.Servers()), "diagnostics": list(a.Toolbox.Problems()),
					})
				}
				return printTools(a)
			})
		},
	}
	workspaceFlag(cmd, &dir)
	return withJSON(cmd, &asJSON)
}

func printTools(a *app.App) error {
	tools := terminal.NewTable(os.Stdout, "TOOL", "SOURCE", "DESCRIPTION")
	for _, tool := range a.Host.Tools().List() {
		summary, _, _ := strings.Cut(tool.Description, "\n")
		if tool.Hints.WidgetOnly {
			summary = "(for widgets) " + summary
		}
		tools.Row(tool.Name, cmp.Or(tool.Source, "host"), terminal.Shorten(summary, descriptionWidth))
	}
	err := tools.End("there are no tools")
	if statuses := a.Toolbox.Servers(); len(statuses) > 0 {
		fmt.Println()
		servers := terminal.NewTable(os.Stdout, "MCP SERVER", "STATE", "TOOLS")
		for _, server := range statuses {
			servers.Row(server.Name, string(server.State), fmt.Sprint(len(server.Tools)))
		}
		err = cmp.Or(err, servers.End(""))
	}
	for _, problem := range a.Toolbox.Problems() {
		terminal.Notify("%s", problem)
	}
	return err
}
