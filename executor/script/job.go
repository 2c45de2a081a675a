package script

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script/internal/wire"
)

// job is one piece of work for a worker, seen from the pool.
type job struct {
	file    string
	order   wire.Message
	program *wire.Program // for a worker that lacks it

	pool    *Pool
	worker  *process
	place   chan struct{} // the pool's running or waiting
	console []byte        // at most twice the limit and a line
	calls   sync.WaitGroup

	mu    sync.Mutex
	files []executor.File
}

// call does a job as a tool's call.
func (p *Pool) call(ctx context.Context, j *job) (executor.ToolResult, error) {
	outcome := p.do(ctx, j)
	result := executor.ToolResult{Data: outcome.Data, StructuredContent: outcome.Content, Files: j.files, Error: outcome.Error}
	return result, result.Err()
}

// do returns a job's last message, which holds an Error for any kind of failure.
func (p *Pool) do(ctx context.Context, j *job) wire.Message {
	if !p.admit() {
		return wire.Message{Error: errClosed()}
	}
	defer p.active.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.open, func() { cancel(errClosed()) })()

	select {
	case p.running <- struct{}{}:
	case <-ctx.Done():
		return stopped(ctx)
	}
	j.pool, j.place = p, p.running
	defer func() { <-j.place }()
	var err error
	if j.worker, err = p.take(ctx); err != nil {
		if ctx.Err() != nil {
			return stopped(ctx)
		}
		return wire.Message{Error: arenaerr.Execution.Errorf("cannot start a worker for scripts: %w", err)}
	}
	outcome := j.run(ctx)
	if outcome.Error != nil && len(j.console) > 0 {
		outcome.Error.Message += "\n\nConsole:\n" + j.consoleTail()
	}
	return outcome
}

func stopped(ctx context.Context) wire.Message {
	cause := arenaerr.From(context.Cause(ctx), arenaerr.Cancelled)
	return wire.Message{Error: cause.Code.Errorf("the script was stopped: %w", cause)}
}

// run sees the job through, and then gives the worker back or ends it.
func (j *job) run(ctx context.Context) wire.Message {
	options := j.pool.options
	spare := context.AfterFunc(ctx, j.worker.kill)
	budget := &clock{left: options.Timeout, kill: j.worker.kill, interrupt: func() { j.send(wire.Message{Op: wire.Interrupt}) }}
	inner, cancelCalls := context.WithCancel(ctx)
	outcome, err := j.converse(inner, budget)
	if err != nil {
		j.worker.kill()
	}
	cancelCalls()
	expired := budget.stop()
	j.calls.Wait()
	if spare() && err == nil && !expired {
		j.pool.put(j.worker)
		return outcome
	}
	death := j.worker.causeOfDeath(j.file, options.MaxMemoryBytes)
	switch {
	case ctx.Err() != nil:
		return stopped(ctx)
	case !expired:
		return wire.Message{Error: death}
	case err != nil:
		outcome.Error = wire.ErrorAt(arenaerr.Timeout, j.file, 0, "the script was busy in a built-in function, such as a regular expression,")
	case outcome.Error == nil || outcome.Error.Code != arenaerr.Timeout:
		return outcome // just in time
	}
	outcome.Error.Message += " when its time limit of " + options.Timeout.String() + " passed"
	return outcome
}

// converse answers the worker until it is done or gone.
func (j *job) converse(ctx context.Context, budget *clock) (wire.Message, error) {
	budget.start()
	j.send(j.order)
	for {
		message, err := j.worker.Receive()
		if err != nil {
			return wire.Message{}, err
		}
		switch message.Op {
		case wire.Done:
			return message, nil
		case wire.Fetch:
			j.send(wire.Message{Op: wire.Reply, Program: j.program})
		case wire.Waiting:
			budget.pause()
		case wire.Running:
			budget.start()
		case wire.Log:
			j.log(message.Text)
		case wire.Progress:
			var report executor.Progress
			_ = json.Unmarshal(message.Data, &report) // the worker has checked it
			executor.CallFrom(ctx).Progress(report)
		case wire.Call, wire.Ask:
			j.serve(ctx, message)
		}
	}
}

// send ends a worker that cannot be told something, which converse then notices.
func (j *job) send(message wire.Message) {
	if j.worker.Send(message) != nil {
		j.worker.kill()
	}
}

func (j *job) log(line string) {
	options := j.pool.options
	if options.Console != nil {
		options.Console(j.file, line)
	}
	if len(j.console) > 2*options.MaxLogBytes {
		j.console = []byte(j.consoleTail() + "\n")
	}
	j.console = append(append(j.console, line...), '\n')
}

func (j *job) consoleTail() string {
	text := strings.TrimSuffix(string(j.console), "\n")
	if excess := len(text) - j.pool.options.MaxLogBytes; excess > 0 {
		return "…" + strings.ToValidUTF8(text[excess:], "")
	}
	return text
}
