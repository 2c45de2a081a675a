// Command arena serves an agent over HTTP, or runs one prompt in a folder.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	arenaerr "github.com/arena/arena/errors"
)

func main() {
	if err := run(); err != nil {
		notify("%v", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal does not wait
	// With this, a closed pipe fails the write, and the turn still gets its end.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root := promptCommand()
	root.AddCommand(serveCommand())
	root.Version = version()
	root.SetVersionTemplate("arena {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(usageError)
	return root.ExecuteContext(ctx)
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

// notify writes one line to stderr, whatever a provider or a file put in it.
func notify(format string, args ...any) {
	text := strings.Map(func(r rune) rune {
		if r < ' ' {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	fmt.Fprintln(os.Stderr, "arena:", text)
}
