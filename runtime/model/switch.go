package model

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	arenaerr "github.com/arena/arena/errors"
)

const maxModelID = 256 // bytes

// ID returns the bare id by which m's endpoint knows it, as a [Lister] lists it.
func ID(m Model) string {
	switch m := m.(type) {
	case *client:
		return m.options.Model
	case chain:
		return ID(m[0].Model)
	case *mock, unready:
		_, id := splitName(m.Name())
		return id
	}
	return m.Name()
}

// Switch returns the model with this bare id at m's endpoint, with m's key,
// settings and fallbacks. Whatever the id holds, it never picks another
// endpoint, so a remote client may choose it. Switch makes no request and leaves m as it is.
//
// A host's own Model can be switched if it has the method Switch(id string) (Model, error).
func Switch(m Model, id string) (Model, error) {
	if err := Ready(m); err != nil {
		return nil, err
	}
	if id == "" || len(id) > maxModelID || strings.ContainsFunc(id, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		return nil, arenaerr.Configuration.Errorf("a model's id has 1 to %d bytes, and no spaces or control characters", maxModelID)
	}
	if id == ID(m) {
		return m, nil
	}
	if m, ok := m.(interface{ Switch(string) (Model, error) }); ok {
		return m.Switch(id)
	}
	return nil, arenaerr.NotFound.Errorf("the model %s cannot be switched to %s", m.Name(), id)
}

func (c *client) Switch(id string) (Model, error) {
	options := c.options
	options.Name, options.Model = id, id
	if provider, ok := strings.CutSuffix(c.options.Name, "/"+c.options.Model); ok {
		options.Name = provider + "/" + id
	} else if strings.Contains(id, "/") && c.wire != liteLLMChat {
		options.Name = "openai/" + id // or its first part would read as a provider
	}
	options.BaseURL = c.base.String()
	return newClient(options, func(*url.URL) wire { return c.wire })
}

func (c chain) Switch(id string) (Model, error) {
	first, err := Switch(c[0].Model, id)
	if err != nil {
		return nil, err
	}
	rest := slices.DeleteFunc(slices.Clone(c[1:]), func(l *link) bool { return l.Name() == first.Name() })
	return append(chain{{Model: first}}, rest...), nil
}

func (m *mock) Switch(id string) (Model, error) { return newMock("mock/"+id, id, m.window), nil }
