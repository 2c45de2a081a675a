package arenatest

import (
	"context"
	"slices"
	"sync"

	"github.com/arena/arena/widget"
)

// WidgetRuntime is a widget runtime that draws into memory. Its zero value is
// ready, and it is safe for concurrent use.
type WidgetRuntime struct {
	mu     sync.Mutex
	calls  []WidgetCall
	drawn  []widget.Instance
	faults map[WidgetMethod]func() error
}

// WidgetMethod names a method of a widget runtime.
type WidgetMethod string

// The methods of a widget runtime.
const (
	Mount   WidgetMethod = "mount"
	Update  WidgetMethod = "update"
	Unmount WidgetMethod = "unmount"
)

// WidgetCall is a call that reached a [WidgetRuntime], whether or not it failed.
type WidgetCall struct {
	Method   WidgetMethod
	Instance widget.Instance // of an unmount, only the id
}

// Fail makes method return err from now on. Nil makes it work again.
func (w *WidgetRuntime) Fail(method WidgetMethod, err error) {
	w.setFault(method, func() error { return err })
}

// Panic makes method panic with value, until [WidgetRuntime.Fail] says otherwise.
func (w *WidgetRuntime) Panic(method WidgetMethod, value any) {
	w.setFault(method, func() error { panic(value) })
}

func (w *WidgetRuntime) setFault(method WidgetMethod, fault func() error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.faults == nil {
		w.faults = map[WidgetMethod]func() error{}
	}
	w.faults[method] = fault
}

// Mount draws instance.
func (w *WidgetRuntime) Mount(_ context.Context, instance widget.Instance) error {
	return w.apply(Mount, instance)
}

// Update draws instance in the place of the one with its id.
func (w *WidgetRuntime) Update(_ context.Context, instance widget.Instance) error {
	return w.apply(Update, instance)
}

// Unmount erases the instance with this id.
func (w *WidgetRuntime) Unmount(_ context.Context, id string) error {
	return w.apply(Unmount, widget.Instance{Config: widget.Config{ID: id}})
}

func (w *WidgetRuntime) apply(method WidgetMethod, instance widget.Instance) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, WidgetCall{Method: method, Instance: instance})
	if fault := w.faults[method]; fault != nil {
		if err := fault(); err != nil {
			return err
		}
	}
	same := func(drawn widget.Instance) bool { return drawn.ID == instance.ID }
	if at := slices.IndexFunc(w.drawn, same); method == Update && at >= 0 {
		w.drawn[at] = instance
		return nil
	}
	if w.drawn = slices.DeleteFunc(w.drawn, same); method == Mount {
		w.drawn = append(w.drawn, instance)
	}
	return nil
}

// Calls returns the calls so far, in order.
func (w *WidgetRuntime) Calls() []WidgetCall {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.calls)
}

// Drawn returns what is on show, in the order of the mounts.
func (w *WidgetRuntime) Drawn() []widget.Instance {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.drawn)
}
