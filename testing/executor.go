package arenatest

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/arena/arena/executor"
)

// Executor is a bare executor whose tools are scripted by name. Its zero value
// knows no tool. It is safe for concurrent use.
//
// Each name has a queue of behaviours. A call takes the next, and the last one
// stays for all later calls.
//
//	fake := new(arenatest.Executor).Fail("fetch", io.EOF).Return("fetch", "ok")
type Executor struct {
	mu      sync.Mutex
	scripts map[string]*toolScript
	calls   []ExecutorCall
}

type toolScript struct {
	steps []func(context.Context, json.RawMessage) (any, error)
	next  int
}

// ExecutorCall is a call that reached an [Executor].
type ExecutorCall struct {
	Name   string
	Params json.RawMessage
	Origin executor.Origin
}

// Handle queues a function for name.
func (e *Executor) Handle(name string, run func(ctx context.Context, params json.RawMessage) (any, error)) *Executor {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.scripts == nil {
		e.scripts = map[string]*toolScript{}
	}
	if e.scripts[name] == nil {
		e.scripts[name] = new(toolScript)
	}
	e.scripts[name].steps = append(e.scripts[name].steps, run)
	return e
}

// Return queues a value for name.
func (e *Executor) Return(name string, value any) *Executor {
	return e.Handle(name, func(context.Context, json.RawMessage) (any, error) { return value, nil })
}

// Fail queues an error for name.
func (e *Executor) Fail(name string, err error) *Executor {
	return e.Handle(name, func(context.Context, json.RawMessage) (any, error) { return nil, err })
}

// Panic queues a panic for name.
func (e *Executor) Panic(name string, value any) *Executor {
	return e.Handle(name, func(context.Context, json.RawMessage) (any, error) { panic(value) })
}

// Hang queues, for name, a wait until the call's context ends.
func (e *Executor) Hang(name string) *Executor {
	return e.Handle(name, func(ctx context.Context, _ json.RawMessage) (any, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
}

// Execute records the call and plays the name's next behaviour.
func (e *Executor) Execute(ctx context.Context, name string, params json.RawMessage) (any, error) {
	e.mu.Lock()
	e.calls = append(e.calls, ExecutorCall{Name: name, Params: bytes.Clone(params), Origin: executor.CallFrom(ctx).Origin})
	script := e.scripts[name]
	if script == nil {
		e.mu.Unlock()
		return nil, executor.Unknown(name)
	}
	script.next = min(script.next+1, len(script.steps))
	run := script.steps[script.next-1]
	e.mu.Unlock()
	return run(ctx, params)
}

// Calls returns the calls so far, in the order of their arrival.
func (e *Executor) Calls() []ExecutorCall {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.calls)
}
