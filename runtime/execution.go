package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	goruntime "runtime"
	"sync"
	"sync/atomic"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

// execution is the part of a call that happens in its executor. That runs on a
// goroutine of its own, so that a deadline holds even for a tool that ignores it.
type execution struct {
	running  context.Context
	cancel   context.CancelFunc
	outcome  chan outcome
	began    time.Time
	duration time.Duration
	file     string      // the file whose lock it holds
	returned atomic.Bool // so it holds no slot or file any more
	reporter reporter
	couriers couriers

	// Nested calls do not compete with the call that waits for them.
	nestedSlots     slots
	makeNestedSlots sync.Once
	nestedFiles     fileLocks
}

type outcome struct {
	result ToolResult
	took   time.Duration
}

// launch waits for the call's turn, records its start and sets its executor going.
func (c *call) launch() error {
	release, err := c.acquire()
	if err != nil {
		return c.stopped(err)
	}
	started := ToolStarted{CallID: c.ID, Name: c.Name, Decision: c.decision, AnsweredBy: c.answeredBy}
	if err = c.stillGranted(); err == nil {
		err = c.record(started)
	}
	if err != nil {
		release()
		return err
	}
	ctx := executor.WithCall(context.WithValue(c.ctx, callKey{c.runtime}, c), &executor.Call{
		ID: c.ID, Origin: c.Origin, Progress: c.progress, Ask: c.ask, Tool: c.callTool,
		Widgets: c.runtime.widgets.Editor(c.author(), c.ended.Load),
	})
	if timeout := cmp.Or(c.tool.Hints.Timeout, c.runtime.options.Timeout); timeout > 0 {
		c.running, c.cancel = context.WithTimeout(ctx, timeout)
	} else {
		c.running, c.cancel = context.WithCancel(ctx)
	}
	c.outcome, c.began = make(chan outcome, 1), time.Now()
	go func() {
		growStack()
		c.run(release)
	}()
	// Only now: a handler that calls a tool may need the slot that run gives back.
	c.runtime.deliver(c.ctx)
	return nil
}

// growStack gives a new goroutine the stack that decoding arguments takes. Now
// there is nothing on it to move; left to itself it would be moved twice, at a cost
// above that of the whole pipeline.
//
//go:noinline
func growStack() {
	var frame [6 << 10]byte
	goruntime.KeepAlive(&frame)
}

func (c *call) run(release func()) {
	var result ToolResult
	panicked := true
	defer func() {
		if panicked {
			result = executor.Normalize(nil, c.panicked(arenaerr.Execution, c.Name, recover()))
		}
		c.returned.Store(true)
		release()
		c.couriers.dismiss()
		c.outcome <- outcome{result, time.Since(c.began)}
	}()
	value, err := c.route.Executor.Execute(c.running, c.Name, c.Params)
	if late := c.running.Err(); late != nil {
		err = c.stopped(late)
	}
	result = c.checkOutput(executor.Normalize(value, err))
	panicked = false
}

// await returns the executor's result, or gives up on it soon after its context ends.
func (c *call) await() ToolResult {
	var o outcome
	abandoned := false
	select {
	case o = <-c.outcome:
	case <-c.running.Done():
		grace := time.NewTimer(cmp.Or(c.tool.Hints.StopGrace, defaultStopGrace))
		defer grace.Stop()
		select {
		case o = <-c.outcome:
		case <-grace.C:
			o = outcome{executor.Normalize(nil, c.stopped(c.running.Err())), time.Since(c.began)}
			abandoned = true
		}
	}
	c.ended.Store(true)
	c.stopProgress()
	c.cancel()
	if !abandoned { // else a courier's handler may be waiting for what the tool still holds
		c.couriers.group.Wait()
	}
	c.duration = o.took
	return o.result
}

func (c *call) checkOutput(result ToolResult) ToolResult {
	limit, images := c.runtime.options.MaxOutputBytes, 0
	size := max(len(result.Data), len(result.StructuredContent.Text()))
	if result.Error != nil {
		size = max(size, len(result.Error.Message))
	}
	for _, image := range result.Images {
		images += len(image.Data)
	}
	if images > maxImageBytes {
		size, limit = images, maxImageBytes
	}
	if size > limit {
		return executor.Normalize(nil, arenaerr.Limit.Errorf(
			"%s ran, but its output of %d bytes exceeds the limit of %d: ask for less", c.Name, size, limit))
	}
	if !result.Success || c.tool.Returns == nil {
		return result
	}
	data := result.Data
	if data == nil {
		data = json.RawMessage("null")
	}
	if err := c.route.Tool.CheckResult(data); err != nil {
		result.StructuredContent = nil
		return executor.Normalize(result, err)
	}
	return result
}

// callTool is the handle's way to other tools.
func (c *call) callTool(ctx context.Context, name string, params any) ToolResult {
	if c.ended.Load() {
		return executor.Normalize(nil, arenaerr.Closed.Errorf("%s has ended, and can call no more tools", c.Name))
	}
	ctx, cancel := c.within(ctx)
	defer cancel()
	return c.runtime.ExecuteTool(ctx, name, params)
}

// within returns a context of this call that also ends when ctx does. Whatever
// context a tool passes to its handle, what it starts stays within the call.
func (c *call) within(ctx context.Context) (context.Context, context.CancelFunc) {
	inner, cancel := context.WithCancel(c.running)
	release := func() {}
	if deadline, ok := ctx.Deadline(); ok {
		inner, release = context.WithDeadline(inner, deadline)
	}
	relay := func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			cancel()
		}
	}
	relay()
	stop := context.AfterFunc(ctx, relay)
	return inner, func() { stop(); release(); cancel() }
}
