package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/widget"
)

// maxTrail is how many calls, and how many deliveries, a Trail has.
const maxTrail = 100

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
	err = w.change(ctx, func(ctx context.Context, m *widget.Manager) (err error) {
		revision, err = m.SetState(ctx, w.id, seen, state)
		return err
	})
	return revision, err
}

// SetContext replaces what the widget tells the model with its next step.
func (w Widget) SetContext(ctx context.Context, told json.RawMessage) (revision int64, err error) {
	err = w.change(ctx, func(ctx context.Context, m *widget.Manager) (err error) {
		revision, err = m.SetContext(ctx, w.id, told)
		return err
	})
	return revision, err
}

// Update replaces the props with the JSON form of props.
func (w Widget) Update(ctx context.Context, props any) error {
	return w.change(ctx, func(ctx context.Context, m *widget.Manager) error { return m.Update(ctx, w.id, props) })
}

// Unmount removes the widget, and denies its calls that wait for approval.
func (w Widget) Unmount(ctx context.Context, reason string) error {
	return w.change(ctx, func(ctx context.Context, m *widget.Manager) error { return m.Unmount(ctx, w.id, reason) })
}

// Revoke ends the grant, and denies the widget's calls that wait for approval.
func (w Widget) Revoke(ctx context.Context) error {
	return w.change(ctx, func(ctx context.Context, m *widget.Manager) error { return m.Revoke(ctx, w.id) })
}

// Resume lifts a suspension.
func (w Widget) Resume(ctx context.Context) error {
	return w.change(ctx, func(ctx context.Context, m *widget.Manager) error { return m.Resume(ctx, w.id) })
}

// change holds the session, but not its lock, which the manager's journal takes.
func (w Widget) change(ctx context.Context, apply func(context.Context, *widget.Manager) error) error {
	if _, err := w.Get(ctx); err != nil { // a view that goes on after its unmount costs no write
		return err
	}
	done := make(chan error, 1)
	err := w.session.ownSoon(ctx, func(l *live) error {
		if err := l.equipLocked(w.session); err != nil {
			return err
		}
		working, manager := l.contextLocked(""), l.owner.tools.Widgets()
		l.spawnLocked(func() func() {
			err := apply(working, manager)
			return func() { done <- err }
		})
		return nil
	})
	if err != nil {
		return err
	}
	return <-done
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

// Trail is what a widget id has done in its session: the newest 100 of each.
type Trail struct {
	Calls []AuditEntry
	Told  []Delivery
}

// Delivery is a context with the step that consumed it.
type Delivery struct {
	entry.Context
	Time time.Time
	Turn string
	Step int
}

// Trail reads the widget's calls, and what the model was told, from the log.
func (w Widget) Trail(ctx context.Context) (Trail, error) {
	var trail Trail
	if _, err := w.Get(ctx); err != nil {
		return trail, err
	}
	for e, err := range w.session.host.log.Read(ctx, w.session.ID(), store.Span{SkipFragments: true}) {
		if err != nil {
			return trail, err
		}
		switch body := e.Body.(type) {
		case entry.Audited:
			if body.Origin == byWidget(w.id) {
				trail.Calls = keepNewest(trail.Calls, AuditEntry{Time: e.Time.UTC(), Session: w.session.ID(), Audited: body})
			}
		case entry.ContextDelivered:
			for _, told := range body.Contexts {
				if told.WidgetID == w.id {
					trail.Told = keepNewest(trail.Told, Delivery{told, e.Time.UTC(), e.Turn, body.Step})
				}
			}
		}
	}
	return trail, nil
}

func keepNewest[T any](list []T, item T) []T {
	return append(list[max(0, len(list)+1-maxTrail):], item)
}
