package shell

import (
	"context"
	"io"
	"time"
)

// Command is a script, and where and how long to run it.
type Command struct {
	Place
	Shell   Shell
	Script  string
	Timeout time.Duration
	Feed    *Feed // also gets the output as it comes; may be nil
}

// End says why a command is over.
type End int

// The ways in which a command ends.
const (
	Exited End = iota
	TimedOut
	Cancelled
)

// Outcome is what became of a command.
type Outcome struct {
	End            End
	ExitCode       int // only if it exited
	Stdout, Stderr Output
	Duration       time.Duration
	Linger         func(context.Context) // see [Process.Linger]
}

// Run runs a command to its end. It returns an error only if the command did not start.
func Run(ctx context.Context, command Command) (Outcome, error) {
	program, err := command.Shell.Program(command.Place, command.Script, nil)
	if err != nil {
		return Outcome{}, err
	}
	var stdout, stderr capture
	program.Stdout, program.Stderr = &stdout, &stderr
	if feed := command.Feed; feed != nil {
		program.Stdout, program.Stderr = io.MultiWriter(&stdout, feedStream{feed, 0}), io.MultiWriter(&stderr, feedStream{feed, 1})
	}
	limited, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	started := time.Now()
	process, err := Start(limited, program)
	if err != nil {
		return Outcome{}, err
	}
	exit, err := process.Wait()
	if err != nil {
		return Outcome{}, err
	}

	home := mappingOf(command.Workspace)
	outcome := Outcome{Stdout: stdout.output(home), Stderr: stderr.output(home), Duration: time.Since(started), Linger: process.Linger}
	switch {
	case ctx.Err() != nil:
		if !exit.Stopped { // the shell had gone by then, but perhaps not its children
			process.Linger(ctx)
		}
		outcome.End = Cancelled
	case exit.Stopped:
		outcome.End = TimedOut
	default:
		outcome.ExitCode = exit.Code
	}
	return outcome, nil
}
