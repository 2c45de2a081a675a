package executor

import (
	"context"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/widget"
)

// Call is an executor's handle on the call that it is running. Its functions
// are safe for concurrent use, and have no effect once the call has ended.
type Call struct {
	ID     string
	Origin Origin

	// Progress tells subscribers how far the call is. It never blocks: when they
	// are slow, a newer report replaces one that they have not yet seen.
	Progress func(Progress)
	// Ask puts questions to the user and waits for the answers. Return its error
	// as it is: for a reentrant tool, that is how the call is set aside.
	Ask func(ctx context.Context, questions []Question) (Answers, error)
	// Tool calls another tool, through the whole pipeline.
	Tool func(ctx context.Context, name string, params any) ToolResult
	// Widgets shows, patches and unmounts widgets while the call runs.
	Widgets widget.Editor
}

// Origin says who made a call. The zero value is the host.
type Origin struct {
	Kind OriginKind `json:"kind"`
	ID   string     `json:"id,omitempty"` // which widget, calling tool or client
}

// OriginKind is a class of caller.
type OriginKind string

// The callers of a tool.
const (
	FromHost    OriginKind = "host"
	FromModel   OriginKind = "model"
	FromWidget  OriginKind = "widget"
	FromScript  OriginKind = "script" // any tool that calls another
	FromGateway OriginKind = "gateway"
)

// Progress is one report of a running call.
type Progress struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total,omitempty"` // zero is unknown
	Message string  `json:"message,omitempty"`
}

type callKey struct{}

// WithCall returns a context that carries call. The runtime does this for every
// call; a test of an executor can do it with a handle of its own.
func WithCall(ctx context.Context, call *Call) context.Context {
	return context.WithValue(ctx, callKey{}, call)
}

// CallFrom returns the handle in ctx. None of its functions is nil: outside a
// runtime, progress goes nowhere, questions are skipped and no tool is found.
func CallFrom(ctx context.Context) Call {
	var call Call
	if found, ok := ctx.Value(callKey{}).(*Call); ok {
		call = *found
	}
	if call.Progress == nil {
		call.Progress = func(Progress) {}
	}
	if call.Ask == nil {
		call.Ask = func(context.Context, []Question) (Answers, error) { return Skipped(), nil }
	}
	if call.Tool == nil {
		call.Tool = func(_ context.Context, name string, _ any) ToolResult {
			return ToolResult{Error: arenaerr.From(Unknown(name), arenaerr.UnknownTool)}
		}
	}
	return call
}
