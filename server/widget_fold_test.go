package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// folded is the widgets that a client makes of the events alone.
type folded struct {
	mounted   []map[string]any
	revisions map[string]float64
}

func decoded[T any](text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

func (f *folded) apply(t *rapid.T, e event) {
	id := e.get("data.widgetId")
	if id == "" {
		return
	}
	next := decoded[map[string]any](e.get("data"))
	if f.revisions[id]++; next["revision"] != f.revisions[id] {
		t.Fatalf("want revision %v in %s", f.revisions[id], e.Data)
	}
	at := slices.IndexFunc(f.mounted, func(w map[string]any) bool { return w["widgetId"] == id })
	switch e.name() {
	case "data-widget-mount":
		f.mounted = append(f.mounted, next)
	case "data-widget-unmount":
		f.mounted = slices.Delete(f.mounted, at, at+1)
	default:
		if before := f.mounted[at]; next["patch"] != nil {
			has(t, e.Data, "data.props", "", "data.state", "")
			document := must(json.Marshal(map[string]any{"props": before["props"], "state": before["state"]}))
			after := decoded[map[string]any](string(must(must(jsonpatch.DecodePatch([]byte(e.get("data.patch")))).Apply(document))))
			next["props"], next["state"] = after["props"], after["state"]
			if delete(next, "patch"); next["text"] == nil {
				next["text"] = before["text"]
			}
		}
		f.mounted[at] = next
	}
}

func drawPatch(t *rapid.T) string {
	pointer := rapid.SampledFrom([]string{"/title", "/rows/0", "/rows/-", "/a~1b", "/state", "x/title"})
	value := rapid.SampledFrom([]any{"B", "<C>", nil, 1.5, []int{1}, map[string]int{"n": 1}})
	return string(must(json.Marshal(rapid.SliceOfN(rapid.OneOf(
		rapid.Custom(func(t *rapid.T) map[string]any {
			op := rapid.SampledFrom([]string{"add", "add", "add", "replace", "remove", "copy", "move", "test"}).Draw(t, "op")
			return map[string]any{"op": op, "path": pointer.Draw(t, "path"), "from": pointer.Draw(t, "from"), "value": value.Draw(t, "value")}
		}),
		rapid.Just(map[string]any{"op": "replace", "path": "", "value": map[string]any{"title": "Whole", "rows": []int{7}}}),
	), 1, 2).Draw(t, "patch"))))
}

func TestWidgetEventsFoldToTheListedInstances(t *testing.T) {
	s := newSite(t, gaugePolicy)
	new(gauges).addTo(s)
	patched := 0
	rapid.Check(t, func(t *rapid.T) {
		c := s.open()
		live := c.listenAt(t, "out", "0")
		defer live.Close()
		ids := []string{"a", "b/state"}
		show := func(id, state string) {
			c.runTool("show", `{"id":`+quote(id)+`,"props":{"title":"A","rows":[1,2]}`+state+`}`).is(t, 200, "success", "true")
		}
		show(ids[0], "")
		for i := range rapid.IntRange(1, 12).Draw(t, "steps") {
			// Some of these are refused, which must leave no trace either.
			g := gauge{c, rapid.SampledFrom(ids).Draw(t, "id")}
			switch rapid.SampledFrom([]string{"patch", "state", "patch", "context", "show", "revoke", "unmount"}).Draw(t, "action") {
			case "show":
				show(g.id, rapid.SampledFrom([]string{"", `,"state":{"zoom":-1}`}).Draw(t, "state"))
			case "patch":
				if c.runTool("patch", `{"id":`+quote(g.id)+`,"patch":`+drawPatch(t)+`}`).is(t, 200).get("success") == "true" {
					patched++
				}
			case "state":
				g.do("PUT", "/state", fmt.Sprintf(`{"revision":%s,"state":{"zoom":%d}}`, g.do("GET", "", "").get("widget.revision"), i))
			case "context":
				g.do("PUT", "/context", `{"context":`+rapid.SampledFrom([]string{"null", "0", `{"a":"<b>"}`}).Draw(t, "context")+`}`)
			case "revoke":
				g.do("DELETE", "/grant", "")
			case "unmount":
				g.do("DELETE", "", "")
			}
		}
		listed := c.call("GET", "widgets", "").is(t, 200)
		replay := c.listenAt(t, "out", "0")
		defer replay.Close()
		client := folded{mounted: []map[string]any{}, revisions: map[string]float64{}}
		for e := (event{}); e.cursor() != listed.get("lastEventId"); client.apply(t, e) {
			if e = live.next(); e != replay.next() {
				t.Fatalf("the replay differs at %v", e)
			}
		}
		if diff := cmp.Diff(decoded[[]map[string]any](listed.get("widgets")), client.mounted); diff != "" {
			t.Fatalf("(-listed +folded):\n%s", diff)
		}
	})
	if patched == 0 {
		t.Error("no patch was ever accepted")
	}
}
