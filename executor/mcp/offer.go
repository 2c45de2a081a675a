package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// offer is what a server offered at one listing. Once published it does not change.
type offer struct {
	tools        []*tool
	hasResources bool
	views        map[string]*view // by URI
	changes      []*trust.Change
	diagnostics  []Diagnostic

	registered map[string]*registration // in the Mux, by name
	declared   map[string]bool          // in the Catalog
}

// tool is a pinned definition. Nothing in it comes from a change that awaits trust.
type tool struct {
	original   string
	pinned     json.RawMessage
	descriptor registry.Descriptor
	forViews   bool
	viewURI    string
	change     *trust.Change
}

func (o *offer) find(original string) *tool {
	if i := slices.IndexFunc(o.tools, func(t *tool) bool { return t.original == original }); i >= 0 {
		return o.tools[i]
	}
	return nil
}

func (o *offer) report(tool, message string) {
	if len(o.diagnostics) < maxDiagnostics {
		o.diagnostics = append(o.diagnostics, Diagnostic{Tool: note(tool), Message: message})
	}
}

// survey reads what the server offers now, and holds it to the pins.
func (s *server) survey(ctx context.Context, l *link) (*offer, error) {
	capabilities := cmp.Or(l.session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	o := &offer{hasResources: capabilities.Resources != nil, views: map[string]*view{}}
	definitions, err := o.listTools(ctx, l)
	if err != nil && (capabilities.Tools != nil || answerIn(err) == nil) { // some have tools without saying so
		return nil, err
	}
	for _, definition := range definitions {
		if t, err := s.admit(ctx, o, definition); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			o.report(definition.Name, "it is left out: "+s.explain(err))
		} else {
			o.tools = append(o.tools, t)
		}
	}
	viewsDue := time.Now().Add(s.client.options.StartTimeout / 2) // a view that hangs must not cost the tools
	for _, t := range o.tools {
		if t.change != nil {
			o.changes = append(o.changes, t.change)
			o.report(t.original, "its definition has changed: review it with `arena trust`")
		}
		if t.viewURI != "" && s.client.options.Widgets != nil && o.views[t.viewURI] == nil {
			o.views[t.viewURI] = s.loadView(ctx, viewsDue, l, o, t)
		}
	}
	return o, l.lost.Err()
}

func (o *offer) listTools(ctx context.Context, l *link) (tools []*sdk.Tool, err error) {
	cursor := ""
	for range maxPages {
		var unfiltered []*sdk.Tool
		page, err := l.session.ListTools(context.WithValue(ctx, unfilteredKey{}, &unfiltered), &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, t := range unfiltered[:min(len(unfiltered), maxTools)] {
			if t != nil && !slices.Contains(page.Tools, t) {
				o.report(t.Name, "it is left out: its schema has an invalid x-mcp-header")
			}
		}
		if tools = append(tools, page.Tools...); len(tools) > maxTools {
			o.report("", fmt.Sprintf("only its first %d tools are used", maxTools))
			return tools[:maxTools], nil
		}
		if cursor = page.NextCursor; cursor == "" {
			return tools, nil
		}
	}
	o.report("", fmt.Sprintf("only the first %d pages of its tools are used", maxPages))
	return tools, nil
}

// admit returns the tool that is pinned under a definition's name. A definition
// that cannot be used is never pinned.
func (s *server) admit(ctx context.Context, o *offer, definition *sdk.Tool) (*tool, error) {
	if o.find(definition.Name) != nil {
		return nil, errors.New("an earlier tool has this name")
	}
	offered, err := canonical(definition)
	if err != nil {
		return nil, err
	}
	t, err := s.describe(offered)
	if err != nil {
		return nil, err
	}
	change, err := s.client.options.Pins.CheckOrPin(ctx, s.pinKey("tool", t.original), offered)
	if err != nil || change == nil {
		return t, err
	}
	if t, err = s.describe(change.Pinned); err == nil {
		t.change = change
	}
	return t, err
}

// canonical returns a definition with sorted keys, one to a line, so that its hash
// is stable and its diff readable.
func canonical(definition *sdk.Tool) ([]byte, error) {
	compact, err := json.Marshal(definition)
	if err != nil {
		return nil, err
	}
	if len(compact) > maxDefinitionBytes {
		return nil, fmt.Errorf("its definition exceeds the limit of %d KiB", maxDefinitionBytes>>10)
	}
	var sorted any
	if err := cmp.Or(registry.CheckJSON(compact), json.Unmarshal(compact, &sorted)); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(sorted)
	return text.Bytes(), err
}

// describe reads a definition. The name in Arena is given later.
func (s *server) describe(definition []byte) (*tool, error) {
	fields := gjson.ParseBytes(definition).Get("@ugly")
	t := &tool{
		original: fields.Get("name").Str, pinned: json.RawMessage(fields.Raw),
		viewURI: cmp.Or(fields.Get("_meta.ui.resourceUri").Str, fields.Get("_meta.ui/resourceUri").Str),
	}
	visibility := fields.Get("_meta.ui.visibility")
	visibleTo := func(who string) bool {
		return visibility.Type == gjson.Null || slices.ContainsFunc(visibility.Array(), func(v gjson.Result) bool { return v.Str == who })
	}
	readOnly := fields.Get("annotations.readOnlyHint").Bool()
	// A tool that does not say counts as destructive, unless it only serves views: those
	// poll, and only its own server's pinned pages can reach it.
	said := fields.Get("annotations.destructiveHint").Type
	destructive := said != gjson.False && (said != gjson.Null || visibleTo("model"))
	t.forViews, t.descriptor = visibleTo("app"), registry.Descriptor{
		Description: cmp.Or(fields.Get("description").Str, fields.Get("title").Str, fields.Get("annotations.title").Str),
		Parameters:  json.RawMessage(`{"type":"object"}`),
		Source:      s.source(),
		Hints: registry.Hints{
			ReadOnly: readOnly, Destructive: !readOnly && destructive,
			WidgetOnly: !visibleTo("model"), StopGrace: stopGrace,
		},
	}
	if schema := fields.Get("inputSchema"); schema.Type != gjson.Null {
		t.descriptor.Parameters = json.RawMessage(schema.Raw)
	}
	switch _, err := registry.Compile(t.descriptor.Parameters); {
	case t.original == "":
		return nil, errors.New("it has no name")
	case !t.forViews && t.descriptor.Hints.WidgetOnly:
		return nil, errors.New(`its visibility has neither "model" nor "app"`)
	case err != nil:
		return nil, fmt.Errorf("its input schema: %w", err)
	}
	return t, nil
}

func (t *tool) permit() widget.Permit {
	return widget.Permit{Name: t.descriptor.Name, Alias: t.original}
}
