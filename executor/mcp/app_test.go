package mcp_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

const (
	appType = "text/html;profile=mcp-app"
	chart   = `{"content":[{"type":"text","text":"Sales rose."}],"structuredContent":{"points":[1,2]},"_meta":{"forView":true}}`
)

type object = map[string]any

func withUI(name string, ui object) *sdk.Tool {
	t := tool(name)
	t.Meta = sdk.Meta{"ui": ui}
	return t
}

func setView(s *sdk.Server, html string, ui object) {
	addResource(s, &sdk.ResourceContents{URI: "ui://chart", MIMEType: appType, Text: html, Meta: sdk.Meta{"ui": ui}})
}

func appServer(version string) *sdk.Server {
	s := newServer(version)
	s.AddTool(withUI("chart", object{"resourceUri": "ui://chart"}), mirror)
	s.AddTool(withUI("poll", object{"visibility": []string{"app"}}), mirror)
	s.AddTool(withUI("wipe", object{"visibility": []string{"model"}}), mirror)
	setView(s, "<p>one</p>", object{})
	return s
}

func (w *world) mounted() []widget.Instance { return w.rt.Widgets().Snapshot().Active }

func (w *world) callFrom(view widget.Instance, name, params string) runtime.ToolResult {
	return w.callAs(executor.Origin{Kind: executor.FromWidget, ID: view.ID}, view.Grant.Resolve(name), params)
}

func TestAnAppIsAGovernedWidget(t *testing.T) {
	inBothGenerations(t, func(w *world, version string) {
		s := appServer(version)
		setView(s, "<p>one</p>", object{
			"csp":         object{"connectDomains": []string{"wss://*.example.com:8443", "a.com; script-src *", "*", "'unsafe-eval'"}, "resourceDomains": []string{"https://cdn.example.com"}},
			"permissions": object{"camera": object{}, "usb": object{}}, "availableDisplayModes": []string{"inline", "pip", "huge"}, "prefersBorder": false,
		})
		w.connect(w.overHTTP("f", s, version), w.overHTTP("other", appServer(version), version))
		w.equal(strings.Count(w.diagnostics(), "not a domain"), 3)
		recorder := arenatest.Record(w.rt.Events())
		w.equal(w.text("mcp_f_chart", chart), "Sales rose.")
		first := arenatest.Await(w, recorder, func(widget.Mounted) bool { return true }).Config
		w.equal(gjson.GetBytes(first.Props, `[server,tool.name,input.structuredContent,result]`).Raw, `["f","chart",{"points":[1,2]}]`)

		view := w.mounted()[0]
		w.equal([]any{view.Source, view.Text, view.Revision}, []any{"mcp:f", "Sales rose.", int64(2)})
		w.equal(gjson.GetBytes(view.Props, `result.[structuredContent,_meta.forView]`).Raw, `[{"points":[1,2]},true]`)
		w.equal(view.View, &widget.View{
			HTML: "<p>one</p>", Hash: view.View.Hash, ConnectDomains: []string{"wss://*.example.com:8443"}, ResourceDomains: []string{"https://cdn.example.com"},
			Permissions: []string{"camera"}, DisplayModes: []string{"inline", "pip"}, PrefersBorder: new(false),
		})
		w.equal(view.Grant.Tools, []widget.Permit{
			{Name: "mcp_f_chart", Alias: "chart"}, {Name: "mcp_f_poll", Alias: "poll"},
			{Name: "mcp_f_resources_read", Alias: "resources/read"}, {Name: "mcp_f_resources_list", Alias: "resources/list"},
		})
		w.contains(string(w.callFrom(view, "chart", chart).Data), `"points":[1,2]`, `"forView":true`, "Sales rose.")
		failed := w.callFrom(view, "poll", `{"isError":true}`)
		w.fails(failed, arenaerr.Execution)
		w.contains(string(failed.Data), `"isError":true`, `"content":[]`)
		w.equal(gjson.GetBytes(w.callFrom(view, "resources/read", `{"uri":"ui://chart"}`).Data, "contents.0.text").Str, "<p>one</p>")
		w.contains(string(w.callFrom(view, "resources/list", `{}`).Data), "ui://chart")
		w.fails(w.callFrom(view, "wipe", `{}`), arenaerr.Denied)
		w.fails(w.callFrom(view, "mcp_other_poll", `{}`), arenaerr.Denied)
		w.equal([]bool{w.call("mcp_f_poll", `{}`).Success, w.call("mcp_f_resources_list", `{}`).Success}, []bool{false, false})
		w.equal(len(w.mounted()), 1)

		revision, err := w.rt.Widgets().SetState(w.ctx, view.ID, view.Revision, []byte(`{"viewState":{"tab":2}}`))
		w.must(err)
		_, err = w.rt.Widgets().SetState(w.ctx, view.ID, revision, []byte(`{"viewState":2}`))
		w.equal(errors.Is(err, arenaerr.Validation), true)

		w.fails(w.call("mcp_f_chart", `{"isError":true}`), arenaerr.Execution)
		w.equal(gjson.GetBytes(w.mounted()[1].Props, "result.isError").Bool(), true)
		w.client.Close()
		w.equal(len(w.rt.WidgetTypes().Types()), 0)
	})
}

