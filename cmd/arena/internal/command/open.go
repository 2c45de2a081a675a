package command

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"

	"github.com/cli/browser"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server"
)

// openConsole shows the signed-in console of the server at a host and port. It may
// last as long as the browser does.
func openConsole(ctx context.Context, kept store.Settings, host string, port int) error {
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	link, err := server.ConsoleLink(ctx, kept, net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return err
	}
	browser.Stdout = os.Stderr // stdout has one line, for programs
	if err := browser.OpenURL(link); err != nil {
		terminal.Notify("no browser could be opened (%v); the console is at %s", err, link)
	}
	return nil
}

// openRunning is for a port that cannot be had. If no Arena of this home is there,
// it returns that refusal.
func openRunning(ctx context.Context, settings *config.Settings, host string, flags serveFlags, refusal error) error {
	db, err := app.OpenStore(ctx, settings)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := openConsole(ctx, db, host, flags.port); errors.Is(err, arenaerr.NotFound) {
		return refusal
	} else if err != nil {
		return err
	}
	terminal.Notify("Arena is already running on port %d, with the workspaces and flags that it was started with", flags.port)
	return nil
}

// reachOut starts what --tunnel and --open ask for, for a server that is about to answer.
func reachOut(ctx context.Context, web *server.Server, a *app.App, host string, port int, flags serveFlags) error {
	if flags.tunnel != "" {
		if err := web.StartTunnel(server.TunnelOptions{Name: flags.tunnel}); err != nil {
			return arenaerr.From(err, arenaerr.Configuration).Code.Errorf("--tunnel: %w", err)
		}
		terminal.Notify("started the tunnel %s; the console has its state and its log", flags.tunnel)
	}
	if flags.open {
		go func() { // nobody waits for it, since the browser may outlive the server
			if err := openConsole(ctx, a.Host.Store(), host, port); err != nil && ctx.Err() == nil {
				terminal.Notify("the console could not be opened: %v", err)
			}
		}()
	}
	return nil
}
