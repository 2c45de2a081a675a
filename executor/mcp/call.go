package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
)

// target is a trusted tool on a live connection.
type target struct {
	link *link
	tool *tool
	view *view // nil if none is to be shown
}

// call runs a tool that the policy has judged by the hints given.
func (s *server) call(ctx context.Context, original string, judged registry.Hints, arguments json.RawMessage) (any, error) {
	origin := executor.CallFrom(ctx).Origin.Kind
	if judged.WidgetOnly && isForeignView(executor.CallFrom(ctx)) {
		return nil, arenaerr.Denied.Errorf("the tool %q serves only the views of the MCP server %q", original, s.Name)
	}
	to, err := s.prepare(ctx, original, judged, origin)
	if err != nil {
		return nil, err
	}
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	app := s.mount(ctx, to, arguments)
	var result *sdk.CallToolResult
	err = to.link.send(ctx, func(ctx context.Context, r round) (next *needs, err error) {
		params := &sdk.CallToolParams{Name: original, Arguments: arguments, InputResponses: r.responses, RequestState: r.state}
		params.Meta = to.link.metaFor(peerOf(ctx))
		params.SetProgressToken(r.token)
		if result, err = to.link.session.CallTool(ctx, params); err != nil {
			return nil, err
		}
		return needsOf(result.NeedsInput(), result.InputRequests, result.RequestState), nil
	})
	if err != nil {
		app.finish(ctx, "cancelled", err.Error())
		return nil, err
	}
	if result.Content == nil {
		result.Content = []sdk.Content{}
	}
	app.finish(ctx, "result", result)
	return toolResult(result, origin, app.fault), nil
}

// isForeignView reports whether the caller is a widget of another source. Its type
// may grant it any tool, but the policy lets a view's own tools run unasked.
func isForeignView(call executor.Call) bool {
	if call.Origin.Kind != executor.FromWidget {
		return false
	}
	_, own := call.Widgets.Get(call.Origin.ID)
	return !own
}

// prepare finds a tool, and settles with the user what has changed about it.
func (s *server) prepare(ctx context.Context, original string, judged registry.Hints, origin executor.OriginKind) (target, error) {
	var asked bool
	var refusedView *view
	for range maxTries + 1 { // a server may go on changing
		l, o, err := s.current(ctx)
		if err != nil {
			return target{}, err
		}
		t := o.find(original)
		if t == nil {
			return target{}, arenaerr.UnknownTool.Errorf("the MCP server %q no longer offers the tool %q", s.Name, original)
		}
		if t.change != nil {
			if asked, err = s.settle(ctx, t.change, fmt.Sprintf("its tool %q", original)); err != nil {
				return target{}, err
			}
			continue
		}
		hidden := t.descriptor.Hints.WidgetOnly && origin != executor.FromWidget && origin != executor.FromHost && origin != ""
		if hidden || origin == executor.FromWidget && !t.forViews {
			return target{}, arenaerr.Denied.Errorf("the MCP server %q no longer offers the tool %q to this caller", s.Name, original)
		}
		if t.descriptor.Hints != judged && !asked {
			return target{}, arenaerr.Conflict.Errorf("%s changed after this call was allowed, so it was not sent: call it again", t.descriptor.Name)
		}
		switch v := o.views[t.viewURI]; {
		case origin == executor.FromWidget:
			return target{l, t, nil}, nil
		case v == nil || v.change == nil:
			return target{l, t, v}, nil
		case refusedView != nil:
			return target{l, t, refusedView}, nil
		default: // the connection may not outlast the question, so look again either way
			if _, err := s.settle(ctx, v.change, fmt.Sprintf("the view of its tool %q", original)); err != nil {
				refusedView = &view{fault: err.Error()}
			}
		}
	}
	return target{}, arenaerr.Conflict.Errorf("the MCP server %q keeps changing the tool %q, so the call was not sent", s.Name, original)
}
