package mcpservers_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

// stdio keeps an example app from listening on every interface.
const stdio = "--stdio"

func (w *world) view() widget.Instance {
	widgets, _, err := w.session.Widgets(w.ctx)
	if err != nil || len(widgets.Active) != 1 {
		w.Fatalf("%d widgets are mounted, %v", len(widgets.Active), err)
	}
	return widgets.Active[0]
}

func (w *world) callFrom(view widget.Instance, name string) runtime.ToolResult {
	_, result := w.session.Widget(view.ID).Call(w.ctx, "", name, nil)
	return result
}

func TestExampleAppsMountWithTheirOwnTools(t *testing.T) {
	for name, tools := range map[string][]string{
		"basic-vanillajs":  {"get-time"},
		"budget-allocator": {"get-budget-data"},
		"system-monitor":   {"get-system-info", "poll-system-stats"},
	} {
		t.Run(name, func(t *testing.T) {
			w := converse(t, published(t, name, stdio), step{tools[0], `{}`, ""})
			view := w.view()
			var granted []string
			for _, permit := range view.Grant.Tools {
				granted = append(granted, permit.Alias)
			}
			if want := slices.Concat(tools, []string{"resources/read", "resources/list"}); !slices.Equal(granted, want) {
				t.Errorf("the grant is %q, want %q", granted, want)
			}
			if props := gjson.ParseBytes(view.Props); props.Get("tool.name").Str != tools[0] || !props.Get("result.structuredContent").IsObject() {
				t.Errorf("the props are %.500s", view.Props)
			}
			page, err := w.session.Widget(view.ID).View(w.ctx)
			must(t, err)
			if view.Source != "mcp:"+name || !strings.Contains(page.HTML, "ui/initialize") {
				t.Errorf("the view is of %s, and has %d bytes", view.Source, len(page.HTML))
			}
			w.expectSent("poll-system-stats", false)
			w.expectSent("resources_read", false)
		})
	}
}

func TestAnUnmountedMonitorReachesItsServerNoMore(t *testing.T) {
	server, wire := published(t, "system-monitor", stdio), filepath.Join(t.TempDir(), "wire")
	server.Env, server.Args = map[string]string{"WIRE": wire}, append([]string{"--require", "./wiretap.cjs"}, server.Args...)
	w := converse(t, server, step{"get-system-info", `{}`, ""})
	view := w.view()
	if polled := w.callFrom(view, "poll-system-stats"); !gjson.GetBytes(polled.Data, "structuredContent.memory").IsObject() {
		t.Fatalf("the poll gave %s, %v", polled.Data, polled.Error)
	}
	must(t, w.session.Widget(view.ID).Unmount(w.ctx, "closed"))
	if err := w.callFrom(view, "poll-system-stats").Err(); !errors.Is(err, arenaerr.NotFound) {
		t.Errorf("the poll after the unmount gave %v", err)
	}
	// A later call that the server has answered comes after any poll that was sent.
	must(t, w.session.Call(w.ctx, runtime.Call{Name: "mcp_system-monitor_get-system-info"}).Err())
	received, err := os.ReadFile(wire)
	must(t, err)
	if polls := bytes.Count(received, []byte(`"poll-system-stats"`)); polls != 1 {
		t.Errorf("the server got %d polls, want only the one before the unmount", polls)
	}
}
