package entry

import "github.com/arena/arena/widget"

// WidgetMounted records a mount.
type WidgetMounted struct{ widget.Mounted }

// WidgetUpdated records an update.
type WidgetUpdated struct{ widget.Updated }

// WidgetUnmounted records an unmount.
type WidgetUnmounted struct{ widget.Unmounted }

func (WidgetMounted) kind() string   { return "widget.mount" }
func (WidgetUpdated) kind() string   { return "widget.update" }
func (WidgetUnmounted) kind() string { return "widget.unmount" }
