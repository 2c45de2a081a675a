package widget_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	arenaerr "github.com/arena/arena/errors"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

// withGauge returns a manager that has the gauge g at revision 1, and its journal.
func withGauge(t *testing.T) (*widget.Manager, *arenatest.Journal) {
	t.Helper()
	catalog, err := widget.NewCatalog(widget.CatalogOptions{Types: []widget.Type{gauge}})
	wantError(t, err, nil)
	journal := new(arenatest.Journal)
	m := widget.NewManager(widget.ManagerOptions{Catalog: catalog, Journal: journal})
	wantError(t, m.Show(t.Context(), widget.Author{}, config("g", "gauge", `{"value":1,"log":[]}`)), nil)
	return m, journal
}

func running() bool { return false }

func TestStateIsComparedAndSwapped(t *testing.T) {
	m, _ := withGauge(t)
	set := func(seen int64, state string) error {
		_, err := m.SetState(t.Context(), "g", seen, json.RawMessage(state))
		return err
	}
	wantError(t, m.Update(t.Context(), "g", map[string]int{"value": 2}), nil)
	wantError(t, set(1, `{"open":true}`), nil) // new props are no conflict
	wantError(t, set(2, `{"open":false}`), arenaerr.Conflict)
	wantError(t, set(4, `{"open":false}`), arenaerr.Conflict)
	wantError(t, set(3, `{"open":"yes"}`), arenaerr.Validation)
	wantError(t, set(3, `[]`), arenaerr.Validation)
	wantError(t, set(3, `{"pad":"`+strings.Repeat("x", 64<<10)+`"}`), arenaerr.Limit)
	if got, _ := m.Get("g"); got.Revision != 3 || string(got.State) != `{"open":true}` {
		t.Fatalf("got %+v", got)
	}

	wantError(t, m.Unmount(t.Context(), "g", "done"), nil)
	wantError(t, set(3, `{}`), arenaerr.NotFound)
	wantError(t, m.Show(t.Context(), widget.Author{}, config("g", "gauge", `{"value":1}`)), nil)
	wantError(t, set(3, `{}`), arenaerr.Conflict) // the earlier mount's view
}

func TestContextIsReplacedAndTakenBack(t *testing.T) {
	m, _ := withGauge(t)
	for i, told := range []string{`"picked"`, `{"rows":[1]}`, ``} {
		revision, err := m.SetContext(t.Context(), "g", json.RawMessage(told))
		wantError(t, err, nil)
		if got, _ := m.Get("g"); string(got.Context) != told || got.ContextRevision != revision || revision != int64(i+2) {
			t.Fatalf("after %s at revision %d: %+v", told, revision, got)
		}
	}
	_, err := m.SetContext(t.Context(), "g", json.RawMessage(`"`+strings.Repeat("x", 16<<10)+`"`))
	wantError(t, err, arenaerr.Limit)
}

func TestPatchIsAllOrNothing(t *testing.T) {
	m, _ := withGauge(t)
	editor := m.Editor(widget.Author{}, running)
	for _, patch := range []string{
		`[{"op":"add","path":"/log/-","value":1},{"op":"remove","path":"/value"}]`,
		`[{"op":"add","path":"/log/-","value":1},{"op":"test","path":"/value","value":9}]`,
		`[{"op":"add","path":"/log/-1","value":1}]`,
		`[{"op":"replace","path":"","value":null}]`,
		`[{"op":"jump"}]`, `{}`, `null`, `[`,
	} {
		if err := editor.Patch(t.Context(), "g", json.RawMessage(patch)); arenaerr.From(err, "") == nil {
			t.Errorf("%s was accepted", patch)
		}
	}
	doubling := `[{"op":"add","path":"/log/-","value":"seed"}` + strings.Repeat(`,{"op":"copy","from":"/log","path":"/log/-"}`, 60) + `]`
	wantError(t, editor.Patch(t.Context(), "g", json.RawMessage(doubling)), arenaerr.Validation)
	if got, _ := m.Get("g"); got.Revision != 1 {
		t.Fatalf("got %+v", got)
	}
}

