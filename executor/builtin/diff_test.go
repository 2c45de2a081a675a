package builtin_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

// automatic returns the one widget that is mounted.
func (h host) automatic() (widget.Instance, gjson.Result) {
	h.t.Helper()
	active := h.Widgets().Snapshot().Active
	if len(active) != 1 || !active[0].Automatic || active[0].CallID == "" {
		h.t.Fatalf("mounted: %+v", active)
	}
	return active[0], gjson.ParseBytes(active[0].Props)
}

func (h host) wantNoWidget() {
	h.t.Helper()
	if active := h.Widgets().Snapshot().Active; len(active) > 0 {
		h.t.Errorf("mounted: %.200s", active[0].Props)
	}
}

func TestEditsShowAsDiffs(t *testing.T) {
	for name, params := range map[string]object{
		"edit_file":  {"path": "a.txt", "old_text": "two", "new_text": "2"},
		"write_file": {"path": "a.txt", "content": "one\n2\n"},
	} {
		h := newHost(t)
		h.put("a.txt", "\ufeffone\ntwo\n")
		if shown := h.call(name, params).StructuredContent.Widgets(); len(shown) > 0 {
			t.Errorf("the result of %s names a widget", name)
		}
		instance, props := h.automatic()
		if got := props.Get("diff").Str; got != "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n" {
			t.Errorf("%s shows %q", name, got)
		}
		h.refuses("unmount_widget", object{"widgetId": instance.ID}, arenaerr.Denied, "what a tool did")
		h.refuses("patch_widget", object{"widgetId": instance.ID, "patch": []object{{"op": "remove", "path": "/diff"}}}, arenaerr.Denied, "what a tool did")
		h.refuses("show_widget", object{"widgetId": instance.ID, "widgetType": "diff", "props": instance.Props}, arenaerr.Denied, "what a tool did")
	}
}

func TestALongDiffIsCut(t *testing.T) {
	h := newHost(t)
	h.put("a", strings.Repeat("old é\n", 20_000))
	h.call("write_file", object{"path": "a", "content": strings.Repeat("new é\n", 20_000)})
	if _, props := h.automatic(); len(props.Get("diff").Str) > 64<<10 || !strings.HasSuffix(props.Get("diff").Str, " é\n") || !props.Get("truncated").Bool() {
		t.Errorf("%d bytes, truncated %s", len(props.Get("diff").Str), props.Get("truncated"))
	}
}

func TestWhatShowsNoWidget(t *testing.T) {
	h := newHost(t)
	for name, before := range map[string]string{"same": "x", ".env": "y", "binary": "\x00", "large": strings.Repeat("y", 3<<20)} {
		h.put(name, before)
		h.call("write_file", object{"path": name, "content": "x"})
	}
	h.call("write_file", object{"path": "new", "content": "x"})
	h.wantNoWidget()

	for _, h := range hostsThatShowNothing(t) {
		h.put("a", "x")
		h.call("edit_file", object{"path": "a", "old_text": "x", "new_text": "y"})
		h.wantNoWidget()
	}
}

// hostsThatShowNothing are one with automatic widgets off, and one that refuses them.
func hostsThatShowNothing(t *testing.T) []host {
	return []host{
		newHostWith(t, "ws", builtin.Options{NoAutomaticWidgets: true}, runtime.Options{}),
		newHostWith(t, "ws", builtin.Options{}, runtime.Options{StrictWidgets: true}),
	}
}
