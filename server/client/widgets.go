package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	arenaerr "github.com/arena/arena/errors"
)

// Instance is a mounted widget.
type Instance struct {
	ID        string          `json:"widgetId"`
	Type      string          `json:"widgetType"`
	Revision  int64           `json:"revision"`
	Props     json.RawMessage `json:"props"`
	State     json.RawMessage `json:"state"`
	Context   json.RawMessage `json:"context"`
	Text      string          `json:"text"`      // how it reads undrawn, in Markdown
	Suspended string          `json:"suspended"` // why, if it is
}

// Widgets returns the mounted widgets, in the order of their mounts.
func (s *Session) Widgets(ctx context.Context) ([]Instance, error) {
	mounted, _, err := s.widgets(ctx)
	return mounted, err
}

// widgets also returns the id of the session's last event.
func (s *Session) widgets(ctx context.Context) (mounted []Instance, cursor string, err error) {
	var reply struct {
		Widgets     []Instance
		LastEventID string
	}
	err = s.do(ctx, http.MethodGet, "/widgets", nil, &reply)
	return reply.Widgets, reply.LastEventID, err
}

// WatchWidgets yields the mounted widgets now, and again after each mount, update and
// unmount. They must not be changed. It ends as [Session.Events] does.
func (s *Session) WatchWidgets(ctx context.Context) iter.Seq2[[]Instance, error] {
	return func(yield func([]Instance, error) bool) {
		mounted, cursor, err := s.widgets(ctx)
		if !yield(mounted, err) || err != nil {
			return
		}
		for event, err := range s.Events(ctx, cursor) {
			switch event.Type {
			case "data-widget-mount", "data-widget-update", "data-widget-unmount":
				mounted, err = applied(slices.Clone(mounted), event)
			default:
				if err == nil {
					continue
				}
			}
			if !yield(mounted, err) || err != nil {
				return
			}
		}
	}
}

func applied(mounted []Instance, event Event) ([]Instance, error) {
	var change struct {
		Instance
		NewText *string         `json:"text"`
		Patch   jsonpatch.Patch `json:"patch"`
	}
	if err := json.Unmarshal(event.Data, &change); err != nil {
		return nil, arenaerr.Corrupt.Errorf("event %s cannot be read: %w", event.ID, err)
	}
	same := func(w Instance) bool { return w.ID == change.ID }
	if event.Type == "data-widget-unmount" {
		return slices.DeleteFunc(mounted, same), nil
	}
	i := slices.IndexFunc(mounted, same)
	if i < 0 {
		i, mounted = len(mounted), append(mounted, Instance{})
	}
	before, next := mounted[i], change.Instance
	if next.Text = before.Text; change.NewText != nil {
		next.Text = *change.NewText
	}
	if change.Patch != nil {
		document, err := json.Marshal(object{"props": before.Props, "state": before.State})
		if err == nil {
			document, err = change.Patch.Apply(document)
		}
		if err == nil {
			err = json.Unmarshal(document, &next)
		}
		if err != nil {
			return nil, arenaerr.Corrupt.Errorf("the patch of event %s does not fit widget %q: %w", event.ID, change.ID, err)
		}
	}
	mounted[i] = next
	return mounted, nil
}

// Widget acts as a widget's view and its user do. Every method is NotFound while its id
// is not mounted.
type Widget struct {
	session *Session
	path    string
}

// Widget returns the handle for an id.
func (s *Session) Widget(id string) Widget { return Widget{s, "/widgets/" + url.PathEscape(id)} }

// SetState replaces the state. If that was written after the revision seen, it is a Conflict.
func (w Widget) SetState(ctx context.Context, seen int64, state any) (revision int64, err error) {
	return w.write(ctx, "/state", object{"revision": seen, "state": state})
}

// SetContext replaces what the widget tells the model with its next step. Nil takes it back.
func (w Widget) SetContext(ctx context.Context, told any) (revision int64, err error) {
	return w.write(ctx, "/context", object{"context": told})
}

func (w Widget) write(ctx context.Context, suffix string, body object) (int64, error) {
	var reply struct{ Revision int64 }
	err := w.session.do(ctx, http.MethodPut, w.path+suffix, body, &reply)
	return reply.Revision, err
}

// Call is [Session.Call] under the widget's grant.
func (w Widget) Call(ctx context.Context, name string, params any) (json.RawMessage, error) {
	return w.session.call(ctx, w.path+"/calls", name, params)
}

// Unmount removes the widget.
func (w Widget) Unmount(ctx context.Context) error {
	return w.session.do(ctx, http.MethodDelete, w.path, nil, nil)
}
