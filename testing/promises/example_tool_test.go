package promises_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/runtime/agent/coding"
)

func (h *home) callTool(c chat, name string, params any) gjson.Result {
	return h.request(c.Token, "POST", c.api()+"/calls", object{"name": name, "params": params})
}

func showsAWidget(t *testing.T, e example) {
	h := newScriptedHome(t)
	write(t, h.Workspace, "sales.csv", "month,revenue\nMay,4711\n")
	c := h.serve()
	has(t, h.callTool(c, "show_widget", json.RawMessage(e.text)).Raw, `"success":true`)
	has(t, h.request(c.Token, "GET", c.api()+"/widgets", nil).Raw, "4711")
}

func greets(t *testing.T, e example) {
	h := newScriptedHome(t)
	write(t, h.Home, "tools/greet.ts", e.text)
	has(t, h.callTool(h.serve(), "greet", object{"name": "reader"}).Raw, "Hello, reader!")
}

// counts loads a view with the script before it, and makes the call that a click would.
func counts(t *testing.T, view example) {
	all := examples(t, checkout+"/docs/"+view.page)
	h := newScriptedHome(t)
	write(t, h.Home, "tools/counter.html", view.text)
	write(t, h.Home, "tools/counter.ts", all[slices.Index(all, view)-1].text)
	c := h.serve()
	h.callTool(c, "counter", object{"count": 1})
	h.request(c.Token, "POST", c.api()+"/widgets/clicks/calls", object{"name": "counter", "params": object{"count": 2}})
	has(t, h.request(c.Token, "GET", c.api()+"/widgets", nil).Raw, `"props":{"count":2}`)
}

func runsAsCode(t *testing.T, e example) {
	h := newScriptedHome(t)
	write(t, h.Home, "tools/lookup.js", `export const descriptor = {description: "Finds a row."}; export default ({id}) => ({id, overdue: id != "b"});`)
	has(t, h.callTool(h.serve(), "run_script", object{"code": e.text}).Get("data").Raw, `["a","c"]`)
}

func blocksWrites(t *testing.T, e example) {
	h, scripts := newHome(t, ""), t.TempDir()
	write(t, scripts, strings.Fields(e.text)[1], e.text) // its first line names it
	session, err := coding.Create(h.ctx, coding.Options{Dir: h.Workspace, Home: h.Home, Model: h.model.Model(), Scripts: []string{scripts}})
	must(t, err)
	defer session.Close(h.ctx)
	h.model.Script(call("write_file", object{"path": "a.txt", "content": "a"}), say("I may not."))
	_, err = session.Prompt(h.ctx, "Write.")
	must(t, err)
	h.modelGot("read-only today")
}
