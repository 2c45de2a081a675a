package widget

import (
	"bytes"
	"cmp"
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
}

func (i Instance) clone() Instance {
	i.Props, i.State = bytes.Clone(i.Props), bytes.Clone(i.State)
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
	active  map[string]placed
	retired map[string]int64 // the last revision of each unmounted id
	mounts  int
}

type placed struct {
	Instance
	order int
}

// Apply takes in one event, and ignores those that change no widget.
func (l *Ledger) Apply(event events.Event) {
	if l.active == nil {
		l.active, l.retired = map[string]placed{}, map[string]int64{}
	}
	switch e := event.(type) {
	case Mounted:
		l.mounts++
		l.active[e.WidgetID] = placed{e.Config, l.mounts}
		delete(l.retired, e.WidgetID)
	case Updated:
		l.active[e.WidgetID] = placed{e.Config, l.active[e.WidgetID].order}
	case Unmounted:
		delete(l.active, e.WidgetID)
		l.retired[e.WidgetID] = e.Revision
	}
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
	return Ledger{active: maps.Clone(l.active), retired: maps.Clone(l.retired), mounts: l.mounts}
}

// Size is about how many bytes the ledger holds.
func (l *Ledger) Size() int {
	size := len(l.retired) * maxNameBytes
	for _, p := range l.active {
		size += maxNameBytes + len(p.Props) + len(p.State)
	}
	return size
}
