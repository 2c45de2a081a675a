package builtin_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

// showing returns the arguments that show the widget "w".
func showing(widgetType, props string) object {
	return object{"widgetId": "w", "widgetType": widgetType, "props": json.RawMessage(props)}
}

func patching(operations string) object {
	return object{"widgetId": "w", "patch": json.RawMessage(operations)}
}

func (h host) widget() widget.Instance {
	h.t.Helper()
	instance, ok := h.Widgets().Get("w")
	if !ok {
		h.t.Fatal("the widget is not mounted")
	}
	return instance
}

func (h host) wantProps(want string) {
	h.t.Helper()
	wantData(h.t, executor.ToolResult{Data: h.widget().Props}, want)
}

func (h host) callAs(kind executor.OriginKind, name, params string) error {
	call := runtime.Call{Name: name, Params: []byte(params), Origin: executor.Origin{Kind: kind, ID: "w"}}
	return h.ExecuteCall(h.t.Context(), call).Err()
}

func wantCode(t *testing.T, err error, code arenaerr.Code) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Errorf("got %v, want code %s", err, code)
	}
}

func TestEachTypeReadsAsTextAndKeepsItsState(t *testing.T) {
	for name, c := range map[string]struct{ props, text, state string }{
		"table": {
			`{"columns": [{"key": "a"}], "rows": [{"a": 1}]}`, "| a |\n| --- |\n| 1 |",
			`{"sort": {"key": "a", "direction": "desc"}, "filter": "x", "selected": [0]}`,
		},
		"chart": {
			`{"kind": "bar", "x": "m", "series": [{"key": "n", "label": "<N>"}], "rows": [{"m": "May", "n": 2}, {"m": "June", "n": null}]}`,
			"Bar chart:\n\n| m | \\<N\\> |\n| --- | --- |\n| May | 2 |\n| June |  |", `{"hidden": ["n"]}`,
		},
		"form": {
			`{"description": "# Go?", "schema": {"type": "object", "properties": {"b": {"title": "1. [B]"}, "a": {}}, "required": ["a"]}, "values": {"a": 3}}`,
			"\\# Go?\n\n- 1\\. \\[B\\]\n- a (required): 3", `{"values": {"a": 4}, "submitted": true}`,
		},
		"diff": {
			`{"path": "a_b", "diff": "-` + "```" + `\n+\u001b<b>\n"}`, "Changes to a\\_b:\n\n````diff\n-```\n+<b>\n````", `{"collapsed": true}`,
		},
		"file": {`{"path": "a.txt"}`, "File: a.txt (text/plain, 2 bytes)", `{}`},
		"progress": {
			`{"title": "Build", "value": 0.5, "message": "---", "steps": [{"label": "*go*", "status": "done"}]}`,
			"**Build**\n\nProgress: running, 50%\n\n\\---\n\n- \\*go\\* (done)", `{}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.put("a.txt", "hi")
			h.call("show_widget", showing(name, c.props))
			if got := h.widget().Text; got != c.text {
				t.Errorf("reads as\n%s", got)
			}
			revision, err := h.Widgets().SetState(t.Context(), "w", 1, []byte(c.state))
			check(t, err)
			_, err = h.Widgets().SetState(t.Context(), "w", revision, []byte(`{"surplus": 1}`))
			wantCode(t, err, arenaerr.Validation)
		})
	}
}

func TestNoTextFormIsCutByTheRuntime(t *testing.T) {
	long := strings.Repeat("𝒳`", 5000)
	fields := slices.Repeat([]object{{"key": "k", "label": long}}, 30)
	for name, props := range map[string]object{
		"table":    {"columns": fields, "rows": []object{{"k": long}}},
		"chart":    {"kind": "line", "x": "k", "yLabel": long, "series": fields, "rows": slices.Repeat([]object{{"k": 1}}, 99)},
		"diff":     {"path": long, "diff": strings.Repeat("`", 9000)},
		"progress": {"message": long, "steps": slices.Repeat([]object{{"label": long, "status": "done"}}, 60)},
	} {
		h := newHost(t)
		props["title"] = long
		h.call("show_widget", object{"widgetId": "w", "widgetType": name, "props": props})
		if text := h.widget().Text; len(text) > 8<<10 || !strings.HasPrefix(text, "**𝒳") {
			t.Errorf("%s has %d bytes: %.40q", name, len(text), text)
		}
	}
}

func TestBadPropsNameTheField(t *testing.T) {
	h := newHost(t)
	const rows = `, "rows": [{"m": "May", "n": 1}, {"m": "June", "n": 2, "s": "2"}]}`
	for _, c := range [][3]string{
		{"table", `{"columns": [{"key": "M"}]` + rows, `columns[0].key: "M" is not a key of the rows; the first has ["m" "n"]`},
		{"table", `{"columns": [{"key": "a"}], "rows": [[1]]}`, "rows[0]: must be an object"},
		{"table", `{"source": {"path": "a.csv"}` + rows, "rows: give rows or source, not both"},
		{"table", `{"source": {"path": "a.csv", "decimal": ";"}}`, "source.decimal"},
		{"chart", `{"kind": "donut", "x": "m", "series": [{"key": "n"}]` + rows, "kind"},
		{"chart", `{"kind": "bar", "x": "month", "series": [{"key": "n"}]` + rows, `x: "month" is not a key`},
		{"chart", `{"kind": "bar", "x": "m", "series": [{"key": "n"}, {"key": "z"}]` + rows, `series[1].key: "z"`},
		{"chart", `{"kind": "bar", "x": "m", "series": [{"key": "s"}]` + rows, `rows[1].s: a series holds numbers or null, not "2"`},
		{"chart", `{"kind": "pie", "x": "m", "series": [{"key": "n"}, {"key": "n"}]` + rows, "series: a pie has one"},
		{"form", `{"schema": {"type": "object", "properties": {"a": {"type": "text"}}}}`, "schema: invalid schema"},
		{"form", `{"schema": {"type": "string"}}`, "schema.type"},
		{"form", `{"schema": {"type": "object", "required": ["a"]}}`, `schema.required: "a"`},
		{"form", `{"schema": {"type": "object"}, "values": {"a": 1}}`, `values: "a"`},
		{"progress", `{"value": 50}`, "value"},
		{"output", `{"command": "x", "chunks": [], "status": "done"}`, "widgetType"},
	} {
		h.refuses("show_widget", showing(c[0], c[1]), arenaerr.Validation, c[2])
	}
	h.refuses("show_widget", showing("file", `{"path": "absent"}`), arenaerr.NotFound, "path: ")
	if active := h.Widgets().Snapshot().Active; len(active) > 0 {
		t.Errorf("%d widgets are mounted", len(active))
	}
}

func TestPatchAndUnmount(t *testing.T) {
	h := newHost(t)
	h.call("show_widget", showing("chart", `{"kind": "bar", "x": "m", "series": [{"key": "n"}], "rows": []}`))
	h.call("patch_widget", patching(`[{"op": "add", "path": "/rows/-", "value": {"m": "May", "n": 1}}]`))
	for patch, words := range map[string]string{
		`[{"op": "replace", "path": "/rows/0/n", "value": "one"}]`:               "rows[0].n",
		`[{"op": "add", "path": "/rows/-", "value": 7}]`:                         "rows[1]",
		`[{"op": "remove", "path": "/x"}]`:                                       "x",
		`[{"op": "remove", "path": "/rows/0"}, {"op": "remove", "path": "/no"}]`: "/no",
	} {
		h.refuses("patch_widget", patching(patch), arenaerr.Validation, words)
	}
	h.wantProps(`{"kind": "bar", "x": "m", "series": [{"key": "n"}], "rows": [{"m": "May", "n": 1}]}`)

	h.call("unmount_widget", object{"widgetId": "w"})
	h.refuses("unmount_widget", object{"widgetId": "w"}, arenaerr.NotFound, `"w"`)
	h.refuses("patch_widget", patching(`[{"op": "remove", "path": "/x"}]`), arenaerr.NotFound, `"w"`)
}

func TestAHostsTypeMayTakeABuiltinName(t *testing.T) {
	types := []widget.Type{{Name: "file", Props: []byte(`{"required": ["path"]}`)}}
	h := newHostWith(t, "ws", builtin.Options{WidgetTypes: types}, runtime.Options{WidgetTypes: types})
	h.call("show_widget", showing("file", `{"path": "in the cabinet"}`))
	h.call("patch_widget", patching(`[{"op": "add", "path": "/drawer", "value": 2}]`))
	h.wantProps(`{"path": "in the cabinet", "drawer": 2}`)
}
