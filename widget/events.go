package widget

import arenaerr "github.com/arena/arena/errors"

// Mounted is published when a widget appears.
type Mounted struct {
	WidgetID string   `json:"widgetId"`
	Config   Instance `json:"config"`
}

// EventName returns "widget:mount".
func (Mounted) EventName() string { return "widget:mount" }

// Updated is published when a widget changes. Config is all of it, afterwards.
type Updated struct {
	WidgetID string   `json:"widgetId"`
	Config   Instance `json:"config"`
}

// EventName returns "widget:update".
func (Updated) EventName() string { return "widget:update" }

// Unmounted is published when a widget goes.
type Unmounted struct {
	WidgetID string `json:"widgetId"`
	Revision int64  `json:"revision"`
	Reason   string `json:"reason"`
}

// EventName returns "widget:unmount".
func (Unmounted) EventName() string { return "widget:unmount" }

// Failed is published when the host's [Runtime] returns an error or panics.
// It changes nothing, and so is not journalled.
type Failed struct {
	WidgetID string          `json:"widgetId"`
	Error    *arenaerr.Error `json:"error"`
}

// EventName returns "widget:error".
func (Failed) EventName() string { return "widget:error" }
