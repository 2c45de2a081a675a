package entry

import (
	"encoding/json"

	"github.com/arena/arena/widget"
)

// WidgetMounted records a mount.
type WidgetMounted struct{ widget.Mounted }

// WidgetUpdated records an update. One that has a patch is brief: see
// [widget.Updated.Brief].
type WidgetUpdated struct{ widget.Updated }

// WidgetUnmounted records an unmount.
type WidgetUnmounted struct{ widget.Unmounted }

// ContextDelivered adds to the history what widgets have told the model since it
// last heard from them. It comes directly before the step that consumes it.
type ContextDelivered struct {
	Step     int       `json:"step"`
	Contexts []Context `json:"contexts"`
}

// Context is the newest that one widget told the model.
type Context struct {
	WidgetID string          `json:"widgetId"`
	Type     string          `json:"widgetType"`
	Revision int64           `json:"revision"`
	Context  json.RawMessage `json:"context"`
}

func (ContextDelivered) kind() string { return "widget.context" }
func (WidgetMounted) kind() string    { return "widget.mount" }
func (WidgetUpdated) kind() string    { return "widget.update" }
func (WidgetUnmounted) kind() string  { return "widget.unmount" }
