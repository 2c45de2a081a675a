package widget_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestContentWireForm(t *testing.T) {
	text, note := widget.Text{Text: "hi", Format: widget.Markdown}, config("a", "note", "{}")
	const textJSON = `{"type":"text","data":{"text":"hi","format":"markdown"}}`
	const noteJSON = `{"type":"widget","data":{"widgetId":"a","widgetType":"note","props":{}}}`
	for want, content := range map[string]widget.Content{
		`{"type":"text","content":[]}`:                                   nil,
		`{"type":"text","content":[` + textJSON + `]}`:                   {text},
		`{"type":"widget","content":[` + noteJSON + `]}`:                 {&note},
		`{"type":"mixed","content":[` + textJSON + `,` + noteJSON + `]}`: {text, note},
	} {
		if got, err := json.Marshal(content); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	if mixed := (widget.Content{text, note, &text}); mixed.Text() != "hi\nhi" || len(mixed.Widgets()) != 1 {
		t.Errorf("got %q and %v", mixed.Text(), mixed.Widgets())
	}
	for _, bad := range []string{`{"content":[{"type":"mixed"}]}`, `{"content":[{"type":"text","data":7}]}`} {
		wantError(t, json.Unmarshal([]byte(bad), new(widget.Content)), arenaerr.Validation)
	}
}

func TestContentSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		content := arenatest.Contents().Draw(t, "content")
		if diff := cmp.Diff(content, throughJSON(t, content), cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func throughJSON[T any](t interface{ Fatal(...any) }, value T) (decoded T) {
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, &decoded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}
