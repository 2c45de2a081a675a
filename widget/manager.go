package widget

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
)

// ManagerOptions configure a Manager. All may be left out.
type ManagerOptions struct {
	Catalog *Catalog
	Budget  Budget
	Runtime Runtime
	Bus     *events.Bus
	Journal events.Journal
	Ledger  Ledger // the widgets to start with; the manager takes it over
	// Deliver has the bus deliver the events of a change that was made with ctx.
	// Nil delivers them on the goroutine that made it.
	Deliver func(ctx context.Context)
}

// Manager owns the widgets of one runtime. It is safe for concurrent use.
type Manager struct {
	options ManagerOptions

	// turn is held for the whole of a change, so that the host's runtime, the
	// journal and the bus all see changes in one order. It guards closed.
	turn   chan struct{}
	closed bool

	mu     sync.RWMutex // writers also hold turn
	ledger Ledger
}

// NewManager returns a manager of the widgets in options.Ledger.
func NewManager(options ManagerOptions) *Manager {
	if options.Bus == nil {
		options.Bus = events.NewBus(nil)
	}
	options.Catalog, options.Budget = cmp.Or(options.Catalog, new(Catalog)), options.Budget.withDefaults()
	if options.Deliver == nil {
		options.Deliver = func(context.Context) { options.Bus.Deliver() }
	}
	return &Manager{options: options, turn: make(chan struct{}, 1), ledger: options.Ledger}
}

// Snapshot returns a copy of the active widgets.
func (m *Manager) Snapshot() Snapshot {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.ledger.Snapshot()
}

// Get returns a copy of one active widget.
func (m *Manager) Get(id string) (Instance, bool) {
	instance, ok := m.peek(id)
	return instance.clone(), ok
}

func (m *Manager) peek(id string) (Instance, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	current, ok := m.ledger.active[id]
	return current.Instance, ok
}

// Unmount removes a mounted widget. The reason is passed on to subscribers.
func (m *Manager) Unmount(ctx context.Context, id, reason string) error {
	return m.change(ctx, func() error { return m.unmount(ctx, id, reason) })
}

// Close unmounts every widget, the newest first, and refuses changes from then
// on. If the journal fails, calling it again unmounts those that are left.
func (m *Manager) Close(ctx context.Context) error {
	return m.inTurn(ctx, func() error {
		m.closed = true
		var failures []error
		for _, instance := range slices.Backward(m.ledger.Snapshot().Active) {
			failures = append(failures, m.unmount(ctx, instance.ID, "closed"))
		}
		return errors.Join(failures...)
	})
}

func (m *Manager) change(ctx context.Context, apply func() error) error {
	return m.inTurn(ctx, func() error {
		if m.closed {
			return arenaerr.Closed.Errorf("the runtime is closed")
		}
		return apply()
	})
}

// inTurn runs apply in its turn, and delivers its events afterwards, so that
// their handlers can make changes of their own. Ctx bounds only the wait.
func (m *Manager) inTurn(ctx context.Context, apply func() error) error {
	if m.isDrawing(ctx) {
		return arenaerr.Conflict.Errorf("a widget runtime cannot change widgets while it draws one: do it in an event handler")
	}
	select {
	case m.turn <- struct{}{}:
	default:
		select {
		case m.turn <- struct{}{}:
		case <-ctx.Done():
			return arenaerr.From(ctx.Err(), arenaerr.Cancelled)
		}
	}
	defer m.options.Deliver(ctx)
	defer func() { <-m.turn }()
	return apply()
}

func (m *Manager) mounted(id string) (Instance, error) {
	current, ok := m.ledger.active[id]
	if !ok {
		return Instance{}, notMounted(id)
	}
	return current.Instance, nil
}

func notMounted(id string) error { return arenaerr.NotFound.Errorf("no widget %.200q is mounted", id) }

func (m *Manager) unmount(ctx context.Context, id, reason string) error {
	current, err := m.mounted(id)
	if err != nil {
		return err
	}
	if err := m.commit(ctx, Unmounted{WidgetID: id, Revision: current.Revision + 1, Reason: reason}); err != nil {
		return err
	}
	return m.drawUnmount(ctx, id)
}

// commit makes a change real: in the journal, then in the ledger, then on the bus.
func (m *Manager) commit(ctx context.Context, event events.Event) error {
	if m.options.Journal != nil {
		if err := m.options.Journal.Record(context.WithoutCancel(ctx), event); err != nil {
			return arenaerr.Storage.Errorf("%s could not be recorded: %w", event.EventName(), err)
		}
	}
	m.mu.Lock()
	m.ledger.Apply(event)
	m.mu.Unlock()
	m.options.Bus.Queue(event)
	return nil
}
