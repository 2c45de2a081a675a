package widget

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/arena/arena/events"
)

// Instance is a mounted widget. Its props and state are never nil.
type Instance struct {
	Config
	Revision int64  `json:"revision"`
	Source   string `json:"source,omitempty"`     // whose tools may change it; empty is the host's
	CallID   string `json:"toolCallId,omitempty"` // the call that last wrote it, if one did
	Text     string `json:"text,omitempty"`       // how it reads where it cannot be drawn
	View     *View  `json:"view,omitempty"`       // shared, and so read-only

	Grant     Grant  `json:"grant,omitzero"`
	Suspended string `json:"suspended,omitempty"` // why its view may neither call nor write

	Context json.RawMessage `json:"context,omitempty"` // what its view tells the model
	// The revisions of the mount, and at which the state and the context were last written.
	MountRevision   int64 `json:"mountRevision,omitempty"`
	StateRevision   int64 `json:"stateRevision,omitempty"`
	ContextRevision int64 `json:"contextRevision,omitempty"`
}

func (i Instance) clone() Instance {
	i.Props, i.State = bytes.Clone(i.Props), bytes.Clone(i.State)
	i.Context, i.Grant = bytes.Clone(i.Context), i.Grant.clone()
	return i
}

// Snapshot is a copy of the widgets at one moment. Changing it changes no widget.
type Snapshot struct {
	Active []Instance `json:"activeWidgets"` // in the order of their mounts
}

// Get returns the active widget that has this id.
func (s Snapshot) Get(id string) (Instance, bool) {
	for _, instance := range s.Active {
		if instance.ID == id {
			return instance, true
		}
	}
	return Instance{}, false
}

// Ledger is the widgets that a sequence of events adds up to, so that replaying
// a journal into one restores them. Its zero value is empty. It is not safe for
// concurrent use.
type Ledger struct {
	active    map[string]placed
	retired   map[string]int64 // the last revision of each unmounted id
	mounts    int
	automatic int // of the active ones
}

type placed struct {
	Instance
	order int
	meter *meter
}

// Apply takes in one event, and ignores those that change no widget.
func (l *Ledger) Apply(event events.Event) {
	if l.active == nil {
		l.active, l.retired = map[string]placed{}, map[string]int64{}
	}
	switch e := event.(type) {
	case Mounted:
		l.mounts++
		l.active[e.WidgetID] = placed{e.Config, l.mounts, new(meter)}
		if e.Config.Automatic {
			l.automatic++
		}
		delete(l.retired, e.WidgetID)
	case Updated:
		if p, ok := l.active[e.WidgetID]; ok {
			p.Instance = e.after(p.Instance)
			l.active[e.WidgetID] = p
		}
	case Unmounted:
		if l.active[e.WidgetID].Automatic {
			l.automatic--
		}
		delete(l.active, e.WidgetID)
		l.retired[e.WidgetID] = e.Revision
	}
}

// after returns the whole instance, also for an update that is brief.
func (u Updated) after(before Instance) Instance {
	next := u.Config
	if absent(next.Props) {
		var err error
		if next.Props, err = applyPatch(before.Props, u.Patch); err != nil { // a journal with a gap
			next.Props = before.Props
		}
	}
	if string(u.Patch) == noPatch {
		next.Text = before.Text
	}
	return next
}

func (l *Ledger) oldestAutomatic() (id string) {
	first := l.mounts + 1
	for _, p := range l.active {
		if p.Automatic && p.order < first {
			id, first = p.ID, p.order
		}
	}
	return id
}

// Get returns an active widget, which shares its bytes with the ledger.
func (l *Ledger) Get(id string) (Instance, bool) {
	p, ok := l.active[id]
	return p.Instance, ok
}

// Snapshot returns a copy of the active widgets.
func (l *Ledger) Snapshot() Snapshot {
	ordered := slices.SortedFunc(maps.Values(l.active), func(a, b placed) int { return cmp.Compare(a.order, b.order) })
	active := make([]Instance, len(ordered))
	for i, p := range ordered {
		active[i] = p.clone()
	}
	return Snapshot{Active: active}
}

// Clone returns a ledger that goes on from here by itself.
func (l *Ledger) Clone() Ledger {
	return Ledger{active: maps.Clone(l.active), retired: maps.Clone(l.retired), mounts: l.mounts, automatic: l.automatic}
}

// Size is about how many bytes the ledger holds.
func (l *Ledger) Size() int {
	size := len(l.retired) * maxNameBytes
	for _, p := range l.active {
		size += maxNameBytes + len(p.Props) + len(p.State) + len(p.Text) + len(p.Context)
	}
	return size
}
