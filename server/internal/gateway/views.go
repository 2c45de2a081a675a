package gateway

import (
	"cmp"
	_ "embed" // for the adapter
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/arena/arena/widget"
)

const (
	// No server's authority has a dot.
	builtinView = viewScheme + "arena.widgets/builtin"
	scriptViews = viewScheme + "arena.widgets/type/"
)

// adapter goes before a view that was not written for the gateway's names.
//
//go:embed adapter.html
var adapter string

// viewURI is the address that an upstream tool gives its view.
func (o offer) viewURI() string {
	return cmp.Or(gjson.Get(o.definition, "_meta.ui.resourceUri").Str, gjson.Get(o.definition, "_meta.ui/resourceUri").Str)
}

// typeOf returns the widget type whose view draws a tool's results. That of an
// upstream tool has the tool's name, and the HTML that the user trusts.
func typeOf(o offer, types []widget.Type) (widget.Type, bool) {
	at := slices.IndexFunc(types, func(t widget.Type) bool {
		return t.View != nil && t.Source != "" && t.Source == o.Source && (!o.isUpstream() || t.Name == o.Name)
	})
	if at < 0 {
		return widget.Type{}, false
	}
	return types[at], true
}

func viewOf(o offer, types []widget.Type) string {
	t, drawn := typeOf(o, types)
	switch {
	case o.Source == builtinSource && o.Name == "show_widget":
		return builtinView
	case !drawn:
		return ""
	case o.isUpstream():
		return viewAddress(o.server, o.viewURI())
	}
	return scriptViews + url.PathEscape(t.Name)
}

func (f *Face) declaresView(server, uri string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.catalog.current())), func(o offer) bool { return o.server == server && o.viewURI() == uri })
}

func (f *Face) listViews() (views []*sdk.Resource) {
	offers := f.catalog.current()
	for _, name := range slices.Sorted(maps.Keys(offers)) {
		address := offers[name].view
		if address != "" && !slices.ContainsFunc(views, func(r *sdk.Resource) bool { return r.URI == address }) {
			views = append(views, &sdk.Resource{URI: address, Name: name + " view", Description: "Draws the results of " + name + ".", MIMEType: appMediaType})
		}
	}
	return views
}

// readView returns nil for an address that is no tool's view.
func (f *Face) readView(address string) *sdk.ResourceContents {
	offers := f.catalog.current()
	for _, o := range offers {
		if o.view != address || address == "" {
			continue
		}
		if address == builtinView {
			return &sdk.ResourceContents{URI: address, MIMEType: appMediaType, Text: f.BuiltinApp, Meta: sdk.Meta{"ui": map[string]any{"prefersBorder": true}}}
		}
		if t, drawn := typeOf(o, f.host.WidgetTypes().Types()); drawn {
			return &sdk.ResourceContents{URI: address, MIMEType: appMediaType, Text: adapt(o, t, offers), Meta: sdk.Meta{"ui": uiMeta(t.View)}}
		}
	}
	return nil
}

func adapt(o offer, t widget.Type, offers map[string]offer) string {
	plan := map[string]any{"widgetType": t.Name}
	if o.isUpstream() {
		tools := map[string]string{}
		for _, other := range offers {
			if other.server == o.server {
				tools[other.original()] = other.listed
			}
		}
		plan = map[string]any{"server": authority(o.server), "tools": tools}
	}
	encoded, _ := json.Marshal(plan) // which escapes <, so that no name can end the script
	return strings.Replace(adapter, "PLAN", string(encoded), 1) + t.View.HTML
}

func uiMeta(view *widget.View) map[string]any {
	csp, permissions := map[string][]string{}, map[string]struct{}{}
	for key, domains := range map[string][]string{
		"connectDomains": view.ConnectDomains, "resourceDomains": view.ResourceDomains,
		"frameDomains": view.FrameDomains, "baseUriDomains": view.BaseURIDomains,
	} {
		if len(domains) > 0 {
			csp[key] = domains
		}
	}
	for _, name := range view.Permissions {
		permissions[name] = struct{}{}
	}
	meta := map[string]any{"csp": csp, "permissions": permissions}
	if view.PrefersBorder != nil {
		meta["prefersBorder"] = *view.PrefersBorder
	}
	if len(view.DisplayModes) > 0 {
		meta["availableDisplayModes"] = view.DisplayModes
	}
	return meta
}
