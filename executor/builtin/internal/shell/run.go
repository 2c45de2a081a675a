// Package shell runs one bash command to its end, with nobody at the keyboard.
package shell

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
)

const (
	// termGrace is how long processes have between being told to stop and being killed.
	termGrace = time.Second
	// drainTime is how long output is awaited once the shell has gone. A process
	// left in the background may keep the pipes open for good.
	drainTime = time.Second
	// StopTime is the longest that [Run] takes to return once its context has ended.
	StopTime = termGrace + drainTime

	maxArgumentBytes = 100_000 // Linux refuses one of 128 KB
)

// Command is a script, and where and how long to run it.
type Command struct {
	Script    string
	Workspace *workspace.Workspace
	Dir       string // the real path of the folder to start in
	Timeout   time.Duration
	Sandbox   *sandbox.Sandbox // nil for none
	Network   bool             // whether the sandbox grants it
	Feed      *Feed            // also gets the output as it comes; may be nil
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
}

// Run runs a command. It returns an error only if the command did not start.
func Run(ctx context.Context, command Command) (Outcome, error) {
	if strings.ContainsRune(command.Script, 0) {
		return Outcome{}, arenaerr.Validation.Errorf(`the command contains a NUL character; write it as \0 with printf`)
	}
	home := mappingOf(command.Workspace)
	script, err := home.toReal(command.Script)
	if err != nil {
		return Outcome{}, err
	}
	limited, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()

	var stdout, stderr capture
	var stopped bool // set before Wait returns
	process, release, err := newProcess(limited, command, script)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { _ = release() }()
	process.Stdout, process.Stderr, process.WaitDelay = &stdout, &stderr, drainTime
	if feed := command.Feed; feed != nil {
		process.Stdout, process.Stderr = io.MultiWriter(&stdout, feedStream{feed, 0}), io.MultiWriter(&stderr, feedStream{feed, 1})
	}
	process.Cancel = func() error {
		stopped = true
		stopAll(process.Process)
		return nil
	}
	started := time.Now()
	if err := process.Start(); err != nil {
		return Outcome{}, arenaerr.From(err, arenaerr.Execution).Code.Errorf("cannot start bash: %w", err)
	}
	if err := process.Wait(); process.ProcessState == nil {
		return Outcome{}, arenaerr.Execution.Errorf("lost track of the command: %w", err)
	}
	if err := release(); err != nil {
		return Outcome{}, err
	}

	outcome := Outcome{Stdout: stdout.output(home), Stderr: stderr.output(home), Duration: time.Since(started)}
	switch {
	case ctx.Err() != nil:
		if !stopped { // the shell had gone by then, but perhaps not its children
			stopAll(process.Process)
		}
		outcome.End = Cancelled
	case stopped:
		outcome.End = TimedOut
	default:
		outcome.ExitCode = exitCode(process.ProcessState)
	}
	return outcome, nil
}

// newProcess is the one place that decides what runs a script, and with what.
// Once the process has ended, release fails if the sandbox kept it from running.
func newProcess(ctx context.Context, command Command, script string) (process *exec.Cmd, release func() error, err error) {
	process = exec.CommandContext(ctx, "bash", bashArguments(script)...)
	process.Dir = command.Dir
	process.SysProcAttr = detached()
	env := overrides(command.Workspace.Dir(), command.Dir)
	if command.Sandbox == nil {
		process.Env = append(inherited(), env...)
		return process, func() error { return nil }, nil
	}
	confinement, err := command.Sandbox.Wrap(process, sandbox.Grant{Workspace: command.Workspace, Network: command.Network, Env: env})
	if err != nil {
		return nil, nil, err
	}
	return process, confinement.Close, nil
}

// bashArguments ask for no login shell: /etc/profile would reset PATH and so lose
// the user's toolchains, and the profile in HOME is a file that the model can write.
func bashArguments(script string) []string {
	if len(script) <= maxArgumentBytes {
		return []string{"-c", "--", script}
	}
	arguments := []string{"-c", `printf -v ARENA_SCRIPT %s "$@"; set --; eval -- "$ARENA_SCRIPT"`, "bash"}
	for start := 0; start < len(script); start += maxArgumentBytes {
		arguments = append(arguments, script[start:min(len(script), start+maxArgumentBytes)])
	}
	return arguments
}
