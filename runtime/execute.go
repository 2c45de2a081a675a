package runtime

import (
	"bytes"
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
)

// Call is a request to run a tool.
type Call struct {
	ID     string // empty gets a random one
	Name   string
	Params json.RawMessage // empty is {}
	Origin executor.Origin
	// Resumed marks a call that was set aside with the code Waiting and is now
	// made again. It has had its ToolInvoked.
	Resumed bool
}

// ExecuteTool runs a tool for the host. Params is JSON if it is a
// json.RawMessage, and is encoded otherwise; nil is {}. With the context of a
// running tool, the call is that tool's.
func (r *Runtime) ExecuteTool(ctx context.Context, name string, params any) ToolResult {
	request := Call{Name: name}
	var fault error
	switch p := params.(type) {
	case nil:
	case json.RawMessage:
		request.Params = bytes.Clone(p)
	default:
		var err error
		if request.Params, err = json.Marshal(p); err != nil {
			fault = arenaerr.Validation.Errorf("invalid arguments: %w", err)
		}
	}
	return r.begin(ctx, request, fault).finish()
}

// Execute is ExecuteTool with the result's data decoded into a T. Data that does
// not fit makes the result a Validation failure.
func Execute[T any](ctx context.Context, r *Runtime, name string, params any) executor.Result[T] {
	raw := r.ExecuteTool(ctx, name, params)
	typed := executor.Result[T]{
		Success: raw.Success, Error: raw.Error, StructuredContent: raw.StructuredContent, Images: raw.Images, Files: raw.Files,
	}
	if raw.Data == nil {
		return typed
	}
	if err := json.Unmarshal(raw.Data, &typed.Data); err != nil && typed.Success {
		typed.Success = false
		typed.Error = arenaerr.Validation.Errorf("the data of %s does not fit %T: %w", name, typed.Data, err)
	}
	return typed
}

// ExecuteCall runs one call of any origin. Calls from different goroutines run
// in parallel, up to the limit, except those that write the same file.
func (r *Runtime) ExecuteCall(ctx context.Context, request Call) ToolResult {
	request.Params = bytes.Clone(request.Params) // what is approved must be what runs
	return r.begin(ctx, request, nil).finish()
}

// ExecuteStep runs the calls of one model step in their order. Neighbouring
// read-only calls overlap, but still finish in order. A call that is set aside
// ends the step: its Waiting result is the last, and later calls were not made.
func (r *Runtime) ExecuteStep(ctx context.Context, requests []Call) []ToolResult {
	results := make([]ToolResult, 0, len(requests))
	var open []*call
	for i, request := range requests {
		request.Params = bytes.Clone(request.Params)
		c := r.begin(ctx, request, nil)
		open = append(open, c)
		if !c.setAside && i+1 < len(requests) && overlaps(c.tool.Hints) && r.overlaps(requests[i+1].Name) {
			continue
		}
		for _, begun := range open {
			results = append(results, begun.finish())
		}
		if open = open[:0]; c.setAside {
			break
		}
	}
	return results
}

func (r *Runtime) overlaps(name string) bool {
	route, _ := r.tools.Route(name)
	return route.Tool != nil && overlaps(route.Tool.Hints)
}

// overlaps leaves out reentrant tools, since nothing may run behind a call that
// is set aside.
func overlaps(hints registry.Hints) bool { return hints.ReadOnly && !hints.Reentrant }
