package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/widget"
)

// reading is a result's content as a model can take it in.
type reading struct {
	lines  []string
	images []executor.Image
}

func (r *reading) text() string { return strings.Join(r.lines, "\n") }

func (r *reading) add(content sdk.Content) {
	switch c := content.(type) {
	case *sdk.TextContent:
		r.lines = append(r.lines, c.Text)
	case *sdk.ImageContent:
		r.addBinary(c.MIMEType, c.Data)
	case *sdk.AudioContent:
		r.addBinary(c.MIMEType, c.Data)
	case *sdk.ResourceLink:
		r.lines = append(r.lines, strings.TrimSpace(fmt.Sprintf("[link to resource %s] %s %s", c.URI, cmp.Or(c.Title, c.Name), c.Description)))
	case *sdk.EmbeddedResource:
		r.addResource(c.Resource)
	}
}

func (r *reading) addResource(resource *sdk.ResourceContents) {
	if resource == nil {
		return
	}
	r.lines = append(r.lines, fmt.Sprintf("[resource %s]", resource.URI))
	switch {
	case resource.Blob == nil:
		r.lines = append(r.lines, resource.Text)
	case strings.HasPrefix(resource.MIMEType, "text/") || strings.HasSuffix(resource.MIMEType, "json"):
		r.lines = append(r.lines, strings.ToValidUTF8(string(resource.Blob), "\uFFFD"))
	default:
		r.addBinary(resource.MIMEType, resource.Blob)
	}
}

// addBinary attaches only the images that providers accept: another would fail
// every later request of the conversation.
func (r *reading) addBinary(mediaType string, data []byte) {
	fate := "not shown"
	if len(data) > 0 && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType) {
		r.images, fate = append(r.images, executor.Image{MediaType: mediaType, Data: data}), "attached"
	}
	r.lines = append(r.lines, fmt.Sprintf("[%s, %d bytes, %s]", cmp.Or(mediaType, "binary data"), len(data), fate))
}

func read(result *sdk.CallToolResult) (r reading) {
	for _, content := range result.Content {
		r.add(content)
	}
	if len(result.Content) == 0 && result.StructuredContent != nil {
		r.lines = []string{string(executor.Normalize(result.StructuredContent, nil).Data)}
	}
	return r
}

// speaksMCP says whether a caller's data is the server's whole result, not its text.
func speaksMCP(origin executor.OriginKind) bool {
	return origin == executor.FromWidget || origin == executor.FromGateway
}

func (r *reading) result(whole any, origin executor.OriginKind) executor.Result[any] {
	result := executor.Result[any]{Data: r.text(), Images: r.images, StructuredContent: widget.Content{widget.Text{Text: r.text()}}}
	if speaksMCP(origin) {
		result.Data, result.Images = whole, nil
	}
	return result
}

func toolResult(whole *sdk.CallToolResult, origin executor.OriginKind, viewFault string) executor.Result[any] {
	r := read(whole)
	if viewFault != "" {
		r.lines = append(r.lines, "[The tool's view is not shown: "+viewFault+"]")
	}
	result := r.result(whole, origin)
	if whole.IsError {
		result.Error = arenaerr.Execution.Errorf("%s", cmp.Or(r.text(), "the tool failed, and its server gave no reason"))
		if !speaksMCP(origin) {
			result.Data = nil // the message has it all
		}
	}
	return result
}
