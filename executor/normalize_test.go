package executor_test

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestNormalize(t *testing.T) {
	text, note := widget.Text{Text: "hi"}, widget.Config{ID: "a", Type: "note"}
	const lookalike = `{"widgetId":"a","widgetType":"note"}`
	for name, c := range map[string]struct {
		value      any
		err        error
		data, text string
		widgets    int
		code       error
	}{
		"nothing":         {},
		"nil pointer":     {value: (*executor.ToolResult)(nil)},
		"string":          {value: "a<b", data: `"a<b"`, text: "a<b"},
		"value":           {value: map[string]int{"n": 1}, data: `{"n":1}`, text: `{"n":1}`},
		"raw":             {value: json.RawMessage(" [ 1 ] "), data: "[1]", text: "[1]"},
		"lookalike":       {value: json.RawMessage(lookalike), data: lookalike, text: lookalike},
		"text":            {value: &text, text: "hi"},
		"widgets":         {value: []widget.Config{note, note}, widgets: 2},
		"mixed":           {value: &widget.Content{text, nil, (*widget.Text)(nil), note}, text: "hi", widgets: 1},
		"result":          {value: executor.Result[int]{Data: 1, StructuredContent: widget.Content{text}}, data: "1", text: "hi"},
		"error":           {err: io.EOF, text: "EOF", code: arenaerr.Execution},
		"coded with data": {value: 1, err: arenaerr.Denied, data: "1", text: "denied", code: arenaerr.Denied},
		"nil *Error":      {value: 1, err: (*arenaerr.Error)(nil), data: "1", text: "1"},
		"nil *PathError":  {value: 1, err: (*fs.PathError)(nil), data: "1", text: "1"},
	} {
		got := executor.Normalize(c.value, c.err)
		if string(got.Data) != c.data || got.StructuredContent.Text() != c.text || len(got.StructuredContent.Widgets()) != c.widgets ||
			!errors.Is(got.Err(), c.code) || got.Success != (c.code == nil) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	for _, value := range []any{math.NaN(), func() {}, json.RawMessage("{"), widget.Config{Props: json.RawMessage("{")}} {
		if got := executor.Normalize(value, nil); !errors.Is(got.Err(), arenaerr.Execution) {
			t.Errorf("%T: got %+v", value, got)
		}
	}
}

func TestNormalizingTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		err := rapid.SampledFrom([]error{nil, nil, io.EOF, arenaerr.Denied}).Draw(t, "error")
		once := executor.Normalize(arenatest.ReturnValues().Draw(t, "value"), err)
		if twice := executor.Normalize(once, nil); !reflect.DeepEqual(once, twice) {
			t.Fatalf("%+v became %+v", once, twice)
		}
		var restored executor.ToolResult
		before, _ := json.Marshal(once)
		err = json.Unmarshal(before, &restored)
		if after, _ := json.Marshal(executor.Normalize(restored, err)); string(before) != string(after) {
			t.Fatalf("through JSON, %s became %s", before, after)
		}
	})
}

func TestHandleWorksOutsideARuntime(t *testing.T) {
	call := executor.CallFrom(t.Context())
	call.Progress(executor.Progress{})
	answers, err := call.Ask(t.Context(), nil)
	if nested := call.Tool(t.Context(), "a", nil); err != nil || !answers.Skipped || !errors.Is(nested.Err(), arenaerr.UnknownTool) {
		t.Errorf("got %v, %v and %+v", answers, err, nested)
	}
}
