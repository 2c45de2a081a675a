package widget_test

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

// lifecycle is a manager beside a model of what it should hold.
type lifecycle struct {
	manager *widget.Manager
	host    *arenatest.WidgetRuntime
	journal *arenatest.Journal
	bus     *events.Bus
	seen    *arenatest.Recorder

	active      []widget.Instance
	revisions   map[string]int64
	changes     []string
	failures    int
	broken      map[arenatest.WidgetMethod]bool
	hostIsStale bool // it failed to erase something
}

func (l *lifecycle) find(id string) int {
	return slices.IndexFunc(l.active, func(i widget.Instance) bool { return i.ID == id })
}

func (l *lifecycle) draws(method arenatest.WidgetMethod) bool {
	if l.broken[method] {
		l.failures++
		l.hostIsStale = l.hostIsStale || method == arenatest.Unmount
	}
	return !l.broken[method]
}

// write is the model's mount or update. It returns the error to expect.
func (l *lifecycle) write(author widget.Author, config widget.Config) error {
	at, method, undo, state := l.find(config.ID), arenatest.Mount, arenatest.Unmount, json.RawMessage("{}")
	if at >= 0 {
		method, undo, state = arenatest.Update, arenatest.Update, l.active[at].State
	}
	switch {
	case at >= 0 && l.active[at].Source != author.Source:
		return arenaerr.Denied
	case at >= 0 && l.active[at].Type != config.Type:
		return arenaerr.Conflict
	case !l.draws(method):
		return arenaerr.Widget
	case l.journal.Refuse != nil:
		l.draws(undo)
		return arenaerr.Storage
	}
	l.revisions[config.ID]++
	stateRevision := l.revisions[config.ID]
	if config.State == nil {
		if config.State = state; at >= 0 {
			stateRevision = l.active[at].StateRevision
		}
	}
	l.changes = append(l.changes, "widget:"+string(method))
	next := widget.Instance{Config: config, Revision: l.revisions[config.ID], Source: author.Source, CallID: author.CallID}
	next.StateRevision, next.Text = stateRevision, "["+config.Type+" widget "+config.ID+"]"
	if next.MountRevision = next.Revision; at >= 0 {
		next.MountRevision = l.active[at].MountRevision
		l.active[at] = next
	} else {
		l.active = append(l.active, next)
	}
	return nil
}

func (l *lifecycle) remove(id string) error {
	at := l.find(id)
	if at < 0 {
		return arenaerr.NotFound
	}
	if l.journal.Refuse != nil {
		return arenaerr.Storage
	}
	l.revisions[id]++
	l.active, l.changes = slices.Delete(l.active, at, at+1), append(l.changes, "widget:unmount")
	if !l.draws(arenatest.Unmount) {
		return arenaerr.Widget
	}
	return nil
}

func expect(t *rapid.T, got, want error) {
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func (l *lifecycle) Show(t *rapid.T) {
	config := arenatest.WidgetConfigs().Draw(t, "config")
	config.Type = rapid.SampledFrom([]string{config.Type, config.Type, "other"}).Draw(t, "type")
	author := widget.Author{Source: rapid.SampledFrom([]string{"", "", "remote"}).Draw(t, "source"), CallID: "call"}
	expect(t, l.manager.Show(t.Context(), author, config), l.write(author, config))
}

func (l *lifecycle) Update(t *rapid.T) {
	config, want := arenatest.WidgetConfigs().Draw(t, "config"), error(arenaerr.NotFound)
	if at := l.find(config.ID); at >= 0 {
		config.Type, config.State = l.active[at].Type, nil
		want = l.write(widget.Author{Source: l.active[at].Source}, config)
	}
	expect(t, l.manager.Update(t.Context(), config.ID, config.Props), want)
}

func (l *lifecycle) Unmount(t *rapid.T) {
	id := arenatest.WidgetConfigs().Draw(t, "config").ID
	expect(t, l.manager.Unmount(t.Context(), id, "done"), l.remove(id))
}

func (l *lifecycle) BreakOrMend(t *rapid.T) {
	clear(l.broken)
	l.journal.Refuse = nil
	for _, method := range []arenatest.WidgetMethod{arenatest.Mount, arenatest.Update, arenatest.Unmount} {
		l.host.Fail(method, nil)
		switch rapid.IntRange(0, 6).Draw(t, string(method)) {
		case 4:
			l.host.Fail(method, io.EOF)
			l.broken[method] = true
		case 5:
			l.host.Panic(method, "boom")
			l.broken[method] = true
		}
	}
	if rapid.IntRange(0, 3).Draw(t, "journal") == 2 {
		l.journal.Refuse = func(events.Event) error { return io.ErrShortWrite }
	}
}

// Restart goes on with a manager that has only the journal's JSON to start from.
func (l *lifecycle) Restart(t *rapid.T) {
	var ledger widget.Ledger
	for _, event := range l.journal.Events() {
		switch e := event.(type) {
		case widget.Mounted:
			ledger.Apply(throughJSON(t, e))
		case widget.Updated:
			ledger.Apply(throughJSON(t, e))
		case widget.Unmounted:
			ledger.Apply(throughJSON(t, e))
		}
	}
	l.manager = widget.NewManager(widget.ManagerOptions{Runtime: l.host, Journal: l.journal, Bus: l.bus, Ledger: ledger})
}

func (l *lifecycle) Check(t *rapid.T) {
	same := func(what string, want, got any) {
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%s: %s", what, diff)
		}
	}
	same("snapshot", l.active, l.manager.Snapshot().Active)
	same("journal", l.changes, l.journal.Names())
	same("bus", l.changes, slices.DeleteFunc(l.seen.Names(), func(name string) bool { return name == "widget:error" }))
	same("failures", l.failures, len(arenatest.EventsOf[widget.Failed](l.seen)))
	if !l.hostIsStale {
		same("on show", l.active, l.host.Drawn())
	}
}

func TestLifecycleFollowsItsModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bus := events.NewBus(nil)
		l := &lifecycle{
			host: new(arenatest.WidgetRuntime), journal: new(arenatest.Journal), bus: bus, seen: arenatest.Record(bus),
			revisions: map[string]int64{}, broken: map[arenatest.WidgetMethod]bool{},
		}
		l.Restart(t)
		t.Repeat(rapid.StateMachineActions(l))
		l.Restart(t)
		l.Check(t)
	})
}
