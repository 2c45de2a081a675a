package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

var errGrantEnded = arenaerr.Denied.Errorf("the widget's grant ended while its call waited")

func byWidget(id string) executor.Origin { return executor.Origin{Kind: executor.FromWidget, ID: id} }

// Widget is a handle on a widget id of a session, for its view and its user.
// Every method is NotFound while that id is not mounted. Changes follow the rules
// of [widget.Manager], in or outside a turn, and are committed when they return.
type Widget struct {
	session *Session
	id      string
}

// Widget returns the handle for an id.
func (s *Session) Widget(id string) Widget { return Widget{s, id} }

// Get returns the instance, which must not be changed. Its view has no HTML.
func (w Widget) Get(ctx context.Context) (instance widget.Instance, err error) {
	var mounted bool
	err = w.session.view(ctx, func(st *state) { instance, mounted = st.widgets.Get(w.id) })
	if err == nil && !mounted {
		err = arenaerr.NotFound.Errorf("no widget %.200q is mounted", w.id)
	}
	return instance, err
}

// View returns the instance's view with the HTML that it was shown with.
func (w Widget) View(ctx context.Context) (widget.View, error) {
	instance, err := w.Get(ctx)
	if err != nil {
		return widget.View{}, err
	} else if instance.View == nil {
		return widget.View{}, arenaerr.NotFound.Errorf("widget %q has no view of its own", w.id)
	}
	view := *instance.View
	html, err := w.session.host.store.Blob(ctx, w.session.ID(), view.Hash)
	view.HTML = string(html)
	return view, err
}

// SetState replaces the state, unless that has been written since the revision seen.
func (w Widget) SetState(ctx context.Context, seen int64, state json.RawMessage) (revision int64, err error) {
	return w.change(ctx, widgetChange{Verb: setState, Seen: seen, Value: state})
}

// SetContext replaces what the widget tells the model with its next step.
func (w Widget) SetContext(ctx context.Context, told json.RawMessage) (revision int64, err error) {
	return w.change(ctx, widgetChange{Verb: setContext, Value: told})
}

// Update replaces the props with the JSON form of props.
func (w Widget) Update(ctx context.Context, props any) error {
	encoded, err := json.Marshal(props)
	if err != nil {
		return arenaerr.Validation.Errorf("the props of widget %.200q have no JSON form: %w", w.id, err)
	}
	_, err = w.change(ctx, widgetChange{Verb: updateProps, Value: encoded})
	return err
}

// Unmount removes the widget, and denies its calls that wait for approval.
func (w Widget) Unmount(ctx context.Context, reason string) error {
	_, err := w.change(ctx, widgetChange{Verb: unmount, Value: []byte(reason)})
	return err
}

// Revoke ends the grant, and denies the widget's calls that wait for approval.
func (w Widget) Revoke(ctx context.Context) error {
	_, err := w.change(ctx, widgetChange{Verb: revoke})
	return err
}

// Resume lifts a suspension.
func (w Widget) Resume(ctx context.Context) error {
	_, err := w.change(ctx, widgetChange{Verb: resume})
	return err
}

// widgetChange is a change to a widget as a command.
type widgetChange struct {
	ID    string `json:"id"`
	Verb  string `json:"verb"`
	Seen  int64  `json:"seen,omitempty"`
	Value []byte `json:"value"` // not checked yet, so perhaps no JSON
}

// The verbs of a widgetChange.
const (
	setState    = "state"
	setContext  = "context"
	updateProps = "props"
	unmount     = "unmount"
	revoke      = "revoke"
	resume      = "resume"
)

func (w Widget) change(ctx context.Context, change widgetChange) (revision int64, err error) {
	if _, err := w.Get(ctx); err != nil { // a view that goes on after its unmount costs no write
		return 0, err
	}
	change.ID = w.id
	return w.session.command(ctx, command{Widget: &change})
}

// changeWidgetLocked goes on without the lock, which the manager's journal takes.
func (l *live) changeWidgetLocked(s *Session, change widgetChange, reply replier) {
	if err := l.equipLocked(s); err != nil {
		reply(0, err)
		return
	}
	ctx, manager := l.contextLocked(""), l.owner.tools.Widgets()
	l.spawnLocked(func() func() {
		revision, err := change.apply(ctx, manager)
		return func() { reply(revision, err) }
	})
}

func (c widgetChange) apply(ctx context.Context, m *widget.Manager) (revision int64, err error) {
	switch c.Verb {
	case setState:
		return m.SetState(ctx, c.ID, c.Seen, c.Value)
	case setContext:
		return m.SetContext(ctx, c.ID, c.Value)
	case updateProps:
		return 0, m.Update(ctx, c.ID, json.RawMessage(c.Value))
	case unmount:
		return 0, m.Unmount(ctx, c.ID, string(c.Value))
	case revoke:
		return 0, m.Revoke(ctx, c.ID)
	case resume:
		return 0, m.Resume(ctx, c.ID)
	}
	return 0, errUnknownCommand
}

// Call runs a tool under the instance's grant, as [Session.Call] does. The name
// may be an alias in that grant. CallID, which may be empty, is the view's own and
// counts for this mount alone; the id that is returned is the call's in the log.
func (w Widget) Call(ctx context.Context, callID, name string, params json.RawMessage) (id string, result runtime.ToolResult) {
	instance, err := w.Get(ctx)
	if err == nil && instance.Suspended != "" { // refused here, so that it cannot fill the log
		err = arenaerr.RateLimited.Errorf("widget %q is suspended. %s", w.id, instance.Suspended)
	}
	if err != nil {
		return "", executor.Normalize(nil, arenaerr.From(err, arenaerr.Internal).With("rule", runtime.GrantRule))
	}
	id = fmt.Sprintf("widget:%s:%d:%s", strings.ReplaceAll(w.id, ":", "::"), instance.MountRevision, cmp.Or(callID, uuid.NewString()))
	return id, w.session.Call(ctx, runtime.Call{ID: id, Name: instance.Grant.Resolve(name), Params: params, Origin: byWidget(w.id)})
}
