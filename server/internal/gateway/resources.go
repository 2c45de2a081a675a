package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/arena/arena/runtime"
)

const maxResourcePages = 20 // of one server

// browse calls a server's tool for resources, so that the policy and the log see it.
func (f *Face) browse(ctx context.Context, request sdk.Request, client *sdk.Implementation, tool string, query map[string]string, into any) error {
	dir, err := f.folderOf(ctx, request)
	if err != nil {
		return err
	}
	session, err := f.sessionIn(ctx, dir)
	if err != nil {
		return err
	}
	result := session.CallForGateway(ctx, runtime.Call{ID: newCallID(session), Name: tool, Params: encode(query), Origin: originOf(client)}, nil)
	if result.Error != nil {
		if code, _ := result.Error.Context["mcpCode"].(int64); code == jsonrpc.CodeInvalidParams || code == -32002 { // not found, in each generation
			return errNoResource
		}
		return result.Error
	}
	return json.Unmarshal(result.Data, into)
}

var errNoResource = errors.New("the server has no such list or resource")

type listing struct {
	Resources  []*sdk.Resource         `json:"resources"`
	Templates  []*sdk.ResourceTemplate `json:"resourceTemplates"`
	NextCursor string                  `json:"nextCursor"`
}

// listAll joins the servers' lists. One that fails does not cost the others.
func (f *Face) listAll(ctx context.Context, request sdk.Request, client *sdk.Implementation, pages int) (listing, error) {
	all := listing{Resources: []*sdk.Resource{}, Templates: []*sdk.ResourceTemplate{}}
	if err := f.refresh(ctx); err != nil {
		return all, err
	}
	known := f.addresses()
	for _, server := range slices.Sorted(maps.Keys(known)) {
		cursor := ""
		for range pages {
			var page listing
			if err := f.browse(ctx, request, client, known[server], map[string]string{"cursor": cursor}, &page); err != nil {
				f.Logger.Warn("the gateway's list lacks a server's resources", "server", server, "error", err)
			}
			for _, resource := range page.Resources {
				resource.URI = known.qualify(server, resource.URI)
				all.Resources = append(all.Resources, resource)
			}
			for _, template := range slices.DeleteFunc(page.Templates, func(t *sdk.ResourceTemplate) bool { return t == nil }) {
				template.URITemplate = known.qualify(server, template.URITemplate)
				all.Templates = append(all.Templates, template)
			}
			if cursor = page.NextCursor; cursor == "" {
				break
			}
		}
	}
	return all, nil
}

func (f *Face) listResources(ctx context.Context, request *sdk.ListResourcesRequest) (sdk.Result, error) {
	all, err := f.listAll(ctx, request, request.ClientInfo(), maxResourcePages)
	return &sdk.ListResourcesResult{Cacheable: private, Resources: append(all.Resources, f.listViews()...)}, err
}

func (f *Face) listTemplates(ctx context.Context, request *sdk.ListResourceTemplatesRequest) (sdk.Result, error) {
	all, err := f.listAll(ctx, request, request.ClientInfo(), 1)
	return &sdk.ListResourceTemplatesResult{Cacheable: private, ResourceTemplates: all.Templates}, err
}

func (f *Face) readResource(ctx context.Context, request *sdk.ReadResourceRequest) (sdk.Result, error) {
	address := request.Params.URI
	if err := f.refresh(ctx); err != nil {
		return nil, err
	}
	result := complete[sdk.ReadResourceResult](request.ProtocolVersion())
	result.Cacheable, result.Contents = private, []*sdk.ResourceContents{}
	if view := f.readView(address); view != nil {
		result.Contents = append(result.Contents, view)
		return result, nil
	}
	known := f.addresses()
	server, uri := known.resolve(address)
	// A view that was not served above is not the one that the user trusts.
	if server == "" || uri == "" || f.declaresView(server, uri) {
		return nil, sdk.ResourceNotFoundError(address)
	}
	var read sdk.ReadResourceResult
	if err := f.browse(ctx, request, request.ClientInfo(), known[server], map[string]string{"uri": uri}, &read); errors.Is(err, errNoResource) {
		return nil, sdk.ResourceNotFoundError(address)
	} else if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	for _, part := range slices.DeleteFunc(read.Contents, func(c *sdk.ResourceContents) bool { return c == nil }) {
		if part.URI == uri || strings.TrimSpace(part.URI) == "" {
			part.URI = address
		} else {
			part.URI = known.qualify(server, part.URI)
		}
		result.Contents = append(result.Contents, part)
	}
	return result, nil
}
