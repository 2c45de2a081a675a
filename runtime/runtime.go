package runtime

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/widget"
)

// ToolResult is the outcome of a call. Subscribers get the same one, so copy its
// data or content before changing it.
type ToolResult = executor.ToolResult

// Runtime runs tool calls and governs their widgets. It is safe for concurrent
// use, and has no goroutine while no call is running.
type Runtime struct {
	options Options
	scope   Scope
	catalog *widget.Catalog
	tools   *executor.Mux
	bus     *events.Bus
	widgets *widget.Manager
	slots   slots
	files   fileLocks
	closed  atomic.Bool
}

// New returns a runtime that is ready for calls.
func New(options Options) (*Runtime, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	catalog, err := widget.NewCatalog(widget.CatalogOptions{Types: options.WidgetTypes, Strict: options.StrictWidgets})
	if err != nil {
		return nil, err
	}
	tools, err := executor.NewMux(options.ToolExecutor)
	if err != nil {
		return nil, err
	}
	return assemble(options, catalog, tools, widget.Ledger{}), nil
}

// ForkOptions are what a forked runtime has of its own.
type ForkOptions struct {
	Scope    Scope
	Journal  events.Journal
	Approver Approver
	Asker    Asker
	Widgets  widget.Ledger // the widgets to start with
	// WidgetRuntime draws the fork's changes. It is not told of Widgets.
	WidgetRuntime widget.Runtime
}

// Fork returns a runtime for one session. It shares r's tools, widget types,
// policy and limits, and has its own events, widgets, file locks and places for
// parallel calls. Tools that are added to it or removed from it leave r as it is.
// A fork is cheap, and need not be closed. Its widgets are not drawn by r's
// WidgetRuntime, where the ids of different sessions would collide.
func (r *Runtime) Fork(own ForkOptions) *Runtime {
	options := r.options
	options.Journal, options.Approver, options.Asker = own.Journal, own.Approver, own.Asker
	options.WidgetRuntime = own.WidgetRuntime
	tools := new(executor.Mux)
	_ = tools.Add(r.tools) // nothing can conflict in an empty Mux
	fork := assemble(options, r.catalog, tools, own.Widgets)
	fork.scope = own.Scope
	return fork
}

func assemble(options Options, catalog *widget.Catalog, tools *executor.Mux, ledger widget.Ledger) *Runtime {
	bus := events.NewBus(options.Logger)
	if options.Journal != nil {
		options.Journal = guardedJournal{options.Journal}
	}
	r := &Runtime{options: options, catalog: catalog, tools: tools, bus: bus, slots: make(slots, options.MaxParallel)}
	r.widgets = widget.NewManager(widget.ManagerOptions{
		Catalog: catalog, Budget: options.WidgetBudget, Runtime: options.WidgetRuntime,
		Bus: bus, Journal: options.Journal, Ledger: ledger, Deliver: r.deliver,
	})
	if options.Debug {
		bus.SubscribeAll(r.logEvent)
	}
	bus.Retain(Ready{})
	return r
}

func (r *Runtime) logEvent(event events.Event) {
	const maxLogged = 2000
	encoded, _ := json.Marshal(event) // a host's own event may not encode; its name is still logged
	r.options.Logger.Debug(event.EventName(), "event", string(encoded[:min(len(encoded), maxLogged)]))
}

// Tools returns the runtime's tools, to list, search, add and remove at any time.
func (r *Runtime) Tools() *executor.Mux { return r.tools }

// Events returns the bus on which the runtime publishes.
func (r *Runtime) Events() *events.Bus { return r.bus }

// Widgets returns the runtime's widgets, to read, update and unmount.
func (r *Runtime) Widgets() *widget.Manager { return r.widgets }

// WidgetTypes returns the widget types, to list, declare and withdraw at any time.
// Forks share them.
func (r *Runtime) WidgetTypes() *widget.Catalog { return r.catalog }

// WidgetText returns how a widget reads where it cannot be drawn.
func (r *Runtime) WidgetText(config widget.Config) string { return r.catalog.Text(config) }

// Close refuses further calls and unmounts every widget. Calls that are running
// go on, but can show no widget. It may be called again.
func (r *Runtime) Close(ctx context.Context) error {
	r.closed.Store(true)
	return r.widgets.Close(ctx)
}
