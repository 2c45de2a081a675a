package builtin_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
)

func TestATableFollowsItsSource(t *testing.T) {
	h := newHost(t)
	h.put("a.csv", "Id,Sales\n007,1.5\n")
	wantData(t, h.call("show_widget", showing("table", `{"source": {"path": "a.csv"}}`)),
		`{"widgetId": "w", "source": {"columns": ["Id", "Sales"], "rowCount": 1, "firstRows": [{"Id": "007", "Sales": 1.5}]}}`)

	check(t, h.callAs(executor.FromWidget, "reload_widget", `{"widgetId": "w"}`))
	h.put("a.csv", "Id,Cost\n008,2\n")
	if got := h.widget(); got.Revision != 1 || !strings.Contains(got.Text, "007") {
		t.Errorf("revision %d reads as %q", got.Revision, got.Text)
	}
	check(t, h.callAs(executor.FromWidget, "reload_widget", `{"widgetId": "w"}`))
	h.wantProps(`{"source": {"path": "a.csv", "allColumns": true}, "columns": [{"key": "Id"}, {"key": "Cost"}], "rows": [{"Id": "008", "Cost": 2}]}`)

	h.call("patch_widget", patching(`[{"op": "replace", "path": "/columns", "value": [{"key": "cost"}]}]`))
	check(t, h.callAs(executor.FromWidget, "reload_widget", `{"widgetId": "w"}`))
	const chosen = `{"source": {"path": "a.csv"}, "columns": [{"key": "cost"}], "rows": [{"cost": 2}]}`
	h.wantProps(chosen)

	h.put("a.csv", "Id\n1\n")
	h.refuses("reload_widget", object{"widgetId": "w"}, arenaerr.Validation, `no column "cost", which columns[0].key names; it has ["Id"]`)
	h.wantProps(chosen)
}

func TestAChartReadsQuantities(t *testing.T) {
	h := newHost(t)
	const props = `{"kind": "line", "x": "month", "series": [{"key": "SALES"}], "source": {"path": "a.csv"}}`
	h.put("a.csv", "Month;Sales;Note\nMay;1.200,50 €;x\nJune;n/a;y\n")
	h.call("show_widget", showing("chart", props))
	h.wantProps(strings.TrimSuffix(props, "}") + `, "rows": [{"month": "May", "SALES": 1200.5}, {"month": "June", "SALES": null}]}`)
	h.put("a.csv", "Month;Sales\nMay;1\nJune;soon\n")
	h.refuses("show_widget", showing("chart", props), arenaerr.Validation, `line 3 has "soon" in column "Sales"`)
}

func TestGrantsFitTheInstance(t *testing.T) {
	h := newHost(t)
	h.put("a.csv", "a\n1\n")
	h.put("b.csv", "b\n1\n")
	h.call("show_widget", showing("table", `{"source": {"path": "a.csv"}}`))
	h.call("show_widget", table(object{"source": object{"path": "b.csv"}}))
	wantCode(t, h.callAs(executor.FromWidget, "reload_widget", `{"widgetId": "t"}`), arenaerr.Denied)
	wantCode(t, h.callAs(executor.FromModel, "reload_widget", `{"widgetId": "w"}`), arenaerr.UnknownTool)
	h.call("patch_widget", patching(`[{"op": "remove", "path": "/source"}]`))
	wantCode(t, h.callAs(executor.FromWidget, "reload_widget", `{"widgetId": "w"}`), arenaerr.Denied)

	h.call("unmount_widget", object{"widgetId": "w"})
	h.call("show_widget", showing("file", `{"path": "/home/user/a.csv", "size": 1}`))
	h.wantProps(`{"path": "a.csv", "name": "a.csv", "mimeType": "text/csv", "size": 4}`)
	check(t, h.callAs(executor.FromWidget, "read_file", `{"path": "a.csv"}`))
	wantCode(t, h.callAs(executor.FromWidget, "read_file", `{"path": "b.csv"}`), arenaerr.Denied)
}

