package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/server"
)

// windowsAddressInUse is WSAEADDRINUSE, which Go does not map to EADDRINUSE.
const windowsAddressInUse = syscall.Errno(10048)

type serveFlags struct {
	host       string
	port       int
	workspace  string // the first of workspaces
	workspaces []string
	open       bool
	tunnel     string
	options    app.Options
}

func serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve chat sessions over HTTP",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if flags.workspaces, err = withRoots(cmd, flags.workspaces); err != nil {
				return err
			}
			flags.options.Gateway = true
			flags.workspace = flags.workspaces[0]
			err = serve(cmd.Context(), flags)
			if errors.Is(err, context.Canceled) { // told to stop while starting
				return nil
			}
			return err
		},
	}
	cmd.Flags().StringVar(&flags.host, "host", "127.0.0.1", "`address` to listen on; beyond loopback it needs ARENA_TOKEN")
	cmd.Flags().IntVar(&flags.port, "port", 3000, "`port` to listen on; 0 is any free one")
	cmd.Flags().StringArrayVar(&flags.workspaces, "workspace", []string{"."},
		"`folder` to trust and serve; may repeat. Chat sessions get a copy of the first, which is created if absent")
	cmd.Flags().BoolVar(&flags.open, "open", false, "open the signed-in console in a browser; if Arena already runs on the port, open that one's")
	cmd.Flags().StringVar(&flags.tunnel, "tunnel", "", "`name` of a Cloudflare tunnel to run with cloudflared, which reaches only /mcp")
	allowNetworkFlag(cmd, &flags.options)
	return cmd
}

func serve(ctx context.Context, flags serveFlags) (err error) {
	paceCollections(ctx)
	settings, err := loadSettings(flags.workspace)
	if err != nil {
		return err
	}
	host := strings.Trim(flags.host, "[]")
	listener, err := listen(host, flags.port, settings.APIToken != "")
	if flags.open && isInUse(err) {
		return openRunning(ctx, settings, host, flags, err)
	} else if err != nil {
		return err
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	viewListener, err := bind(&net.TCPAddr{IP: address.IP, Zone: address.Zone, Port: settings.ViewPort}, "ARENA_VIEW_PORT")
	if err != nil {
		return err
	}
	defer viewListener.Close()
	folder, err := makeWorkspace(flags.workspace)
	if err != nil {
		return err
	}
	if flags.options.Model, err = chooseModel(settings, ""); err != nil {
		return err
	}
	a, err := app.Open(ctx, settings, flags.options)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, a.Close()) }()
	options := serverOptions(a, settings, flags.workspace)
	options.ViewListener, options.MoreWorkspaces = viewListener, flags.workspaces[1:]
	if options.GatewayListener, err = listenForGateway(ctx, a.Gateway); err != nil {
		return err
	}
	web, err := server.New(options)
	if err != nil {
		return err
	}
	stopMetrics, err := serveMetrics(a, web, address, settings.Operations.MetricsPort)
	if err != nil {
		return err
	}
	defer stopMetrics()
	reportStart(a, folder)
	reportUnusedTools(a, folder, flags.workspaces[1:])
	if err := a.FollowTools(ctx, folder); err != nil {
		return err
	}
	if err := reachOut(ctx, web, a, host, address.Port, flags); err != nil {
		return err
	}
	origin := func(host string) string { return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) }
	reachable := host
	if host == "" || address.IP.IsUnspecified() {
		reachable = "localhost"
	}
	link, err := web.SignInLink(ctx, origin(reachable))
	if err != nil {
		return err
	}
	if !settings.Operations.JSONLogs { // those are shipped to others
		terminal.Notify("sign in as the operator, once and within ten minutes, at %s", link)
	}
	fmt.Println("arena serve listening on", origin(cmp.Or(host, "localhost")))
	return web.Serve(drained(ctx, a.Host, settings.Operations.Drain), listener)
}

// reportStart says what this server lacks.
func reportStart(a *app.App, folder *workspace.Workspace) {
	if err := model.Ready(a.Host.Model()); err != nil {
		terminal.Notify("%v", err)
	}
	if a.Sandbox.Exists() {
		reportSandbox(a, folder, "/query runs only the commands that a rule allows, while chat sessions are confined in their own copies")
	} else {
		reportSandbox(a, folder, "sessions ask before each command")
	}
}

func serverOptions(a *app.App, settings *config.Settings, workspaceDir string) server.Options {
	return server.Options{
		Host:    a.Host,
		Gateway: a.Gateway,
		Console: server.ConsoleOptions{
			Policy: a.Policy, Cloudflared: settings.UserGetenv("ARENA_CLOUDFLARED"),
			ToolProblems: func() []string { return a.Toolbox.Problems() }, // the tools are loaded before a request is served
		},
		Workspace:       workspaceDir,
		EmptyWorkspaces: settings.EmptyWorkspaces,
		CopyLimits: workspace.CopyLimits{
			MaxFiles: settings.WorkspaceMaxFiles,
			MaxBytes: settings.WorkspaceMaxBytes,
			Skip:     settings.OwnDirs(),
		},
		Tenant:            settings.Tenant,
		Sandboxed:         a.Sandbox.Exists(),
		APIToken:          settings.APIToken,
		GatewayToken:      settings.GatewayToken,
		TokenRefreshLimit: settings.TokenRefreshLimit,
		AllowedHosts:      settings.AllowedHosts,
		AllowedOrigins:    settings.AllowedOrigins,
		MaxConnections:    settings.MaxConnections,
		ViewOrigin:        settings.ViewOrigin,
		RateLimits: server.RateLimits{
			LocalSessions:  settings.LocalSessionsPerMinute,
			RemoteSessions: settings.RemoteSessionsPerMinute,
			FailedSignIns:  settings.FailedSignInsPerMinute,
		},
		Logger: a.Logger,
	}
}

// listen binds the very address that it has judged, so a name is resolved once.
func listen(host string, port int, hasToken bool) (net.Listener, error) {
	if port < 0 || port > 65535 {
		return nil, arenaerr.Validation.Errorf("--port must be between 0 and 65535, not %d", port)
	}
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, arenaerr.Validation.Errorf("--host must be an address or a name of this machine, with no port: %w", err)
	}
	if !hasToken && !address.IP.IsLoopback() {
		return nil, arenaerr.Configuration.Errorf(
			"with --host %q other machines could run commands here: set ARENA_TOKEN to a long random secret, or use --host 127.0.0.1", host)
	}
	return bind(address, "--port")
}

func isInUse(err error) bool {
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse)
}

func errInUse(port int, setting string) error {
	refusal := arenaerr.Configuration.Errorf("port %d is already in use: stop what listens on it, or choose another with %s", port, setting)
	refusal.Cause = syscall.EADDRINUSE
	return refusal
}

// bind listens on an address, whose port the named setting chose.
func bind(address *net.TCPAddr, setting string) (net.Listener, error) {
	listener, err := net.ListenTCP("tcp", address)
	if isInUse(err) {
		return nil, errInUse(address.Port, setting)
	} else if err != nil {
		return nil, arenaerr.Configuration.Errorf("%w: check --host and %s", err, setting)
	}
	return listener, nil
}

// makeWorkspace opens the folder of --workspace, and creates it if it is absent.
func makeWorkspace(dir string) (*workspace.Workspace, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, arenaerr.Configuration.Errorf("--workspace must name a folder, or one that can be created: %w", err)
	}
	return workspace.New(dir, workspace.Options{})
}