func TestAToolForViewsServesOnlyItsOwnServers(t *testing.T) {
	w, s := newWorld(t), appServer(newer)
	erase := withUI("erase", object{"visibility": []string{"app"}})
	erase.Annotations = &sdk.ToolAnnotations{DestructiveHint: new(true)}
	s.AddTool(erase, mirror)
	w.connect(w.overHTTP("f", s, newer))
	for name, destructive := range map[string]bool{"poll": false, "erase": true, "chart": true, "wipe": true} {
		route, _ := w.rt.Tools().Route("mcp_f_" + name)
		w.equal([]any{name, route.Tool.Hints.Destructive}, []any{name, destructive})
	}

	w.must(w.rt.WidgetTypes().Declare(widget.Type{Name: "panel", Tools: []string{"mcp_f_poll", "mcp_f_chart"}}))
	w.must(w.rt.Widgets().Show(w.ctx, widget.Author{Source: "script:panel"}, widget.Config{ID: "panel", Type: "panel"}))
	stranger := w.mounted()[0]
	w.must(w.callFrom(stranger, "mcp_f_chart", chart).Err())
	refused := w.callFrom(stranger, "mcp_f_poll", `{}`)
	w.fails(refused, arenaerr.Denied)
	w.contains(refused.Error.Message, "only the views of")
}

func TestAppsAreAdvertisedOnlyWithACatalog(t *testing.T) {
	inBothGenerations(t, func(w *world, version string) {
		s := appServer(version)
		s.AddTool(tool("who"), func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return said(encoded(r.ClientCapabilities().Extensions))
		})
		server := w.overHTTP("f", s, version)
		w.equal(w.connect(server).text("mcp_f_who", `{}`), `{"io.modelcontextprotocol/ui":{"mimeTypes":["`+appType+`"]}}`)
		w.client.Close()
		options := w.options(server)
		options.Widgets = nil
		w.start(options)
		w.must(w.client.Ready(w.ctx))
		w.equal([]any{w.text("mcp_f_who", `{}`), w.text("mcp_f_chart", chart), len(w.mounted())}, []any{"null", "Sales rose.", 0})
	})
}

func TestACancelledCallTellsItsView(t *testing.T) {
	w, s := newWorld(t), appServer(newer)
	s.AddTool(&sdk.Tool{Name: "slow", InputSchema: object{"type": "object"}, Meta: sdk.Meta{"ui/resourceUri": "ui://chart"}}, slow(make(chan struct{}, 1)))
	w.connect(w.overHTTP("f", s, newer))
	ctx, cancel := context.WithCancel(w.ctx)
	_, result := w.begin(ctx, "mcp_f_slow")
	w.equal(w.mounted()[0].Text, "slow is running…")
	cancel()
	w.fails(<-result, arenaerr.Cancelled)
	w.contains(gjson.GetBytes(w.mounted()[0].Props, "cancelled").Str, "cancel")
}

func TestAViewThatHangsLeavesItsToolWorking(t *testing.T) {
	w, s := newWorld(t), appServer(newer)
	s.AddResource(&sdk.Resource{Name: "chart", URI: "ui://chart"}, func(ctx context.Context, _ *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	options := w.options(w.overHTTP("f", s, newer))
	options.StartTimeout = 2 * time.Second
	w.start(options)
	w.must(w.client.Ready(w.ctx))
	w.contains(w.text("mcp_f_chart", chart), "Sales rose.", "in time")
}

func TestADeniedCallMountsNothing(t *testing.T) {
	w := newWorld(t, func(o *runtime.Options) {
		o.Policy = runtime.PolicyFunc(func(context.Context, runtime.Request) runtime.Decision { return runtime.Decision{Effect: runtime.Ask} })
	})
	w.fails(w.connect(w.overHTTP("f", appServer(newer), newer)).call("mcp_f_chart", chart), arenaerr.Denied)
	w.equal(len(w.mounted()), 0)
}

func TestAViewThatFailsLeavesItsToolWorking(t *testing.T) {
	w, s := newWorld(t, func(o *runtime.Options) { o.WidgetBudget.MaxInstances = 1 }), appServer(newer)
	addResource(s, &sdk.ResourceContents{URI: "ui://plain", MIMEType: "text/plain", Text: "x"})
	s.AddResource(&sdk.Resource{Name: "blob", URI: "ui://blob", Meta: sdk.Meta{"ui": object{"csp": object{"frameDomains": []string{"example.com"}}}}},
		func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{MIMEType: appType, Blob: []byte("<p>blob</p>")}}}, nil
		})
	for name, uri := range map[string]string{"plain": "ui://plain", "absent": "ui://absent", "web": "https://example.com", "blob": "ui://blob"} {
		s.AddTool(withUI(name, object{"resourceUri": uri}), mirror)
	}
	w.connect(w.overHTTP("f", s, newer)).text("mcp_f_blob", chart)
	for name, reason := range map[string]string{"plain": appType, "absent": "not found", "web": "ui://", "chart": "at most 1 widgets"} {
		w.contains(w.text("mcp_f_"+name, chart), "Sales rose.\n[The tool's view is not shown", reason)
	}
	view := w.mounted()[0].View
	w.equal([]any{len(w.mounted()), view.HTML, view.FrameDomains}, []any{1, "<p>blob</p>", []string{"example.com"}})
}
