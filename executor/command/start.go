package command

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/sandbox"
)

// Spec is a command to start.
type Spec struct {
	Kind        Kind // Command, which is the default, Task or Terminal
	Command     string
	Cwd         string // a folder in the workspace; empty is the workspace
	Network     bool
	Unsandboxed bool             // also gives it the user's own HOME
	Timeout     time.Duration    // zero is none
	Sandbox     *sandbox.Sandbox // nil is the manager's

	Columns, Rows int // of a terminal; zero is 120 by 40
}

// Start starts a command for the owner of ctx, in its workspace and with its
// variables. The command outlives ctx. No policy is asked: that is for the tools.
func (m *Manager) Start(ctx context.Context, spec Spec) (Info, error) {
	e, err := m.start(ctx, spec)
	if err != nil {
		return Info{}, err
	}
	return e.snapshot(), nil
}

func (m *Manager) start(ctx context.Context, spec Spec) (*entry, error) {
	program, err := m.program(ctx, spec)
	if err != nil {
		return nil, err
	}
	e, leave, err := m.newEntry(ctx, Info{
		Kind: cmp.Or(spec.Kind, Command), Command: spec.Command, Cwd: spec.Cwd, Network: spec.Network, Unsandboxed: spec.Unsandboxed, Status: Running,
	})
	if err != nil {
		return nil, err
	}
	life, stop := context.WithTimeout(shell.Inherit(e.owner.ctx, ctx), cmp.Or(spec.Timeout, math.MaxInt64))
	text := shell.NewText(program.Workspace, e.output)
	program.Stdout = text
	process, err := m.launch(life, e.owner, program)
	if err != nil {
		stop()
		e.output.discard()
		leave()
		return nil, err
	}
	e.place, e.terminal, e.stop = program.Place, process.Terminal, stop
	m.add(e)
	started := e.snapshot()
	announced := make(chan struct{})
	defer close(announced)
	defer m.publish(started)
	m.work.Go(func() {
		exit, err := process.Wait()
		text.Flush()
		m.count(e.owner, -1)
		e.end(life, exit, err)
		go func() { // beside the subscribers, which may stop or release it
			defer leave()
			defer close(e.gone)
			defer stop()
			process.Linger(life)
		}()
		<-announced
		m.publish(e.snapshot())
		m.prune()
	})
	return e, nil
}

func (m *Manager) program(ctx context.Context, spec Spec) (shell.Program, error) {
	w, err := toolkit.Workspace(ctx, m.options.Workspace)
	if err != nil {
		return shell.Program{}, err
	}
	place, err := shell.PlaceIn(w, spec.Cwd, cmp.Or(spec.Sandbox, m.options.Sandbox))
	if err != nil {
		return shell.Program{}, err
	}
	if place.Network = spec.Network; spec.Unsandboxed {
		place.Sandbox, place.OwnHome = nil, true
	}
	var size *shell.Size
	switch spec.Kind {
	case "", Command, Task:
	case Terminal:
		size = &shell.Size{Columns: cmp.Or(spec.Columns, 120), Rows: cmp.Or(spec.Rows, 40)}
		if err := checkSize(size.Columns, size.Rows); err != nil {
			return shell.Program{}, err
		}
	default:
		return shell.Program{}, arenaerr.Validation.Errorf("a %q cannot be started: use Command, Task or Terminal", spec.Kind)
	}
	return m.shell().Program(place, spec.Command, size)
}

// launch starts a program in one of its owner's places for a running command.
func (m *Manager) launch(ctx context.Context, o *owner, program shell.Program) (process *shell.Process, err error) {
	if m.count(o, 1) > m.options.MaxRunning {
		err = arenaerr.Limit.Errorf("%d commands are running already: stop one, or wait for one to end", m.options.MaxRunning)
	} else {
		process, err = shell.Start(ctx, program)
	}
	if err != nil {
		m.count(o, -1)
	}
	return process, err
}

func (m *Manager) count(o *owner, change int) (running int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	o.running += change
	return o.running
}

func (m *Manager) newEntry(ctx context.Context, info Info) (e *entry, leave func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, arenaerr.From(err, arenaerr.Cancelled)
	}
	info.Owner, info.Started = m.Owner(ctx), time.Now()
	o, leave, err := m.enter(info.Owner)
	if err != nil {
		return nil, nil, err
	}
	output, err := newSpool(m.options.Dir, m.options.MaxOutputBytes)
	if err != nil {
		leave()
		return nil, nil, err
	}
	return &entry{owner: o, output: output, info: info, stop: func() {}, ended: make(chan struct{}), gone: make(chan struct{})}, leave, nil
}

// add gives an entry its id. Those of the gateway are random, so that one from
// before a restart cannot name another command.
func (m *Manager) add(e *entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e.info.Kind == Task {
		e.owner.tasks++
		e.info.ID = fmt.Sprint("b", e.owner.tasks)
	} else {
		e.info.ID = "cmd_" + strings.ToLower(rand.Text()[:10])
	}
	m.entries = append(m.entries, e)
}

func (e *entry) end(life context.Context, exit shell.Exit, failure error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case failure != nil:
		_, _ = e.output.WriteString(strings.ToValidUTF8(failure.Error(), "\uFFFD") + "\n")
		e.info.Status = Failed
	case !exit.Stopped:
		e.info.Status, e.info.ExitCode = Completed, &exit.Code
	case errors.Is(life.Err(), context.DeadlineExceeded):
		e.info.Status = TimedOut
	default:
		e.info.Status = Stopped
	}
	e.output.finish()
	e.info.Ended = time.Now()
	close(e.ended)
}

// Keep stores text for the owner of ctx, to be paged like a command's output, and
// returns its first page of at most limit bytes (see [Range]).
func (m *Manager) Keep(ctx context.Context, text string, limit int) (Page, error) {
	e, leave, err := m.newEntry(ctx, Info{Kind: Text, Status: Completed, Ended: time.Now()})
	if err != nil {
		return Page{}, err
	}
	defer leave()
	_, _ = e.output.WriteString(strings.ToValidUTF8(text, "\uFFFD"))
	e.output.finish()
	close(e.ended)
	close(e.gone)
	m.add(e)
	defer m.prune()
	return e.read(ctx, Range{Limit: limit})
}
