package widget_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func config(id, widgetType, props string) widget.Config {
	return widget.Config{ID: id, Type: widgetType, Props: json.RawMessage(props)}
}

func withState(c widget.Config, state string) widget.Config {
	c.State = json.RawMessage(state)
	return c
}

// wantError fails unless err is target, which may be nil.
func wantError(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v", err, target)
	}
}

var gauge = widget.Type{
	Name:  "gauge",
	Props: json.RawMessage(`{"required":["value"],"properties":{"value":{"type":"number"}}}`),
	State: json.RawMessage(`{"properties":{"open":{"type":"boolean"}}}`),
	Text:  func(props json.RawMessage) string { return string(props) },
}

func TestOneRefusedWidgetShowsNone(t *testing.T) {
	catalog, err := widget.NewCatalog(widget.CatalogOptions{Types: []widget.Type{gauge}})
	wantError(t, err, nil)
	big := func(size int) string { return `{"a":"` + strings.Repeat("x", size) + `"}` }
	for name, c := range map[string]struct {
		config widget.Config
		code   arenaerr.Code
	}{
		"no id":             {config("", "note", ""), arenaerr.Validation},
		"dots":              {config("..", "note", ""), arenaerr.Validation},
		"control character": {config("a\n", "note", ""), arenaerr.Validation},
		"long id":           {config(strings.Repeat("a", 129), "note", ""), arenaerr.Validation},
		"no type":           {config("a", "", ""), arenaerr.Validation},
		"no object":         {config("a", "note", "[]"), arenaerr.Validation},
		"no JSON":           {config("a", "note", "{"), arenaerr.Validation},
		"props schema":      {config("a", "gauge", `{"value":"high"}`), arenaerr.Validation},
		"state schema":      {withState(config("a", "gauge", `{"value":1}`), `{"open":1}`), arenaerr.Validation},
		"big props":         {config("a", "note", big(16<<20)), arenaerr.Limit},
		"big state":         {withState(config("a", "note", ""), big(64<<10)), arenaerr.Limit},
		"two types":         {config("good", "other", ""), arenaerr.Conflict},
	} {
		t.Run(name, func(t *testing.T) {
			m := widget.NewManager(widget.ManagerOptions{Catalog: catalog})
			wantError(t, m.Show(t.Context(), widget.Author{}, config("good", "note", ""), c.config), c.code)
			if active := m.Snapshot().Active; len(active) > 0 {
				t.Errorf("mounted %v", active)
			}
		})
	}
}

func TestStrictCatalogAndHostUpdatesAreChecked(t *testing.T) {
	catalog, err := widget.NewCatalog(widget.CatalogOptions{Types: []widget.Type{gauge}, Strict: true})
	wantError(t, err, nil)
	m, ctx := widget.NewManager(widget.ManagerOptions{Catalog: catalog}), t.Context()
	wantError(t, m.Show(ctx, widget.Author{}, config("a", "note", "")), arenaerr.Validation)
	wantError(t, m.Show(ctx, widget.Author{}, withState(config("a", "gauge", `{"value":1}`), "null")), nil)
	wantError(t, m.Update(ctx, "a", map[string]any{"value": "high"}), arenaerr.Validation)
	wantError(t, m.Update(ctx, "a", func() {}), arenaerr.Validation)
}

func TestBadTypesAreConfigurationErrors(t *testing.T) {
	bad := json.RawMessage(`{"type":7}`)
	for _, types := range [][]widget.Type{{{}}, {gauge, gauge}, {{Name: "a", Props: bad}}, {{Name: "a", State: bad}}} {
		_, err := widget.NewCatalog(widget.CatalogOptions{Types: types})
		wantError(t, err, arenaerr.Configuration)
	}
}

