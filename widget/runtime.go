package widget

import (
	"context"
	"fmt"
	"sync/atomic"

	arenaerr "github.com/arena/arena/errors"
)

// Runtime draws widgets for a host. Its methods are called one at a time, in the
// order of the changes. They may read a snapshot, but must not change a widget,
// call a tool or publish before they return; a subscriber to events may.
//
// A Mount that fails leaves the widget unmounted, and an Update that fails
// leaves it as it was. An Unmount that fails does not keep the widget alive.
type Runtime interface {
	Mount(ctx context.Context, instance Instance) error
	Update(ctx context.Context, instance Instance) error
	Unmount(ctx context.Context, id string) error
}

// drawingKey marks the context of a Runtime's method with a flag that is set
// until the method returns. The context may be kept for longer.
type drawingKey struct{ manager *Manager }

func (m *Manager) isDrawing(ctx context.Context) bool {
	drawing, ok := ctx.Value(drawingKey{m}).(*atomic.Bool)
	return ok && drawing.Load()
}

// draw calls the host's runtime, if there is one, and reports its failure.
func (m *Manager) draw(ctx context.Context, verb, id string, method func(context.Context, Runtime) error) (err error) {
	if m.options.Runtime == nil {
		return nil
	}
	drawing := new(atomic.Bool)
	drawing.Store(true)
	defer func() {
		drawing.Store(false)
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
		if err != nil {
			failure := arenaerr.Widget.Errorf("widget %q: the widget runtime could not %s it: %w", id, verb, err).With("widgetId", id)
			m.options.Bus.Queue(Failed{WidgetID: id, Error: failure})
			err = failure
		}
	}()
	return method(context.WithValue(ctx, drawingKey{m}, drawing), m.options.Runtime)
}

func (m *Manager) drawMount(ctx context.Context, instance Instance) error {
	return m.draw(ctx, "mount", instance.ID, func(ctx context.Context, r Runtime) error { return r.Mount(ctx, instance.clone()) })
}

func (m *Manager) drawUpdate(ctx context.Context, instance Instance) error {
	return m.draw(ctx, "update", instance.ID, func(ctx context.Context, r Runtime) error { return r.Update(ctx, instance.clone()) })
}

func (m *Manager) drawUnmount(ctx context.Context, id string) error {
	return m.draw(ctx, "unmount", id, func(ctx context.Context, r Runtime) error { return r.Unmount(ctx, id) })
}
