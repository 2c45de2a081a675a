package widgets

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/arena/arena/widget"
)

// Instance is a mounted widget as clients see it. In an update, Patch may take
// the place of Props and State.
type Instance struct {
	ID        string          `json:"widgetId"`
	Type      string          `json:"widgetType"`
	Revision  int64           `json:"revision"`
	Props     json.RawMessage `json:"props,omitempty"`
	State     json.RawMessage `json:"state,omitempty"`
	Patch     []operation     `json:"patch,omitzero"` // on the document {props, state}
	CallID    string          `json:"toolCallId,omitempty"`
	Text      *string         `json:"text,omitempty"` // nil beside a patch that leaves the props alone
	Automatic bool            `json:"automatic,omitempty"`
	View      *widget.View    `json:"view,omitempty"`
	Grant     grant           `json:"grant"`
	Suspended string          `json:"suspended,omitempty"`
	Context   json.RawMessage `json:"context,omitempty"`
}

type grant struct {
	Tools   []widget.Permit `json:"tools"`
	Expires time.Time       `json:"expiresAt,omitzero"`
	Revoked bool            `json:"revoked,omitempty"`
}

// operation is one step of a JSON Patch.
type operation struct {
	Op    string          `json:"op"`
	From  string          `json:"from,omitempty"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Whole returns all that clients see of an instance.
func Whole(w widget.Instance) Instance {
	return Instance{
		ID: w.ID, Type: w.Type, Revision: w.Revision, Props: w.Props, State: w.State, CallID: w.CallID,
		Text: &w.Text, Automatic: w.Automatic, View: w.View, Suspended: w.Suspended, Context: w.Context,
		Grant: grant{append([]widget.Permit{}, w.Grant.Tools...), w.Grant.Expires.UTC(), w.Grant.Revoked},
	}
}

// Change returns an update, as a patch if it was made as one.
func Change(update widget.Updated) Instance {
	change := Whole(update.Config)
	if update.Patch == nil {
		return change
	}
	change.Props, change.State, change.Patch = nil, nil, onProps(update.Patch)
	if len(change.Patch) == 0 {
		change.Text = nil
	}
	if now := update.Config; now.StateRevision == now.Revision {
		change.Patch = append(change.Patch, operation{Op: "replace", Path: "/state", Value: now.State})
	}
	return change
}

// onProps moves a patch that has been applied to the props to where those are in
// {props, state}. Its tests have passed, and are left out.
func onProps(patch json.RawMessage) []operation {
	// Maps, since a struct would also take "Path" for "path", which the patch's first reader did not.
	var given []map[string]json.RawMessage
	_ = json.Unmarshal(patch, &given) // it could not have been applied otherwise
	moved := make([]operation, 0, len(given)+1)
	for _, fields := range given {
		op := operation{Op: textOf(fields["op"]), Path: belowProps(fields["path"])}
		switch op.Op {
		case "test":
			continue
		case "move", "copy":
			op.From = belowProps(fields["from"])
		case "add", "replace":
			op.Value = fields["value"]
		}
		moved = append(moved, op)
	}
	return moved
}

// belowProps ignores what stands before a pointer's first slash, as the server did.
func belowProps(pointer json.RawMessage) string {
	if _, rest, found := strings.Cut(textOf(pointer), "/"); found {
		return "/props/" + rest
	}
	return "/props"
}

func textOf(value json.RawMessage) (text string) {
	_ = json.Unmarshal(value, &text) // anything else counts as empty
	return text
}
