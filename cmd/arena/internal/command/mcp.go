package command

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/server"
)

func mcpCommand() *cobra.Command {
	var dir string
	options := app.Options{Guest: true, Gateway: true}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve one MCP client on stdin and stdout",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dirs, err := withRoots(cmd, []string{dir})
			if err == nil {
				err = serveStdio(cmd.Context(), dirs, options)
			}
			if errors.Is(err, context.Canceled) { // told to stop while starting
				return nil
			}
			return err
		},
	}
	workspaceFlag(cmd, &dir)
	allowNetworkFlag(cmd, &options)
	return cmd
}

// withRoots adds ARENA_WORKSPACE_ROOTS to the folders of --workspace, or takes the
// place of that flag's default.
func withRoots(cmd *cobra.Command, dirs []string) ([]string, error) {
	settings, err := config.LoadUser()
	if err != nil {
		return nil, err
	}
	roots, err := settings.WorkspaceRoots()
	if len(roots) > 0 && !cmd.Flags().Changed("workspace") {
		return roots, err
	}
	return append(dirs, roots...), err
}

func serveStdio(ctx context.Context, dirs []string, options app.Options) (err error) {
	folder, err := workspace.New(dirs[0], workspace.Options{})
	if err != nil {
		return err
	}
	settings, err := config.LoadUser()
	if err != nil {
		return err
	}
	a, err := app.Open(ctx, settings, options)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, a.Close()) }()
	reportUnusedTools(a, folder, dirs[1:])
	if err := a.LoadTools(ctx, folder, false); err != nil {
		return err
	}
	a.Toolbox.Follow()
	return a.Gateway.ServeStream(ctx, server.StreamOptions{Host: a.Host, Workspace: dirs[0], MoreWorkspaces: dirs[1:], In: os.Stdin, Out: os.Stdout})
}

// listenForGateway returns the further listener, or nil if the settings want none.
func listenForGateway(ctx context.Context, gateway *server.Gateway) (net.Listener, error) {
	wanted, err := gateway.Address(ctx)
	if wanted == "" {
		return nil, err
	}
	address, err := net.ResolveTCPAddr("tcp", wanted)
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("ARENA_GATEWAY_HOST: %w", err)
	}
	listener, err := net.ListenTCP("tcp", address)
	if isInUse(err) {
		return nil, errInUse(address.Port, "ARENA_GATEWAY_PORT")
	} else if err != nil {
		return nil, arenaerr.Configuration.Errorf("%w: check ARENA_GATEWAY_HOST and ARENA_GATEWAY_PORT", err)
	}
	terminal.Notify("MCP clients can also connect at http://%s/mcp, where nothing else is served", listener.Addr())
	return listener, nil
}
