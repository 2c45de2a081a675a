package runtime

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"sync/atomic"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// call is one trip through the pipeline: begin takes it as far as its executor,
// and finish collects the result.
type call struct {
	Call
	runtime *Runtime
	ctx     context.Context // the caller's
	parent  *call           // the running call that made this one

	route      executor.Route
	tool       registry.Descriptor
	decision   Decision
	answeredBy string

	invoked  bool  // its ToolInvoked is recorded, so it is owed a ToolFinished
	refusal  error // why it did not reach the executor
	setAside bool  // it ends without a result, to be resumed

	toldToWait atomic.Bool // by the Asker
	ended      atomic.Bool
	execution
}

// callKey marks an executor's context with its call in one runtime.
type callKey struct{ runtime *Runtime }

// begin starts a call. A fault, if not nil, is why its arguments are missing.
func (r *Runtime) begin(ctx context.Context, request Call, fault error) *call {
	c := &call{Call: request, runtime: r, ctx: ctx}
	c.parent, _ = ctx.Value(callKey{r}).(*call)
	if c.parent != nil && c.Origin == (executor.Origin{}) {
		c.Origin = executor.Origin{Kind: executor.FromScript, ID: c.parent.Name}
	}
	c.Origin.Kind = cmp.Or(c.Origin.Kind, executor.FromHost)
	if c.ID == "" {
		c.ID = "call_" + strconv.FormatUint(rand.Uint64(), 36)
	}
	if fault == nil {
		fault = c.checkSyntax()
	}
	if fault != nil {
		c.Params, _ = json.Marshal(string(c.Params[:min(len(c.Params), 200)]))
	}
	c.refusal = c.admit(fault)
	return c
}

