package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
)

// resourceTool is a tool that Arena adds to those of a server with resources.
type resourceTool struct {
	name, alias string
	descriptor  registry.Descriptor
	run         executor.Switch
}

type resourceQuery struct {
	URI    string `json:"uri"`
	Cursor string `json:"cursor"`
}

const (
	browseSchema = `{"type":"object","properties":{"uri":{"type":"string","description":"The resource to read. Leave out to list."},` +
		`"cursor":{"type":"string","description":"A list's nextCursor, for its next page."}}}`
	readSchema = `{"type":"object","properties":{"uri":{"type":"string"}},"required":["uri"]}`
	listSchema = `{"type":"object","properties":{"cursor":{"type":"string"}}}`
)

func (s *server) resourceTools(forViews bool) []resourceTool {
	define := func(name, alias, does, schema string, run func(*link, context.Context, resourceQuery) (any, error)) resourceTool {
		descriptor := registry.Descriptor{
			Description: fmt.Sprintf("%s of the MCP server %q.", does, s.Name), Parameters: json.RawMessage(schema),
			Source: s.source(), Hints: registry.Hints{ReadOnly: true, WidgetOnly: alias != ""},
		}
		return resourceTool{name, alias, descriptor, func(ctx context.Context, _ string, params json.RawMessage) (any, error) {
			var query resourceQuery
			if err := json.Unmarshal(params, &query); err != nil && len(params) > 0 {
				return nil, arenaerr.Validation.Errorf("invalid arguments: %w", err)
			}
			l, _, err := s.current(ctx)
			if err != nil {
				return nil, err
			}
			return run(l, ctx, query)
		}}
	}
	tools := []resourceTool{define("resources", "", "Lists the resources, or reads one by its URI,", browseSchema, (*link).browse)}
	if forViews {
		tools = append(tools,
			define("resources_read", "resources/read", "Reads, for a view, a resource", readSchema,
				func(l *link, ctx context.Context, q resourceQuery) (any, error) { return l.readResource(ctx, q.URI) }),
			define("resources_list", "resources/list", "Lists, for a view, the resources", listSchema,
				func(l *link, ctx context.Context, q resourceQuery) (any, error) {
					return l.listResources(ctx, q.Cursor)
				}))
	}
	return tools
}

func (l *link) readResource(ctx context.Context, uri string) (result *sdk.ReadResourceResult, err error) {
	err = l.send(ctx, func(ctx context.Context, r round) (next *needs, err error) {
		result, err = l.session.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri, InputResponses: r.responses, RequestState: r.state})
		if err != nil {
			return nil, err
		}
		return needsOf(result.NeedsInput(), result.InputRequests, result.RequestState), nil
	})
	return result, err
}

func (l *link) listResources(ctx context.Context, cursor string) (*sdk.ListResourcesResult, error) {
	page, err := l.session.ListResources(ctx, &sdk.ListResourcesParams{Cursor: cursor})
	if err != nil {
		return nil, l.failure(ctx, err)
	}
	return page, nil
}

// browse reads a resource, or lists a page of them without the views. The first
// page also has the first page of templates.
func (l *link) browse(ctx context.Context, query resourceQuery) (any, error) {
	if query.URI != "" {
		whole, err := l.readResource(ctx, query.URI)
		if err != nil {
			return nil, err
		}
		var r reading
		for _, resource := range whole.Contents {
			r.addResource(resource)
		}
		return r.result(whole, executor.CallFrom(ctx).Origin.Kind), nil
	}
	page, err := l.listResources(ctx, query.Cursor)
	if err != nil {
		return nil, err
	}
	listing := struct {
		Resources  []*sdk.Resource         `json:"resources"`
		Templates  []*sdk.ResourceTemplate `json:"resourceTemplates,omitempty"`
		NextCursor string                  `json:"nextCursor,omitempty"`
	}{NextCursor: page.NextCursor}
	listing.Resources = slices.DeleteFunc(append([]*sdk.Resource{}, page.Resources...), func(r *sdk.Resource) bool {
		return r == nil || strings.HasPrefix(r.URI, viewScheme)
	})
	if query.Cursor == "" {
		if templates, err := l.session.ListResourceTemplates(ctx, &sdk.ListResourceTemplatesParams{}); err == nil { // many servers lack the method
			listing.Templates = templates.ResourceTemplates
		}
	}
	return listing, nil
}
