package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/server/internal/settings"
)

const (
	builtinSource   = "builtin"
	upstreamSource  = "mcp:"
	refreshInterval = 250 * time.Millisecond
)

// withheld are the agent's tools that need a conversation, or that run_command replaces.
var withheld = []string{"bash", "task_output", "task_stop", "ask_user", "present_file", "patch_widget", "unmount_widget"}

// offer is a tool as clients get it.
type offer struct {
	registry.Descriptor
	listed     string // its name for clients
	server     string // if it is an upstream server's
	definition string // that server's own, as it is pinned
	changes    int    // that it has announced, so that each is passed on
	view       string // the address of its MCP App, if it has one
}

func (o offer) original() string { return gjson.Get(o.definition, "name").Str }

// approvalKey is the argument that carries an approval's id. A tool may have its own approval_id.
func (o offer) approvalKey() string {
	if o.Source != builtinSource && gjson.GetBytes(o.Parameters, "properties.approval_id").Exists() {
		return "arena_approval_id"
	}
	return "approval_id"
}

// catalog keeps the SDK's list of tools in step with the host's.
type catalog struct {
	mu     sync.Mutex
	server *sdk.Server      // nil until a client comes
	offers map[string]offer // by their listed names; replaced, never changed
}

func (c *catalog) current() map[string]offer {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.offers
}

func (f *Face) refresh(ctx context.Context) error {
	f.catalog.mu.Lock()
	defer f.catalog.mu.Unlock()
	next, err := f.survey(ctx)
	if err != nil {
		return err
	}
	for name := range f.catalog.offers {
		if _, stays := next[name]; !stays {
			f.catalog.server.RemoveTools(name)
		}
	}
	for name, o := range next {
		if !reflect.DeepEqual(o, f.catalog.offers[name]) {
			f.publish(o)
		}
	}
	f.catalog.offers = next
	return nil
}

func (f *Face) survey(ctx context.Context) (map[string]offer, error) {
	values, err := f.Settings.Read(ctx)
	if err != nil {
		return nil, err
	}
	own, err := f.ownTools(values)
	if err != nil {
		return nil, err
	}
	upstream := map[string]offer{}
	for _, client := range f.Upstream() {
		for _, server := range client.Status() {
			for _, tool := range server.Tools {
				upstream[tool.Name] = offer{server: server.Name, changes: server.Changes, definition: string(tool.Definition)}
			}
		}
	}
	offers, types := map[string]offer{}, f.host.WidgetTypes().Types()
	for _, d := range slices.Concat(own.List(), f.host.Tools().List()) { // the host's keep their names
		o := upstream[d.Name]
		o.Descriptor, o.listed = d, d.Name
		// Arena's own tools for views stand for what MCP has methods for.
		forOwnViews := d.Hints.WidgetOnly && (d.Source == builtinSource || o.isUpstream() && o.server == "")
		if !forOwnViews && (d.Source != builtinSource || !slices.Contains(withheld, d.Name)) {
			o.view = viewOf(o, types)
			offers[d.Name] = o
		}
	}
	if values.On(settings.PlainNames) {
		return withPlainNames(offers), nil
	}
	return offers, nil
}

// withPlainNames lists each upstream tool under its own name, unless another tool has that.
func withPlainNames(offers map[string]offer) map[string]offer {
	users := map[string]int{}
	for _, name := range slices.AppendSeq(slices.Clone(withheld), maps.Keys(offers)) {
		users[name]++
		users[offers[name].original()]++
	}
	renamed := map[string]offer{}
	for _, o := range offers {
		if o.server != "" && users[o.original()] == 1 {
			o.listed = o.original()
		}
		renamed[o.listed] = o
	}
	return renamed
}

func (f *Face) publish(o offer) {
	defer func() { // that is how the SDK refuses a schema
		if refusal := recover(); refusal != nil {
			f.Logger.Warn("the gateway leaves out a tool", "tool", o.Name, "reason", refusal)
		}
	}()
	f.catalog.server.AddTool(o.tool(), func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return f.callTool(ctx, request, o)
	})
}

