// Command arena serves an agent over HTTP, or runs one prompt in a folder.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/arena/arena/cmd/arena/internal/command"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/executor/document"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/script"
)

func main() {
	// Commands, scripts and the PDF reader run in this binary, started again.
	sandbox.Main()
	script.Main()
	document.Main()
	if err := run(); err != nil {
		terminal.Notify("%v", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal does not wait
	// With this, a closed pipe fails the write, and the turn still gets its end.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return command.Root().ExecuteContext(ctx)
}
