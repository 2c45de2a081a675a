package widget_test

import (
	"encoding/json"
	"testing"

	"github.com/arena/arena/widget"
)

// Content that was read can be written, and reads the same again.
func FuzzContent(f *testing.F) {
	f.Add(`{"type":"mixed","content":[{"type":"text","data":{"text":"<é>","format":"html"}},` +
		`{"type":"widget","data":{"widgetId":"a","widgetType":"note","props":{"n":1e400},"state":{},"automatic":true}}]}`)
	f.Add(`{"content":[{"type":"widget","data":null},{"type":"text","data":{}}]}`)
	f.Add(`{"content":[null]}`)
	f.Fuzz(func(t *testing.T, data string) {
		var first, second widget.Content
		if err := json.Unmarshal([]byte(data), &first); err != nil {
			if first != nil {
				t.Fatalf("%v left %v", err, first)
			}
			return
		}
		written, err := json.Marshal(first)
		if err == nil {
			err = json.Unmarshal(written, &second)
		}
		again, _ := json.Marshal(second) // a failure differs below
		if err != nil || string(again) != string(written) {
			t.Fatalf("%s became %s: %v", written, again, err)
		}
		if len(second) != len(first) || second.Kind() != first.Kind() || second.Text() != first.Text() || len(second.Widgets()) != len(first.Widgets()) {
			t.Fatalf("%v became %v", first, second)
		}
	})
}
