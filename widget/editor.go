package widget

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	arenaerr "github.com/arena/arena/errors"
)

// Author is the tool call that a change comes from.
type Author struct {
	Source string
	CallID string
	// Widget is the instance that made the call, if one did. Once that is
	// unmounted, the call changes no widget.
	Widget string
}

// Editor is a running tool's access to the widgets of its own source. The zero
// Editor has no widgets, and refuses every change.
type Editor struct {
	manager *Manager
	author  Author
	ended   func() bool
}

// Editor returns an author's access, which lasts until ended reports true.
func (m *Manager) Editor(author Author, ended func() bool) Editor { return Editor{m, author, ended} }

func (e Editor) change(ctx context.Context, apply func(m *Manager) error) error {
	refusal := func() error { return arenaerr.Closed.Errorf("only a running call can change widgets") }
	if e.manager == nil {
		return refusal()
	}
	return e.manager.change(ctx, func() error {
		if e.ended() {
			return refusal()
		}
		return apply(e.manager)
	})
}

// Get returns a copy of one of the source's widgets, without its state.
func (e Editor) Get(id string) (Instance, bool) {
	if e.manager == nil {
		return Instance{}, false
	}
	instance, ok := e.manager.Get(id)
	if instance.State = nil; !ok || instance.Source != e.author.Source {
		return Instance{}, false
	}
	return instance, true
}

// Show mounts or updates widgets now, as a result's content does when the call ends.
func (e Editor) Show(ctx context.Context, configs ...Config) error {
	return e.change(ctx, func(m *Manager) error { return m.show(ctx, e.author, configs) })
}

// Patch changes a widget's props by a JSON Patch, all of it or none.
func (e Editor) Patch(ctx context.Context, id string, patch json.RawMessage) error {
	return e.change(ctx, func(m *Manager) error {
		current, err := m.owned(e.author, id)
		if err != nil {
			return err
		}
		if err := checkValue(id, "patch", patch, nil, maxPropsBytes); err != nil {
			return err
		}
		config := Config{ID: id, Type: current.Type}
		if config.Props, err = applyPatch(current.Props, patch); err == nil && (absent(config.Props) || absent(patch)) {
			err = arenaerr.Validation.Errorf("it must be a list of operations that leave an object")
		}
		if err != nil {
			return arenaerr.From(fmt.Errorf("widget %q: invalid patch: %w", id, err), arenaerr.Validation)
		}
		t, err := m.options.Catalog.check(config)
		if err != nil {
			return err
		}
		return m.update(ctx, current, t.instance(config, e.author), bytes.Clone(patch))
	})
}

// Unmount removes a widget.
func (e Editor) Unmount(ctx context.Context, id, reason string) error {
	return e.change(ctx, func(m *Manager) error {
		if _, err := m.owned(e.author, id); err != nil {
			return err
		}
		return m.unmount(ctx, id, reason)
	})
}
