package widget

import (
	"bytes"
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
)

// SetState replaces the state that a view keeps, which no model sees, and returns
// the new revision. Seen is the revision that the view's change is based on: if
// the state has been written since, that is a Conflict.
func (m *Manager) SetState(ctx context.Context, id string, seen int64, state json.RawMessage) (revision int64, err error) {
	err = m.fromView(ctx, id, writes, func(next Instance) error {
		t, _ := m.options.Catalog.lookup(next.Type)
		if err := checkObject(id, "state", orEmpty(state), t.state, m.options.Budget.MaxStateBytes); err != nil {
			return err
		}
		if seen < next.StateRevision || seen > next.Revision {
			return arenaerr.Conflict.Errorf("the state of widget %q is not that of revision %d: it is now at %d", id, seen, next.Revision)
		}
		revision = next.Revision + 1
		next.State, next.StateRevision = bytes.Clone(orEmpty(state)), revision
		return m.amend(ctx, next)
	})
	return revision, err
}

// SetContext replaces what a view tells the model, which may be any JSON, and
// returns the new revision. Null takes it back.
func (m *Manager) SetContext(ctx context.Context, id string, told json.RawMessage) (revision int64, err error) {
	err = m.fromView(ctx, id, writes, func(next Instance) error {
		if next.Context = nil; !absent(told) {
			if err := checkValue(id, "context", told, nil, m.options.Budget.MaxContextBytes); err != nil {
				return err
			}
			next.Context = bytes.Clone(told)
		}
		revision = next.Revision + 1
		next.ContextRevision = revision
		return m.amend(ctx, next)
	})
	return revision, err
}

// govern applies a decision about an instance. Decide reports whether it changed anything.
func (m *Manager) govern(ctx context.Context, id string, decide func(next *Instance) bool) error {
	return m.change(ctx, func() error {
		next, err := m.mounted(id)
		if err != nil || !decide(&next) {
			return err
		}
		return m.amend(ctx, next)
	})
}

// amend commits a change that leaves the props alone. It holds whether or not the
// host's runtime can draw it: a renderer must not be able to keep a grant alive.
func (m *Manager) amend(ctx context.Context, next Instance) error {
	next.Revision++
	if err := m.commit(ctx, Updated{WidgetID: next.ID, Config: next, Patch: json.RawMessage(noPatch)}); err != nil {
		return err
	}
	_ = m.drawUpdate(ctx, next) // published as Failed
	return nil
}
