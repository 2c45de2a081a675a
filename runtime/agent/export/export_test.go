package export_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/export"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSession(t *testing.T, options agent.SessionOptions, script ...arenatest.Reply) *agent.Session {
	tools, err := executor.NewMux(builtin.Tools(builtin.Options{})...)
	must(t, err)
	host, err := agent.NewHost(t.Context(), agent.Options{
		Model: arenatest.NewModelServer(t, script...).Model(), SessionsDir: t.TempDir(),
		Runtime: runtime.Options{ToolExecutor: tools, WidgetTypes: builtin.WidgetTypes()},
	})
	must(t, err)
	t.Cleanup(func() { must(t, host.Close(context.Background())) })
	session, err := host.Create(t.Context(), options)
	must(t, err)
	return session
}

// document is a page as a browser would parse it.
type document struct {
	text     string
	elements map[string][]*html.Node
}

func exported(t *testing.T, session *agent.Session) document {
	var page strings.Builder
	must(t, export.HTML(t.Context(), &page, session))
	root, err := html.Parse(strings.NewReader(page.String()))
	must(t, err)
	d := document{elements: map[string][]*html.Node{}}
	for node := range root.Descendants() {
		switch node.Type {
		case html.TextNode:
			d.text += node.Data
		case html.ElementNode:
			d.elements[node.Data] = append(d.elements[node.Data], node)
		}
	}
	return d
}

func attribute(node *html.Node, key string) string {
	if i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == key }); i >= 0 {
		return node.Attr[i].Val
	}
	return ""
}

func show(id, kind string, props object) arenatest.Reply {
	return arenatest.Call("show_widget", object{"widgetId": id, "widgetType": kind, "props": props})
}

func TestWhatAnyoneWroteStaysText(t *testing.T) {
	tag := func(place string) string { return `"></title><marquee>` + place + `</marquee>` }
	rows := []object{{"x": tag("cell"), "y": 1}}
	session := newSession(t, agent.SessionOptions{History: []model.Message{{Role: model.User, Content: tag("imported")}}},
		arenatest.Think(tag("reasoning")).Then(
			show("t", "table", object{"title": tag("title"), "columns": []object{{"key": "x", "label": tag("label")}}, "rows": rows}),
			show("c", "chart", object{"kind": "pie", "x": "x", "yLabel": tag("axis"), "series": []object{{"key": "y"}}, "rows": rows}),
			show("d", "diff", object{"path": "a", "diff": tag("diff")}),
			arenatest.Call("read_file", object{"path": tag("path")})),
		arenatest.Say("<marquee>block</marquee>\n\n"+tag("reply")+" [link](javascript:void(0))"),
		arenatest.Status(400, tag("error")))
	must(t, session.SetName(t.Context(), tag("name")))
	_, err := session.Run(t.Context(), agent.Prompt{Text: tag("prompt")})
	must(t, err)
	if _, err = session.Run(t.Context(), agent.Prompt{Text: "again"}); !errors.Is(err, arenaerr.Model) {
		t.Fatal(err)
	}
	d := exported(t, session)
	for _, place := range strings.Fields("imported name prompt reasoning title label cell axis diff block reply error") {
		if !strings.Contains(d.text, "<marquee>"+place+"</marquee>") {
			t.Errorf("the page lacks the text of the %s", place)
		}
	}
	if len(d.elements["marquee"])+len(d.elements["script"]) > 0 || attribute(d.elements["a"][0], "href") != "" {
		t.Errorf("text became markup: %v", d.elements)
	}
}

func TestWidgetsAreDrawnAsTheyLastWere(t *testing.T) {
	rows := []object{{"month": "Jan", "a.b": 10, "c": -5}, {"month": "Feb", "a.b": 20, "c": nil}, {"month": "Mar", "a.b": 5, "c": 5}}
	chart := func(kind string) arenatest.Reply {
		return show(kind, "chart", object{"kind": kind, "x": "month", "series": []object{{"key": "a.b"}, {"key": "c"}}, "rows": rows})
	}
	session := newSession(t, agent.SessionOptions{}, show("t", "table", object{"columns": []object{{"key": "month"}}, "rows": rows}).Then(
		arenatest.Call("patch_widget", object{"widgetId": "t", "patch": []object{{"op": "replace", "path": "/rows/0/month", "value": "Patched"}}}),
		arenatest.Call("unmount_widget", object{"widgetId": "t"}), chart("bar"), chart("line"),
	), arenatest.Say("ok"), arenatest.Say("THE SUMMARY"))
	_, err := session.Run(t.Context(), agent.Prompt{Text: "THE PROMPT", Images: []agent.Image{{Data: []byte("GIF89a\x01\x00\x01\x00\x00\x00\x00;")}}})
	must(t, err)
	_, err = session.Compact(t.Context(), "")
	must(t, err)

	d := exported(t, session)
	bars := d.elements["rect"]
	if len(d.elements["figure"]) != 3 || d.elements["td"][0].FirstChild.Data != "Patched" || len(bars) != 5 || len(d.elements["circle"]) != 5 {
		t.Fatalf("the page has %v", d.elements)
	}
	if ten, twenty := attribute(bars[0], "height"), attribute(bars[1], "height"); ten != "95.2" || twenty != "190.4" {
		t.Errorf("of a range of 25 in 238 points, 10 is %s high and 20 is %s", ten, twenty)
	}
	if !strings.HasPrefix(attribute(d.elements["img"][0], "src"), "data:image/gif;base64,") || !strings.Contains(d.text, "THE SUMMARY") {
		t.Errorf("the image or the summary is missing from %s", d.text)
	}
}
