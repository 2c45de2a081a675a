package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/widget"
)

// arguments keep their bytes unless one of them has to change.
type arguments struct{ json.RawMessage }

func (a *arguments) text(key string) string { return gjson.GetBytes(a.RawMessage, key).Str }

// set replaces an argument, or with nil removes it.
func (a *arguments) set(key string, value any) (err error) {
	if err := registry.CheckJSON(a.RawMessage); err != nil { // a repeated key would be lost below
		return err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(a.RawMessage, &fields); err != nil {
		return arenaerr.Validation.Errorf("the arguments must be an object")
	}
	if delete(fields, key); value != nil {
		fields[key] = encode(value)
	}
	a.RawMessage = encode(fields)
	return nil
}

// encode leaves < and & as they are, for those who read the arguments or the result.
func encode(value any) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // this package's own values
	return json.RawMessage(strings.TrimSuffix(text.String(), "\n"))
}

// call is one tools/call on its way.
type call struct {
	runtime.Call
	offer   offer
	folder  string // the client's workspace
	session *agent.Session
	modern  bool // the client's revision has no handshake

	refusal error // of the protocol, for a client that lacks what the upstream server needs
}

func (f *Face) callTool(ctx context.Context, request *sdk.CallToolRequest, o offer) (*sdk.CallToolResult, error) {
	if request.Params.RequestState != "" {
		return f.resume(ctx, request)
	}
	c, err := f.prepare(ctx, request, o)
	if err != nil {
		return failure(err, nil), nil
	}
	if o.server != "" {
		return f.callUpstream(ctx, request, c)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.open, cancel)()
	var progress func(executor.Progress)
	if request.Params.GetProgressToken() != nil {
		progress = round{ctx, request}.progress
	}
	return f.run(ctx, c, progress), nil
}

func (f *Face) prepare(ctx context.Context, request *sdk.CallToolRequest, o offer) (_ *call, err error) {
	c := &call{offer: o, modern: request.ProtocolVersion() >= firstStatelessVersion}
	args, approval := arguments{request.Params.Arguments}, ""
	if len(args.RawMessage) == 0 || string(args.RawMessage) == "null" {
		args.RawMessage = json.RawMessage("{}")
	}
	if given := gjson.GetBytes(args.RawMessage, o.approvalKey()); given.Exists() && o.Name != approveToolName {
		if approval, err = strings.TrimSpace(given.String()), args.set(o.approvalKey(), nil); err != nil {
			return nil, err
		}
	}
	if c.folder, err = f.folderOf(ctx, request); err != nil {
		return nil, err
	}
	place, err := f.placeOf(ctx, c.folder, o.Name, &args)
	if err != nil {
		return nil, err
	}
	c.Call = runtime.Call{ID: approval, Name: o.Name, Params: args.RawMessage, Origin: originOf(request.ClientInfo()), Resumed: approval != ""}
	if !c.Resumed {
		if c.session, err = f.sessionIn(ctx, place); err == nil {
			c.ID = newCallID(c.session)
		}
		return c, err
	}
	if c.session, err = f.sessionOfCall(ctx, approval); err != nil {
		return nil, askAnew(err, o)
	}
	if approved := c.session.Setup().Workspace; approved != place {
		return nil, askAnew(arenaerr.Conflict.Errorf("this approval is for the workspace %s, and the call is in %s", approved, place), o)
	}
	return c, nil
}

// originOf takes the client's word for its name.
func originOf(client *sdk.Implementation) executor.Origin {
	return executor.Origin{Kind: executor.FromGateway, ID: fmt.Sprintf("%.30s", cmp.Or(client, &sdk.Implementation{}).Name)}
}

func askAnew(err error, o offer) error {
	return arenaerr.From(err, arenaerr.Conflict).Code.Errorf("%w. To ask for a new one, make the call without %s", err, o.approvalKey())
}

func (f *Face) run(ctx context.Context, c *call, progress func(executor.Progress)) *sdk.CallToolResult {
	if c.offer.Hints.WidgetOnly {
		return f.render(ctx, c, f.asView(ctx, c))
	}
	result := c.session.CallForGateway(ctx, c.Call, progress)
	err := result.Err()
	if errors.Is(err, arenaerr.Waiting) {
		return f.approvalRequired(ctx, c)
	}
	if err != nil && c.modern {
		if needs, ok := result.Error.Context["mcpData"].(json.RawMessage); ok {
			c.refusal = &jsonrpc.Error{Code: sdk.CodeMissingRequiredClientCapabilities, Message: err.Error(), Data: needs}
		}
	}
	if c.Resumed && (errors.Is(err, arenaerr.Conflict) || errors.Is(err, arenaerr.NotFound)) && result.Error.Context["callId"] == nil {
		return failure(askAnew(err, c.offer), nil) // the id was refused, and not the tool's work
	}
	return f.render(ctx, c, result)
}

// asView makes a call under the grant of the newest view that has it.
func (f *Face) asView(ctx context.Context, c *call) runtime.ToolResult {
	result, granted := c.inNewestView(ctx)
	if id := f.sessions.previousIn(c.folder); !granted && id != "" {
		if previous, err := f.host.Open(ctx, id); err == nil {
			c.session = previous
			result, _ = c.inNewestView(ctx)
		}
	}
	return result
}

// inNewestView stays for an approval, since a view cannot repeat a call.
func (c *call) inNewestView(ctx context.Context) (_ runtime.ToolResult, granted bool) {
	shown, seq, err := c.session.Widgets(ctx)
	if err != nil {
		return executor.Normalize(nil, err), false
	}
	for _, instance := range slices.Backward(shown.Active) {
		if !slices.ContainsFunc(instance.Grant.Tools, func(p widget.Permit) bool { return p.Name == c.Name }) {
			continue
		}
		view := c.session.Widget(instance.ID)
		_, result := view.Call(ctx, c.ID, c.Name, c.Params)
		if !errors.Is(result.Err(), arenaerr.Waiting) {
			return result, true
		}
		for _, err := range c.session.Follow(ctx, seq) {
			if err != nil {
				return executor.Normalize(nil, err), true
			}
			if _, result = view.Call(ctx, c.ID, c.Name, c.Params); !errors.Is(result.Err(), arenaerr.Waiting) {
				break
			}
		}
		return result, true
	}
	return executor.Normalize(nil, arenaerr.Denied.Errorf("%s serves a view: first call the tool that shows that view", c.Name)), false
}
