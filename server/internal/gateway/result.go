package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

const (
	maxTextBytes = 64 << 10 // of one result; clients cut or refuse much more
	maxWidgets   = 32       // of one session; other hosts never say when they have closed one
	widgetsKey   = "arena/widgets"
)

// paged are the tools whose results are pages already.
var paged = []string{"run_command", "get_command_output", "start_terminal", "write_terminal"}

func textContent(text string) []sdk.Content { return []sdk.Content{&sdk.TextContent{Text: text}} }

// dataResult repeats the data as text, which is all that many clients show their model.
// Older revisions take only an object as structured content.
func dataResult(data json.RawMessage, anyJSON bool) *sdk.CallToolResult {
	value := gjson.ParseBytes(data)
	result := &sdk.CallToolResult{Content: textContent(value.String())}
	if anyJSON && value.Exists() || value.IsObject() {
		result.StructuredContent = data
	}
	return result
}

func failure(cause error, output json.RawMessage) *sdk.CallToolResult {
	err := arenaerr.From(cause, arenaerr.Internal)
	text := err.Error()
	if output != nil {
		text += "\n" + gjson.ParseBytes(output).String()
	}
	return &sdk.CallToolResult{IsError: true, Content: textContent(text), StructuredContent: encode(struct {
		Status  string          `json:"status"`
		Code    arenaerr.Code   `json:"code"`
		Message string          `json:"message"`
		Output  json.RawMessage `json:"output,omitempty"`
	}{"error", err.Code, err.Error(), output})}
}

func (f *Face) render(ctx context.Context, c *call, ended runtime.ToolResult) *sdk.CallToolResult {
	var shown []widget.Instance
	if c.offer.view != "" || slices.ContainsFunc(ended.StructuredContent.Widgets(), func(w widget.Config) bool { return !w.Automatic }) {
		shown = c.widgets(ctx)
	}
	result := new(sdk.CallToolResult)
	switch whole := gjson.GetBytes(ended.Data, "content").IsArray(); {
	case c.offer.server != "" && whole && json.Unmarshal(ended.Data, result) == nil:
		// Copied by field, since the rest belongs to the other connection's revision.
		result = &sdk.CallToolResult{Meta: result.Meta, Content: result.Content, IsError: result.IsError}
		if data := gjson.GetBytes(ended.Data, "structuredContent"); data.Exists() {
			result.StructuredContent = dataResult(json.RawMessage(data.Raw), c.modern).StructuredContent
		}
		delete(result.Meta, "io.modelcontextprotocol/serverInfo")
		f.addresses().qualifyContent(c.offer.server, result)
	case ended.Error != nil:
		result = failure(ended.Error, ended.Data)
	case ended.Data != nil:
		result = dataResult(ended.Data, c.modern)
	default:
		lines := []string{ended.StructuredContent.Text()}
		for _, instance := range shown {
			lines = append(lines, instance.Text)
		}
		result.Content = textContent(strings.TrimSpace(strings.Join(lines, "\n")))
	}
	// A view needs its whole result, and cannot page.
	if drawn := c.offer.Hints.WidgetOnly || c.offer.server != "" && c.offer.view != ""; !drawn && !slices.Contains(paged, c.Name) {
		f.cut(ctx, c, result)
	}
	for _, image := range ended.Images {
		result.Content = append(result.Content, &sdk.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	if c.offer.server == "" && c.offer.view != "" {
		result.Meta = sdk.Meta{widgetsKey: briefly(shown)}
	}
	return result
}

// widgets returns those that the call has shown, and closes the session's oldest.
func (c *call) widgets(ctx context.Context) (shown []widget.Instance) {
	all, _, _ := c.session.Widgets(ctx) // without them, the result is still worth having
	active := slices.DeleteFunc(all.Active, func(w widget.Instance) bool { return w.Automatic })
	for i, instance := range active {
		if instance.CallID == c.ID {
			shown = append(shown, instance)
		} else if i < len(active)-maxWidgets {
			_ = c.session.Widget(instance.ID).Unmount(ctx, "newer widgets took its place") // or it is gone already
		}
	}
	return shown
}

func briefly(shown []widget.Instance) []map[string]any {
	list := []map[string]any{}
	for _, w := range shown {
		list = append(list, map[string]any{"widgetId": w.ID, "widgetType": w.Type, "props": w.Props, "state": w.State, "text": w.Text})
	}
	return list
}

// cut replaces long text with its first page, and keeps all of it to be paged.
func (f *Face) cut(ctx context.Context, c *call, result *sdk.CallToolResult) {
	var texts []string
	var others []sdk.Content
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			texts = append(texts, text.Text)
		} else {
			others = append(others, content)
		}
	}
	text := strings.Join(texts, "\n")
	if len(text) <= maxTextBytes {
		return
	}
	page, err := f.Commands.Keep(command.WithOwner(ctx, c.folder), text, maxTextBytes/2)
	if err != nil { // a long result is better than a lost one
		f.Logger.Warn("a long result could not be kept for paging", "tool", c.Name, "error", err)
		return
	}
	page.Hint = "This is the start of a long result. Read on with get_command_output, from next_offset."
	first := dataResult(encode(page), false)
	// An upstream tool's data need not be in its text, and so would be lost.
	if result.Content = slices.Concat(first.Content, others); c.offer.server == "" || result.StructuredContent == nil {
		result.StructuredContent = first.StructuredContent
	}
}
