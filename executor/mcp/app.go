package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/widget"
)

const (
	appProps = `{"type":"object","required":["server","tool","input"],"additionalProperties":false,"properties":{
		"title":{"type":"string"},"server":{"type":"string"},"tool":{"type":"object"},"input":{"type":"object"},"result":{"type":"object"},"cancelled":{"type":"string"}}}`
	appState = `{"type":"object","additionalProperties":false,"properties":{"viewState":{"type":"object"}}}`
)

// appType is the widget type of a tool's view. It has the tool's name.
func (s *server) appType(t *tool, page *widget.View, grant widget.Grant) widget.Type {
	return widget.Type{
		Name: t.descriptor.Name, Description: fmt.Sprintf("The view of the tool %q of the MCP server %q.", t.original, s.Name),
		Props: json.RawMessage(appProps), State: json.RawMessage(appState), Source: s.source(),
		Grant: func(widget.Config) widget.Grant { return grant }, Text: appText, View: page,
	}
}

// appTitle starts with the name that the user gave the server, which a tool's own title cannot hide.
func (s *server) appTitle(t *tool) string {
	return fmt.Sprintf("%s · %.100s", s.Name, cmp.Or(gjson.GetBytes(t.pinned, "title").Str, t.original))
}

func appText(props json.RawMessage) string {
	var result sdk.CallToolResult
	if json.Unmarshal([]byte(gjson.GetBytes(props, "result").Raw), &result) == nil {
		r := read(&result)
		return r.text()
	}
	name := gjson.GetBytes(props, "tool.name").Str
	if reason := gjson.GetBytes(props, "cancelled"); reason.Exists() {
		return name + " did not finish: " + reason.Str
	}
	return name + " is running…"
}

// app is the instance that a call has mounted, if any.
type app struct {
	id    string
	fault string // why the tool's view is not shown
}

func (s *server) mount(ctx context.Context, to target, arguments json.RawMessage) *app {
	if to.view == nil {
		return &app{}
	} else if to.view.view == nil {
		return &app{fault: to.view.fault}
	}
	config, err := widget.NewConfig("app-"+strings.ToLower(rand.Text()[:16]), to.tool.descriptor.Name,
		map[string]any{"title": s.appTitle(to.tool), "server": s.Name, "tool": to.tool.pinned, "input": arguments})
	if err == nil {
		err = executor.CallFrom(ctx).Widgets.Show(ctx, config)
	}
	if err != nil {
		return &app{fault: err.Error()}
	}
	return &app{id: config.ID}
}

// finish adds the call's outcome to the props, even if the call was cancelled.
func (a *app) finish(ctx context.Context, prop string, value any) {
	if a.id == "" {
		return
	}
	patch, err := json.Marshal([]map[string]any{{"op": "add", "path": "/" + prop, "value": value}})
	if err == nil {
		err = executor.CallFrom(ctx).Widgets.Patch(context.WithoutCancel(ctx), a.id, patch)
	}
	if err == nil || errors.Is(err, arenaerr.NotFound) { // the user may have closed it
		return
	}
	if a.fault = err.Error(); prop == "result" { // or the view would wait for ever
		a.finish(ctx, "cancelled", "the result cannot be shown: "+a.fault)
	}
}