func TestBriefUpdatesReplayToTheSameWidgets(t *testing.T) {
	m, journal := withGauge(t)
	wantError(t, m.Editor(widget.Author{}, running).Patch(t.Context(), "g", json.RawMessage(`[{"op":"add","path":"/log/-","value":"a"}]`)), nil)
	_, err := m.SetState(t.Context(), "g", 2, json.RawMessage(`{"open":true}`))
	wantError(t, err, nil)
	wantError(t, m.Revoke(t.Context(), "g"), nil)

	var ledger widget.Ledger
	ledger.Apply(arenatest.EventsOf[widget.Mounted](&journal.Recorder)[0])
	for _, update := range arenatest.EventsOf[widget.Updated](&journal.Recorder) {
		if update.Brief().Config.Props != nil {
			t.Errorf("revision %d repeats the props", update.Config.Revision)
		}
		ledger.Apply(throughJSON(t, update.Brief()))
	}
	if diff := cmp.Diff(m.Snapshot(), ledger.Snapshot()); diff != "" || !strings.Contains(ledger.Snapshot().Active[0].Text, `["a"]`) {
		t.Fatalf("%s\n%+v", diff, ledger.Snapshot())
	}
}

func TestEditorReachesOnlyItsOwnSourceWhileItRuns(t *testing.T) {
	m, _ := withGauge(t)
	foreign := m.Editor(widget.Author{Source: "remote"}, running)
	wantError(t, foreign.Patch(t.Context(), "g", json.RawMessage(`[]`)), arenaerr.Denied)
	wantError(t, foreign.Unmount(t.Context(), "g", "mine now"), arenaerr.Denied)
	if _, ok := foreign.Get("g"); ok {
		t.Error("another source read the widget")
	}
	wantError(t, m.Editor(widget.Author{}, func() bool { return true }).Unmount(t.Context(), "g", "late"), arenaerr.Closed)
	wantError(t, widget.Editor{}.Show(t.Context(), config("n", "note", "")), arenaerr.Closed)
}

func TestAutomaticWidgetsDoNotCountAndTheOldestGo(t *testing.T) {
	m := widget.NewManager(widget.ManagerOptions{Budget: widget.Budget{MaxInstances: 1}})
	for i := range 101 {
		wantError(t, m.Show(t.Context(), widget.Author{}, widget.Config{ID: fmt.Sprint(i), Type: "diff", Automatic: true}), nil)
	}
	wantError(t, m.Show(t.Context(), widget.Author{}, config("a", "note", "")), nil)
	wantError(t, m.Show(t.Context(), widget.Author{}, config("b", "note", "")), arenaerr.Limit)
	if active := m.Snapshot().Active; len(active) != 101 || active[0].ID != "1" {
		t.Fatalf("got %d widgets, the first being %s", len(active), active[0].ID)
	}
}

func TestASourceOwnsItsTypesAndAnInstanceKeepsItsView(t *testing.T) {
	catalog, remote := new(widget.Catalog), widget.Author{Source: "remote"}
	m := widget.NewManager(widget.ManagerOptions{Catalog: catalog})
	app := widget.Type{Name: "app", Source: "remote", View: &widget.View{HTML: "first"}}
	wantError(t, catalog.Declare(app), nil)
	wantError(t, catalog.Declare(widget.Type{Name: "app", Source: "other"}), arenaerr.Conflict)
	wantError(t, m.Show(t.Context(), widget.Author{}, config("a", "app", "")), arenaerr.Denied)
	wantError(t, m.Show(t.Context(), remote, config("a", "app", "")), nil)

	app.View = &widget.View{HTML: "second"}
	wantError(t, catalog.Declare(app), nil)
	wantError(t, m.Show(t.Context(), remote, config("b", "app", "")), nil)
	catalog.Withdraw("app")
	a, b := m.Snapshot().Active[0].View, m.Snapshot().Active[1].View
	if a.HTML != "first" || b.HTML != "second" || a.Hash == b.Hash || len(catalog.Types()) != 0 {
		t.Fatalf("got %+v, %+v and %v", a, b, catalog.Types())
	}
}
