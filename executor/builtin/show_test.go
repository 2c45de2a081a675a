package builtin_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/widget"
)

func table(props any) object { return object{"widgetId": "t", "widgetType": "table", "props": props} }

func TestTableCellsStayText(t *testing.T) {
	h := newHost(t)
	result := h.call("show_widget", table(json.RawMessage(`{
		"title": "*Q1*",
		"columns": [{"key": "a.b", "label": "A|B"}, {"key": "n"}],
		"rows": [{"a.b": "<b>[x](y)\n\u001b\\|", "n": 12345678901234567890}, {"n": null}, {"a.b": true, "n": 1.50}]
	}`)))
	wantData(t, result, `{"widgetId":"t"}`)
	const want = `**\*Q1\***

| A\|B | n |
| --- | --- |
| \<b\>\[x\](y) \\\| | 12345678901234567890 |
|  |  |
| true | 1.50 |`
	if got := h.WidgetText(result.StructuredContent.Widgets()[0]); got != want {
		t.Errorf("reads as\n%s", got)
	}
}

func TestTableTextIsBounded(t *testing.T) {
	h := newHost(t)
	result := h.call("show_widget", table(object{
		"columns": slices.Repeat([]object{{"key": "k"}}, 30),
		"rows":    slices.Repeat([]object{{"k": strings.Repeat("x", 1000)}}, 200),
	}))
	got := h.WidgetText(result.StructuredContent.Widgets()[0])
	if len(got) > 8<<10 || !strings.HasSuffix(got, "Showing 2 of 200 rows and 20 of 30 columns.") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-100:])
	}
}

func TestShowWidgetNamesWhatIsWrong(t *testing.T) {
	h := newHost(t)
	h.refuses("show_widget", object{"widgetId": "t", "widgetType": "map", "props": object{}}, arenaerr.Validation, "table")
	err := h.ExecuteTool(t.Context(), "show_widget", table(object{"columns": []object{{"key": "k"}}})).Err()
	if err == nil || !strings.Contains(err.Error(), "rows") {
		t.Errorf("got %v", err)
	}
}

func TestARefusedWidgetIsNotCalledASuccess(t *testing.T) {
	h := newHost(t)
	h.call("show_widget", table(object{"columns": []object{{"key": "k"}}, "rows": []object{}}))
	for code, refused := range map[arenaerr.Code]object{
		arenaerr.Conflict:   {"widgetId": "t", "widgetType": "progress", "props": object{"value": 1}},
		arenaerr.Validation: table(object{"columns": []object{{"key": "k"}}, "rows": []int{1}}),
	} {
		result := h.ExecuteTool(t.Context(), "show_widget", refused)
		if told := string(entry.CallEnded{Result: result}.Output()); !errors.Is(result.Err(), code) || strings.Contains(told, "success") {
			t.Errorf("want code %s, and the model is told %s", code, told)
		}
	}
}

func TestShowWidgetOffersAHostsTypes(t *testing.T) {
	types := []widget.Type{{Name: "gauge", Description: "One dial.", Props: []byte(`{"required": ["value"]}`)}}
	tool := builtin.ShowWidget(builtin.Options{WidgetTypes: types})
	if !strings.HasSuffix(tool.Description, `gauge: One dial. Schema of props: {"required":["value"]}`) {
		t.Errorf("described as %q", tool.Description)
	}
	rt, err := runtime.New(runtime.Options{ToolExecutor: tool, WidgetTypes: types})
	check(t, err)
	h := host{Runtime: rt, t: t}
	h.call("show_widget", object{"widgetId": "g", "widgetType": "gauge", "props": object{"value": 1}})
	h.refuses("show_widget", table(object{}), arenaerr.Validation, "gauge")
}
