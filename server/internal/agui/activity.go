package agui

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/arena/arena/server/internal/thread"
	"github.com/arena/arena/server/internal/widgets"
	"github.com/arena/arena/widget"
)

const activityType = "widget"

// shown is the fields that this run has sent of a widget, its props and state aside.
type shown map[string]json.RawMessage

func activityID(widgetID string) string { return "widget-" + widgetID }

// Show sends a delta only on top of what the same run has sent. The client passes over
// a patch that does not fit, so one on any other base could drift unnoticed.
func (n *narrator) Show(instance widget.Instance, change *widget.Updated) {
	whole := widgets.Whole(instance)
	told := event{Type: "ACTIVITY_SNAPSHOT", MessageID: activityID(instance.ID), ActivityType: activityType, Content: whole}
	if !n.past {
		before, after := n.shown[instance.ID], fieldsOf(whole)
		if n.shown[instance.ID] = after; before != nil && change != nil && change.Patch != nil {
			told.Type, told.Content, told.Patch = "ACTIVITY_DELTA", nil, before.patchTo(after)
			for _, operation := range widgets.Change(*change).Patch {
				told.Patch = append(told.Patch, operation)
			}
		}
	}
	n.emit(told)
}

func (n *narrator) Remove(gone thread.Gone) {
	delete(n.shown, gone.ID)
	n.emit(event{Type: "ACTIVITY_SNAPSHOT", MessageID: activityID(gone.ID), ActivityType: activityType, Content: gone})
}

func fieldsOf(whole widgets.Instance) (fields shown) {
	whole.Props, whole.State = nil, nil
	encoded, _ := json.Marshal(whole) // all of it has been in the log
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

func (s shown) patchTo(next shown) (patch []any) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if next[name] == nil {
			patch = append(patch, object{"op": "remove", "path": "/" + name})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(next)) {
		if !bytes.Equal(s[name], next[name]) {
			patch = append(patch, object{"op": "add", "path": "/" + name, "value": next[name]})
		}
	}
	return patch
}