func TestTextFormSeesOnlyCheckedValues(t *testing.T) {
	faulty := widget.Type{Name: "faulty", Text: func(json.RawMessage) string { panic("boom") }}
	catalog, err := widget.NewCatalog(widget.CatalogOptions{Types: []widget.Type{gauge, faulty}})
	wantError(t, err, nil)
	for want, c := range map[string]widget.Config{
		`{"value":1}`:       config("a", "gauge", `{"value":1}`),
		"[gauge widget a]":  config("a", "gauge", `{}`),
		"[faulty widget a]": config("a", "faulty", ""),
		"[note widget a]":   config("a", "note", ""),
	} {
		if got := catalog.Text(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMountedWidgetsAreLimited(t *testing.T) {
	m, configs := widget.NewManager(widget.ManagerOptions{}), make([]widget.Config, 100)
	for i := range configs {
		configs[i] = config(fmt.Sprint(i), "note", "")
	}
	wantError(t, m.Show(t.Context(), widget.Author{}, configs...), nil)
	wantError(t, m.Show(t.Context(), widget.Author{}, config("more", "note", "")), arenaerr.Limit)
	wantError(t, m.Show(t.Context(), widget.Author{}, configs[0]), nil)
}

func TestNobodySharesTheManagersBytes(t *testing.T) {
	drawn, given := new(arenatest.WidgetRuntime), config("a", "note", `{"n":1}`)
	m := widget.NewManager(widget.ManagerOptions{Runtime: drawn})
	wantError(t, m.Show(t.Context(), widget.Author{}, given), nil)
	clear(given.Props)
	clear(drawn.Drawn()[0].Props)
	clear(m.Snapshot().Active[0].Props)
	if got, _ := m.Snapshot().Get("a"); string(got.Props) != `{"n":1}` {
		t.Errorf("props became %q", got.Props)
	}
}

// hooked is a widget runtime whose Mount is a function.
type hooked struct {
	arenatest.WidgetRuntime
	mount func(context.Context, widget.Instance) error
}

func (h *hooked) Mount(ctx context.Context, i widget.Instance) error { return h.mount(ctx, i) }

func TestRuntimeMayReadButNotChangeWhileItDraws(t *testing.T) {
	var kept context.Context
	host := new(hooked)
	m := widget.NewManager(widget.ManagerOptions{Runtime: host})
	host.mount = func(ctx context.Context, i widget.Instance) error {
		if kept = ctx; len(m.Snapshot().Active) != 0 {
			t.Error("the widget was active before it was drawn")
		}
		wantError(t, m.Unmount(ctx, i.ID, ""), arenaerr.Conflict)
		return nil
	}
	wantError(t, m.Show(t.Context(), widget.Author{}, config("a", "note", "")), nil)
	wantError(t, m.Unmount(kept, "a", "clicked away"), nil)
}

func TestChangesTakeTurnsAndContextBoundsOnlyTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := &hooked{mount: func(context.Context, widget.Instance) error { time.Sleep(time.Minute); return nil }}
		m := widget.NewManager(widget.ManagerOptions{Runtime: slow})
		var group sync.WaitGroup
		group.Go(func() { _ = m.Show(t.Context(), widget.Author{}, config("a", "note", "")) })
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, m.Update(ctx, "a", nil), arenaerr.Timeout)
		group.Wait()
		for range 20 {
			wantError(t, m.Update(ctx, "a", nil), nil)
		}
	})
}

func TestCloseUnmountsNewestFirstAndCanBeRetried(t *testing.T) {
	journal, ctx := new(arenatest.Journal), t.Context()
	m := widget.NewManager(widget.ManagerOptions{Journal: journal})
	wantError(t, m.Show(ctx, widget.Author{}, config("a", "note", ""), config("b", "note", "")), nil)
	journal.Refuse = func(events.Event) error { return context.DeadlineExceeded }
	wantError(t, m.Close(ctx), arenaerr.Storage)
	wantError(t, m.Update(ctx, "a", nil), arenaerr.Closed)
	journal.Refuse = nil
	wantError(t, m.Close(ctx), nil)
	wantError(t, m.Close(ctx), nil)
	want := []widget.Unmounted{{WidgetID: "b", Revision: 2, Reason: "closed"}, {WidgetID: "a", Revision: 2, Reason: "closed"}}
	if got := arenatest.EventsOf[widget.Unmounted](&journal.Recorder); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestLedgerCloneGoesOnByItself(t *testing.T) {
	var ledger widget.Ledger
	ledger.Apply(widget.Mounted{WidgetID: "a", Config: widget.Instance{Config: config("a", "note", `{"n":1}`), Revision: 1}})
	clone := ledger.Clone()
	clone.Apply(widget.Unmounted{WidgetID: "a", Revision: 2})
	if len(ledger.Snapshot().Active) != 1 || len(clone.Snapshot().Active) != 0 || clone.Size() >= ledger.Size() {
		t.Errorf("the ledger has %v and its clone %v", ledger.Snapshot(), clone.Snapshot())
	}
}
