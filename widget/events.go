package widget

import (
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
)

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
	// Patch is the JSON Patch that led from the earlier props to these. It is []
	// if they are the same, and nil if they were replaced.
	Patch json.RawMessage `json:"patch,omitempty"`
}

// Brief returns u without what a [Ledger] can work out from the patch, so that a
// small change to a large widget is small in a journal.
func (u Updated) Brief() Updated {
	if u.Patch != nil {
		u.Config.Props = nil
	}
	if string(u.Patch) == noPatch {
		u.Config.Text = ""
	}
	return u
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
