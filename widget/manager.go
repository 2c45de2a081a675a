package widget

import (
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

// Author is the tool call that a change comes from.
type Author struct {
	Source string
	CallID string
}

// NewManager returns a manager of the widgets in options.Ledger.
func NewManager(options ManagerOptions) *Manager {
	if options.Bus == nil {
		options.Bus = events.NewBus(nil)
	}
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

// Show mounts each new id and updates each known one. If any of them is refused,
// none is shown. If the host's runtime fails on some, the rest are still shown,
// and the error has the code Widget.
func (m *Manager) Show(ctx context.Context, author Author, configs ...Config) error {
	return m.change(ctx, func() error {
		if err := m.admit(author, configs); err != nil {
			return err
		}
		var undrawn []error
		for _, config := range configs {
			switch err := m.write(ctx, author, config); {
			case errors.Is(err, arenaerr.Widget):
				undrawn = append(undrawn, err)
			case err != nil:
				return err
			}
		}
		return errors.Join(undrawn...)
	})
}

// Update replaces a mounted widget's props with the JSON form of props. It is
// the host's own way in, and so reaches the widgets of every source.
func (m *Manager) Update(ctx context.Context, id string, props any) error {
	return m.change(ctx, func() error {
		current, err := m.mounted(id)
		if err != nil {
			return err
		}
		config, err := NewConfig(id, current.Type, props)
		if err != nil {
			return err
		}
		if err := m.options.Catalog.check(config); err != nil {
			return err
		}
		return m.write(ctx, Author{Source: current.Source}, config)
	})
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
		return Instance{}, arenaerr.NotFound.Errorf("no widget %.200q is mounted", id)
	}
	return current.Instance, nil
}

// admit checks configs against their types, what is mounted, and each other.
func (m *Manager) admit(author Author, configs []Config) error {
	types := make(map[string]string, len(configs))
	active := len(m.ledger.active)
	for _, config := range configs {
		if err := m.options.Catalog.check(config); err != nil {
			return err
		}
		if current, ok := m.ledger.active[config.ID]; ok {
			if current.Source != author.Source {
				return arenaerr.Denied.Errorf("widget %q belongs to another source of tools: choose another widgetId", config.ID)
			}
			types[config.ID] = current.Type
		}
		if earlier, known := types[config.ID]; !known {
			if active++; active > maxActive {
				return arenaerr.Limit.Errorf("widget %q: at most %d widgets can be mounted: update or unmount one", config.ID, maxActive)
			}
		} else if earlier != config.Type {
			return arenaerr.Conflict.Errorf("widget %q is a %s and cannot become a %s: choose another widgetId", config.ID, earlier, config.Type)
		}
		types[config.ID] = config.Type
	}
	return nil
}

// write mounts or updates a widget that has been checked.
func (m *Manager) write(ctx context.Context, author Author, config Config) error {
	next := Instance{Config: config, Source: author.Source, CallID: author.CallID}.clone()
	next.Props = orEmpty(next.Props)
	if current, ok := m.ledger.active[config.ID]; ok {
		return m.update(ctx, current.Instance, next)
	}
	next.State = orEmpty(next.State)
	next.Revision = m.ledger.retired[config.ID] + 1
	if err := m.drawMount(ctx, next); err != nil {
		return err
	}
	err := m.commit(ctx, Mounted{WidgetID: next.ID, Config: next})
	if err != nil {
		_ = m.drawUnmount(context.WithoutCancel(ctx), next.ID) // published as Failed
	}
	return err
}

func (m *Manager) update(ctx context.Context, current, next Instance) error {
	next.Revision = current.Revision + 1
	if absent(next.State) {
		next.State = current.State
	}
	if err := m.drawUpdate(ctx, next); err != nil {
		return err
	}
	err := m.commit(ctx, Updated{WidgetID: next.ID, Config: next})
	if err != nil {
		_ = m.drawUpdate(context.WithoutCancel(ctx), current) // published as Failed
	}
	return err
}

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
