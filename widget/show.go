package widget

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	arenaerr "github.com/arena/arena/errors"
)

// Show mounts each new id and updates each known one. If any of them is refused,
// none is shown. If the host's runtime fails on some, the rest are still shown,
// and the error has the code Widget.
func (m *Manager) Show(ctx context.Context, author Author, configs ...Config) error {
	return m.change(ctx, func() error { return m.show(ctx, author, configs) })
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
		return m.show(ctx, Author{Source: current.Source}, []Config{config})
	})
}

func (m *Manager) show(ctx context.Context, author Author, configs []Config) error {
	instances, err := m.admit(author, configs)
	if err != nil {
		return err
	}
	var undrawn []error
	for _, next := range instances {
		if current, ok := m.ledger.active[next.ID]; ok {
			err = m.update(ctx, current.Instance, next, nil)
		} else {
			err = m.mount(ctx, next)
		}
		if errors.Is(err, arenaerr.Widget) {
			undrawn = append(undrawn, err)
		} else if err != nil {
			return err
		}
	}
	return errors.Join(undrawn...)
}

// admit checks configs against their types, what is mounted, and each other.
func (m *Manager) admit(author Author, configs []Config) ([]Instance, error) {
	instances := make([]Instance, len(configs))
	types := make(map[string]string, len(configs))
	budget, counted := m.options.Budget, len(m.ledger.active)-m.ledger.automatic
	for i, config := range configs {
		t, err := m.options.Catalog.check(config)
		if err == nil && !absent(config.State) {
			err = checkObject(config.ID, "state", config.State, t.state, budget.MaxStateBytes)
		}
		if err == nil && t.Source != "" && t.Source != author.Source {
			err = arenaerr.Denied.Errorf("widget %q: the type %q belongs to another source of tools", config.ID, config.Type)
		}
		if err == nil {
			err = m.mayWrite(author, config.ID)
		}
		if err != nil {
			return nil, err
		}
		if current, ok := m.ledger.active[config.ID]; ok {
			types[config.ID] = current.Type
		}
		if earlier, known := types[config.ID]; known && earlier != config.Type {
			return nil, arenaerr.Conflict.Errorf("widget %q is a %s and cannot become a %s: choose another widgetId", config.ID, earlier, config.Type)
		} else if !known && !config.Automatic {
			if counted++; counted > budget.MaxInstances {
				return nil, arenaerr.Limit.Errorf("widget %q: at most %d widgets can be mounted: update or unmount one", config.ID, budget.MaxInstances)
			}
		}
		types[config.ID], instances[i] = config.Type, t.instance(config, author)
	}
	return instances, nil
}

// mayWrite says why author may not write the widget id, mounted or not.
func (m *Manager) mayWrite(author Author, id string) error {
	if _, ok := m.ledger.active[author.Widget]; author.Widget != "" && !ok {
		return notMounted(author.Widget)
	}
	if current, ok := m.ledger.active[id]; ok && current.Source != author.Source {
		return arenaerr.Denied.Errorf("widget %q belongs to another source of tools: choose another widgetId", id)
	}
	return nil
}

// owned returns a mounted widget that author may write.
func (m *Manager) owned(author Author, id string) (Instance, error) {
	if err := m.mayWrite(author, id); err != nil {
		return Instance{}, err
	}
	return m.mounted(id)
}

// instance returns what a checked config of this type says of its instance.
func (t Type) instance(config Config, author Author) Instance {
	config.Props, config.State = bytes.Clone(orEmpty(config.Props)), bytes.Clone(config.State)
	return Instance{Config: config, Source: author.Source, CallID: author.CallID, Text: t.text(config), Grant: t.grant(config), View: t.View}
}

func (m *Manager) mount(ctx context.Context, next Instance) error {
	next.State = orEmpty(next.State)
	next.Revision = m.ledger.retired[next.ID] + 1
	next.MountRevision, next.StateRevision = next.Revision, next.Revision
	if next.Automatic && m.ledger.automatic >= maxAutomatic {
		if err := m.unmount(ctx, m.ledger.oldestAutomatic(), "retired"); err != nil && !errors.Is(err, arenaerr.Widget) {
			return err
		}
	}
	if err := m.drawMount(ctx, next); err != nil {
		return err
	}
	err := m.commit(ctx, Mounted{WidgetID: next.ID, Config: next})
	if err != nil {
		_ = m.drawUnmount(context.WithoutCancel(ctx), next.ID) // published as Failed
	}
	return err
}

// update gives current what a tool wrote, and keeps what is the view's or the user's.
func (m *Manager) update(ctx context.Context, current, written Instance, patch json.RawMessage) error {
	next := current
	next.Revision++
	next.Props, next.Text, next.CallID = written.Props, written.Text, written.CallID
	if !absent(written.State) {
		next.State, next.StateRevision = written.State, next.Revision
	}
	if !current.Grant.Revoked {
		next.Grant = written.Grant
		if !current.Grant.Expires.IsZero() { // or a view could renew its grant by calling a tool
			next.Grant.Expires = current.Grant.Expires
		}
	}
	if written.View != nil {
		next.View = written.View
	}
	if err := m.drawUpdate(ctx, next); err != nil {
		return err
	}
	err := m.commit(ctx, Updated{WidgetID: next.ID, Config: next, Patch: patch})
	if err != nil {
		_ = m.drawUpdate(context.WithoutCancel(ctx), current) // published as Failed
	}
	return err
}
