// Package shell is the one place where tools start, confine, drain and stop a
// process. [Start] runs any program, and [Run] a script with nobody at the keyboard.
package shell

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
)

const (
	// termGrace is how long processes have between being told to stop and being killed.
	termGrace = time.Second
	// drainTime is how long output is awaited once the program has gone. A process
	// left in the background may keep the pipes open for good.
	drainTime = time.Second
	// StopTime is the longest that [Process.Wait] takes once the context has ended.
	StopTime = termGrace + drainTime
)

// Place is where a program runs, and what it may reach.
type Place struct {
	Workspace *workspace.Workspace
	Dir       string           // the real path of the folder to start in
	Sandbox   *sandbox.Sandbox // nil for none
	Network   bool             // whether the sandbox grants it
	OwnHome   bool             // without a sandbox, keep the user's HOME, with its keys and settings
}

// PlaceIn returns the place in w's folder cwd, confined if box can confine w.
func PlaceIn(w *workspace.Workspace, cwd string, box *sandbox.Sandbox) (Place, error) {
	place := Place{Workspace: w, Dir: w.Dir()}
	if box.Check(w) == nil {
		place.Sandbox = box
	}
	if cwd == "" {
		return place, nil
	}
	rel, err := w.Resolve(cwd)
	if err != nil {
		return Place{}, err
	}
	place.Dir = filepath.Join(w.Dir(), rel)
	if info, err := os.Stat(place.Dir); err != nil || !info.IsDir() {
		return Place{}, arenaerr.NotFound.Errorf("cwd is not an existing folder: %s", cwd)
	}
	return place, nil
}

// Program is what to start.
type Program struct {
	Place
	Args []string // the program and its arguments
	Env  []string // NAME=value pairs, over all others

	Stdin    *os.File  // nil is empty
	Stdout   io.Writer // must not fail, or the program is left blocked
	Stderr   io.Writer // nil shares Stdout's pipe, which keeps the two in order
	Terminal *Size     // if set, all three streams are a terminal, whose output goes to Stdout
}

// Size is a terminal's, in characters.
type Size struct{ Columns, Rows int }

// Terminal is the user's side of a pseudo-terminal.
type Terminal interface {
	io.ReadWriteCloser
	Resize(columns, rows int) error
}

// Process is a started program. Its owner must call Wait.
type Process struct {
	Terminal Terminal // nil unless one was asked for

	ctx      context.Context
	leader   *os.Process
	release  func() error
	outputs  []io.Closer
	draining sync.WaitGroup
}

// Start starts a program, which is stopped with all that it started when ctx ends.
func Start(ctx context.Context, program Program) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, arenaerr.From(err, arenaerr.Cancelled)
	}
	env, err := program.environment(ctx)
	if err != nil {
		return nil, err
	}
	p := &Process{ctx: ctx, release: func() error { return nil }}
	cmd := exec.Command(program.Args[0], program.Args[1:]...) //nolint:noctx // Wait stops more than the one process
	cmd.Dir, cmd.SysProcAttr = program.Dir, detached()
	if program.Sandbox == nil {
		cmd.Env = append(inherited(), env...)
	} else {
		confinement, err := program.Sandbox.Wrap(cmd, sandbox.Grant{Workspace: program.Workspace, Network: program.Network, Env: env})
		if err != nil {
			return nil, err
		}
		p.release = confinement.Close
	}

	if program.Terminal == nil {
		err = p.startOnPipes(cmd, program)
	} else if p.leader, p.Terminal, err = startOnTerminal(cmd, *program.Terminal); err == nil {
		p.drain(p.Terminal, program.Stdout)
	}
	if err != nil {
		p.closeOutputs()
		_ = p.release()
		return nil, arenaerr.From(err, arenaerr.Execution).Code.Errorf("cannot start %s: %w", program.Args[0], err)
	}
	return p, nil
}

func (p *Process) startOnPipes(cmd *exec.Cmd, program Program) error {
	if program.Stdin != nil {
		cmd.Stdin = program.Stdin
	}
	stdout, err := p.pipeTo(program.Stdout)
	if err != nil {
		return err
	}
	defer stdout.Close()
	cmd.Stdout, cmd.Stderr = stdout, stdout
	if program.Stderr != nil {
		stderr, err := p.pipeTo(program.Stderr)
		if err != nil {
			return err
		}
		defer stderr.Close()
		cmd.Stderr = stderr
	}
	err = cmd.Start()
	p.leader = cmd.Process
	return err
}

func (p *Process) pipeTo(to io.Writer) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err == nil {
		p.drain(reader, to)
	}
	return writer, err
}

func (p *Process) drain(from io.ReadCloser, to io.Writer) {
	p.outputs = append(p.outputs, from)
	p.draining.Go(func() { _, _ = io.Copy(to, from) })
}

func (p *Process) closeOutputs() {
	for _, output := range p.outputs {
		_ = output.Close()
	}
	p.draining.Wait()
}

// Exit is how a process ended.
type Exit struct {
	Stopped bool // by its context, so that Code means nothing
	Code    int
}

// Wait returns once the program has gone and its output has been written. It
// fails if the sandbox kept the program from running.
func (p *Process) Wait() (Exit, error) {
	stopped := make(chan struct{})
	spare := context.AfterFunc(p.ctx, func() {
		stopAll(p.leader)
		close(stopped)
	})
	state, err := p.leader.Wait()
	exit := Exit{Stopped: !spare()}
	if exit.Stopped {
		<-stopped
	}
	late := time.AfterFunc(drainTime, p.closeOutputs)
	p.draining.Wait()
	late.Stop()
	p.closeOutputs()
	if err := p.release(); err != nil {
		return exit, err
	}
	if err != nil {
		return exit, arenaerr.Execution.Errorf("lost track of the command: %w", err)
	}
	exit.Code = exitCode(state)
	return exit, nil
}

// Linger is called right after Wait. It returns when nothing that the program started
// is left. Once ctx ends, it stops what is.
func (p *Process) Linger(ctx context.Context) {
	// Looking often also keeps the leader's id from passing to a stranger unnoticed.
	for hasFollowers(p.leader) {
		select {
		case <-ctx.Done():
			stopAll(p.leader)
			return
		case <-time.After(time.Second):
		}
	}
}