func (c *call) admit(fault error) error {
	if c.runtime.closed.Load() {
		return arenaerr.Closed.Errorf("the runtime is closed")
	}
	if !c.Resumed {
		if err := c.publish(ToolInvoked{CallID: c.ID, Name: c.Name, Params: c.Params, Origin: c.Origin}); err != nil {
			return err
		}
	}
	c.invoked = true
	if fault != nil {
		return fault
	}
	for _, stage := range [...]func(*call) error{(*call).checkGrant, (*call).lookUp, (*call).validate, (*call).authorize, (*call).launch} {
		if err := c.ctx.Err(); err != nil {
			return c.stopped(err)
		}
		if err := stage(c); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) checkSyntax() error {
	if trimmed := bytes.TrimSpace(c.Params); len(trimmed) == 0 || string(trimmed) == "null" {
		c.Params = json.RawMessage("{}")
	}
	if limit := c.runtime.options.MaxInputBytes; len(c.Params) > limit {
		return arenaerr.Limit.Errorf("arguments of %d bytes exceed the limit of %d: send less in one call", len(c.Params), limit)
	}
	err := registry.CheckJSON(c.Params)
	if err == nil {
		return nil
	}
	if cut := json.NewDecoder(bytes.NewReader(c.Params)).Decode(new(json.RawMessage)); errors.Is(cut, io.ErrUnexpectedEOF) {
		return arenaerr.Validation.Errorf("the call was cut off before its arguments ended, and did not run: send less in one call")
	}
	return arenaerr.From(err, arenaerr.Validation).Code.Errorf("invalid arguments: %w", err)
}

func (c *call) lookUp() error {
	depth := 0
	for outer := c.parent; outer != nil; outer = outer.parent {
		depth++
	}
	if depth > maxNesting {
		return arenaerr.Limit.Errorf("tools are calling tools more than %d deep", maxNesting)
	}
	var found bool
	if c.route, found = c.runtime.tools.Route(c.Name); !found {
		return executor.Unknown(c.Name)
	}
	c.tool.Name = c.Name
	if c.route.Tool != nil {
		c.tool = c.route.Tool.Descriptor
	}
	if kind := c.Origin.Kind; c.tool.Hints.WidgetOnly && kind != executor.FromWidget && kind != executor.FromHost {
		return executor.Unknown(c.Name)
	}
	return nil
}

func (c *call) validate() error {
	tool := c.route.Tool
	if tool == nil {
		return nil
	}
	err := tool.CheckArguments(c.Params)
	if err != nil && c.Origin.Kind == executor.FromModel {
		// Models quote numbers and lists; programs are held to the schema.
		c.Params = tool.CoerceArguments(c.Params)
		err = tool.CheckArguments(c.Params)
	}
	return err
}

// finish waits for the executor, shows the result's widgets and reports the result.
func (c *call) finish() ToolResult {
	var result ToolResult
	if c.refusal == nil {
		result = c.await()
	} else {
		result = executor.Normalize(nil, c.refusal)
	}
	// A tool that was told to wait, and went on regardless, has finished.
	c.setAside = c.setAside || c.toldToWait.Load() && result.Error != nil && result.Error.Code == arenaerr.Waiting
	if !c.invoked || c.setAside {
		c.runtime.deliver(c.ctx)
		return result
	}
	if result.Success {
		result = c.showWidgets(result)
	}
	if result.Error != nil {
		result = c.explain(result)
	}
	finished := ToolFinished{
		CallID: c.ID, Name: c.Name, Origin: c.Origin, Result: result, Error: result.Error,
		Decision: c.decision, AnsweredBy: c.answeredBy, Duration: c.duration,
	}
	if err := c.publish(finished); err != nil {
		// Subscribers are owed a result, but not one that the journal lacks.
		finished.Result = executor.Normalize(nil, err)
		finished.Error = finished.Result.Error
		c.runtime.bus.Queue(finished)
		c.runtime.deliver(c.ctx)
	}
	return finished.Result
}

// explain completes a failed result: its error says where it arose, and it keeps
// no widget, since none of them was shown.
func (c *call) explain(result ToolResult) ToolResult {
	failure := result.Error.With("tool", c.Name).With("callId", c.ID)
	if failure.Code == arenaerr.Waiting || failure.Code == "" {
		failure.Code = arenaerr.Execution
	}
	if errors.Is(failure.Cause, arenaerr.Waiting) { // a finished call must not pass for one set aside
		failure.Cause = nil
	}
	if c.runtime.options.Debug {
		failure = failure.With("params", c.Params).With("origin", c.Origin)
	}
	result.StructuredContent = slices.DeleteFunc(result.StructuredContent, func(block widget.Block) bool {
		_, isWidget := block.(widget.Config)
		return isWidget
	})
	return executor.Normalize(result, failure)
}

// record journals an event and gives it its place on the bus.
func (c *call) record(event events.Event) error {
	if journal := c.runtime.options.Journal; journal != nil {
		if err := journal.Record(context.WithoutCancel(c.ctx), event); err != nil {
			return arenaerr.Storage.Errorf("the call could not be recorded: %w", err)
		}
	}
	c.runtime.bus.Queue(event)
	return nil
}

func (c *call) publish(event events.Event) error {
	defer c.runtime.deliver(c.ctx)
	return c.record(event)
}

// stopped is the error of a call whose context ended.
func (c *call) stopped(cause error) error {
	if errors.Is(cause, context.DeadlineExceeded) {
		return arenaerr.Timeout.Errorf("%s ran out of time: %w", c.Name, cause)
	}
	return arenaerr.Cancelled.Errorf("%s was cancelled: %w", c.Name, cause)
}

func (c *call) panicked(code arenaerr.Code, who string, value any) error {
	stack := string(debug.Stack())
	c.runtime.options.Logger.Error(who+" panicked", "tool", c.Name, "panic", value, "stack", stack)
	failure := code.Errorf("%s panicked: %v", who, value)
	failure.Cause, _ = value.(error)
	if c.runtime.options.Debug {
		failure = failure.With("stack", stack)
	}
	return failure
}