// tool has no output schema, which a request for approval or a first page would break.
func (o offer) tool() *sdk.Tool {
	// Arena goes easy on a server's tool for views, but does not vouch for it to others.
	destructive := o.Hints.Destructive || o.isUpstream() && !o.Hints.ReadOnly
	tool := &sdk.Tool{Annotations: &sdk.ToolAnnotations{ReadOnlyHint: o.Hints.ReadOnly, DestructiveHint: &destructive}}
	_ = json.Unmarshal([]byte(o.definition), tool) // Arena's own have none
	tool.Name, tool.Description, tool.InputSchema, tool.OutputSchema = o.listed, o.Description, o.schema(), nil
	ui, _ := tool.Meta["ui"].(map[string]any)
	if ui == nil {
		ui = map[string]any{}
	}
	if o.Hints.WidgetOnly {
		ui["visibility"] = []string{"app"}
	}
	if tool.Meta == nil {
		tool.Meta = sdk.Meta{}
	}
	delete(ui, "resourceUri")
	delete(tool.Meta, "ui/resourceUri")
	if o.view != "" {
		ui["resourceUri"], tool.Meta["ui/resourceUri"] = o.view, o.view
	}
	if len(ui) > 0 {
		tool.Meta["ui"] = ui
	}
	return tool
}

func (o offer) schema() map[string]any {
	schema, properties := map[string]any{}, map[string]json.RawMessage{}
	for key, value := range gjson.ParseBytes(o.Parameters).Map() {
		schema[key] = json.RawMessage(value.Raw)
	}
	for key, value := range gjson.GetBytes(o.Parameters, "properties").Map() {
		properties[key] = json.RawMessage(value.Raw)
	}
	if o.Name != approveToolName {
		properties[o.approvalKey()] = json.RawMessage(`{"type":"string","description":"Only to repeat a call that the user has now approved."}`)
	}
	schema["type"], schema["properties"] = "object", properties
	return schema
}

// announceChanges has connected clients told when tools come and go.
func (f *Face) announceChanges() {
	server := f.started().server
	for {
		select {
		case <-f.open.Done():
			return
		case <-time.After(refreshInterval):
		}
		for range server.Sessions() {
			_ = f.refresh(f.open) // a client's next list reports it
			f.dropWatches(f.open)
			break
		}
	}
}

// listTools shows the tools of views only to a client that can show views.
func (f *Face) listTools(ctx context.Context, request *sdk.ListToolsRequest, list func() (sdk.Result, error)) (sdk.Result, error) {
	if err := f.refresh(ctx); err != nil {
		return nil, err
	}
	result, err := list()
	capabilities := request.ClientCapabilities()
	if page, ok := result.(*sdk.ListToolsResult); ok && err == nil && (capabilities == nil || capabilities.Extensions[appsExtension] == nil) {
		offers := f.catalog.current()
		page.Tools = slices.DeleteFunc(page.Tools, func(t *sdk.Tool) bool { return offers[t.Name].Hints.WidgetOnly })
	}
	return result, err
}

// resolveName lets an upstream tool be called by its name in Arena or, if only one server
// has that, by its own.
func (f *Face) resolveName(ctx context.Context, params *sdk.CallToolParamsRaw) error {
	if _, known := f.catalog.current()[params.Name]; known {
		return nil
	}
	if err := f.refresh(ctx); err != nil {
		return err
	}
	offers := f.catalog.current()
	if _, known := offers[params.Name]; known {
		return nil
	}
	meant := slices.DeleteFunc(slices.Sorted(maps.Keys(offers)), func(name string) bool {
		return offers[name].server == "" || offers[name].original() != params.Name && offers[name].Name != params.Name
	})
	if len(meant) > 1 {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("several servers have the tool %q: call one of %q", params.Name, meant)}
	} else if len(meant) == 1 {
		params.Name = meant[0]
	}
	return nil
}