func TestWidgetsAreNoWayAroundARule(t *testing.T) {
	rules := []policy.Rule{{Name: "payroll", Effect: runtime.Deny, Tools: []string{"read_file"}, Paths: []string{"pay.csv"}}}
	var judge *policy.Policy
	h := newHostWith(t, "ws", builtin.Options{}, runtime.Options{
		WidgetTypes: builtin.WidgetTypes(),
		Policy:      runtime.PolicyFunc(func(ctx context.Context, r runtime.Request) runtime.Decision { return judge.Decide(ctx, r) }),
	})
	judge, err := policy.New(policy.Options{Rules: append(rules, policy.Defaults(policy.Environment{})...), Workspace: h.workspace})
	check(t, err)
	for _, name := range []string{"open.csv", "pay.csv", "tls.key", ".hidden.csv", "../outside.csv"} {
		h.put(name, "a\n1\n")
	}
	for link, target := range map[string]string{"to-pay.csv": "pay.csv", "to-hidden.csv": ".hidden.csv", ".to-open.csv": "open.csv"} {
		check(t, os.Symlink(target, h.path(link)))
	}
	for widgetType, c := range map[string]struct{ props, pointer string }{
		"table": {`{"title": "t", "source": {"format": "csv", "path": %q}}`, "/source/path"},
		"file":  {`{"title": "t", "path": %q}`, "/path"},
	} {
		h.call("show_widget", showing(widgetType, fmt.Sprintf(c.props, "open.csv")))
		for path, words := range map[string]string{
			"pay.csv": "rule payroll", "to-pay.csv": "rule payroll", "tls.key": "default:secrets", "../outside.csv": "outside the workspace",
			".hidden.csv": "start with a dot", "to-hidden.csv": "start with a dot", "~/.to-open.csv": "start with a dot",
		} {
			h.refuses("show_widget", showing(widgetType, fmt.Sprintf(c.props, path)), arenaerr.Denied, words)
			for _, patch := range []string{
				fmt.Sprintf(`[{"op": "replace", "path": %q, "value": %q}]`, c.pointer, path),
				fmt.Sprintf(`[{"op": "add", "path": "/title", "value": %q}, {"op": "copy", "from": "/title", "path": %q}]`, path, c.pointer),
				fmt.Sprintf(`[{"op": "replace", "path": "", "value": `+c.props+`}]`, path),
			} {
				h.refuses("patch_widget", patching(patch), arenaerr.Denied, words)
			}
		}
		if revision := h.widget(); revision.StateRevision != revision.Revision {
			t.Errorf("the %s has changed to %s", widgetType, revision.Props)
		}
		h.call("unmount_widget", object{"widgetId": "w"})
	}

	h.call("show_widget", showing("table", `{"source": {"path": "open.csv"}}`))
	check(t, os.Rename(h.path("to-pay.csv"), h.path("open.csv")))
	wantCode(t, h.callAs(executor.FromWidget, "reload_widget", `{"widgetId": "w"}`), arenaerr.Denied)
}

func TestNoFileIsShownWithoutReadFile(t *testing.T) {
	h := newHost(t)
	h.put("a.csv", "a\n1\n")
	rt, err := runtime.New(runtime.Options{ToolExecutor: builtin.ShowWidget(builtin.Options{Workspace: h.workspace})})
	check(t, err)
	host{Runtime: rt, t: t}.refuses("show_widget", showing("file", `{"path": "a.csv"}`), arenaerr.Denied, "no read_file tool")
}

func BenchmarkTableOf50000Rows(b *testing.B) {
	w, err := workspace.New(b.TempDir(), workspace.Options{})
	check(b, err)
	csv := []byte("id,region,product,date,units,revenue\n")
	for i := range 50_000 {
		csv = fmt.Appendf(csv, "%06d,North,Item %d,2024-01-15,%d,%d.25\n", i, i%97, i%500, i)
	}
	_, err = w.WriteFile("a.csv", csv)
	check(b, err)
	tools, err := executor.NewMux(builtin.Tools(builtin.Options{Workspace: w})...)
	check(b, err)
	rt, err := runtime.New(runtime.Options{ToolExecutor: tools, WidgetTypes: builtin.WidgetTypes()})
	check(b, err)
	show := func(b *testing.B) {
		check(b, rt.ExecuteTool(b.Context(), "show_widget", showing("table", `{"source": {"path": "a.csv"}}`)).Err())
	}
	show(b)
	b.Run("read and show", func(b *testing.B) {
		for b.Loop() {
			show(b)
		}
	})
	b.Run("validate", func(b *testing.B) {
		instance, _ := rt.Widgets().Get("w")
		for b.Loop() {
			rt.WidgetText(instance.Config)
		}
	})
}

func BenchmarkDeclaringTheTypes(b *testing.B) {
	for b.Loop() {
		_, err := runtime.New(runtime.Options{ToolExecutor: executor.Switch(builtin.AskUser(builtin.Options{}).Execute), WidgetTypes: builtin.WidgetTypes()})
		check(b, err)
	}
}
