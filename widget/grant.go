package widget

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

// Grant is what one instance may call. It ends with the instance. A call within
// it still has to pass the policy.
type Grant struct {
	Tools   []Permit  `json:"tools,omitempty"`
	Expires time.Time `json:"expiresAt,omitzero"` // zero lasts until the unmount
	Revoked bool      `json:"revoked,omitempty"`
}

// Permit is one tool of a grant.
type Permit struct {
	Name      string          `json:"name"`
	Alias     string          `json:"alias,omitempty"`     // what the view calls it, if not by its name
	Arguments json.RawMessage `json:"arguments,omitempty"` // JSON Schema; nil permits any
}

// Resolve returns the name of the tool that a view means by name.
func (g Grant) Resolve(name string) string {
	if i := slices.IndexFunc(g.Tools, func(p Permit) bool { return p.Alias != "" && p.Alias == name }); i >= 0 {
		return g.Tools[i].Name
	}
	return name
}

func (g Grant) clone() Grant {
	g.Tools = slices.Clone(g.Tools)
	for i := range g.Tools {
		g.Tools[i].Arguments = bytes.Clone(g.Tools[i].Arguments)
	}
	return g
}

// permits says why the instance may not make a call, or returns nil.
func (i Instance) permits(name string, params json.RawMessage) error {
	switch {
	case i.Grant.Revoked:
		return arenaerr.Denied.Errorf("the grant of widget %q has been revoked", i.ID)
	case !i.Grant.Expires.IsZero() && !time.Now().Before(i.Grant.Expires):
		return arenaerr.Denied.Errorf("the grant of widget %q has expired", i.ID)
	}
	refusal := arenaerr.Denied.Errorf("widget %q may not call %.200s", i.ID, name)
	for _, permit := range i.Grant.Tools {
		if permit.Name != name {
			continue
		}
		schema, err := registry.Compile(permit.Arguments)
		if err == nil {
			err = schema.Validate(params)
		}
		if err == nil {
			return nil
		}
		refusal = arenaerr.Denied.Errorf("widget %q may not call %s with these arguments: %s", i.ID, name, err.Error())
	}
	return refusal
}

// Admit counts one call against an instance's budget and holds it to the grant.
// The pipeline does this for each call of a widget's origin.
func (m *Manager) Admit(ctx context.Context, id, name string, params json.RawMessage) error {
	return m.fromView(ctx, id, calls, func(current Instance) error { return current.permits(name, params) })
}

// Permits reports, without counting it, whether a call is within an instance's
// grant now. The pipeline asks again after every wait.
func (m *Manager) Permits(id, name string, params json.RawMessage) error {
	current, ok := m.peek(id)
	if !ok {
		return notMounted(id)
	}
	if current.Suspended != "" {
		return suspended(current)
	}
	return current.permits(name, params)
}

// Revoke ends an instance's grant. Updates do not bring it back; a new mount does.
func (m *Manager) Revoke(ctx context.Context, id string) error {
	return m.govern(ctx, id, func(next *Instance) bool {
		changed := !next.Grant.Revoked
		next.Grant.Revoked = true
		return changed
	})
}
