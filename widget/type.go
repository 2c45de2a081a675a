package widget

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

// Limits on widgets.
const (
	maxActive     = 10_000   // of one manager
	maxNameBytes  = 128      // an id or a type's name
	maxPropsBytes = 16 << 20 // a table of 50,000 wide rows
	maxStateBytes = 64 << 10
)

// Type declares a kind of widget.
type Type struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Props       json.RawMessage `json:"props,omitempty"` // JSON Schema; nil accepts any object
	State       json.RawMessage `json:"state,omitempty"` // JSON Schema; nil accepts any object
	Tools       []string        `json:"tools,omitempty"` // what an instance may call
	// Text is how an instance reads where it cannot be drawn. It gets only values
	// that passed the schemas, and {} for a state not yet set. Nil gives the type's
	// name and the id.
	Text func(props, state json.RawMessage) string `json:"-"`
}

// Catalog is a fixed set of types with their schemas compiled. Nil is empty.
type Catalog struct {
	types  map[string]declared
	strict bool
}

type declared struct {
	Type
	props, state *registry.Schema
}

// NewCatalog compiles types. A strict catalog refuses widgets of any other type;
// otherwise those mount unchecked, and may call no tool.
func NewCatalog(types []Type, strict bool) (*Catalog, error) {
	c := &Catalog{types: make(map[string]declared, len(types)), strict: strict}
	for _, t := range types {
		if !validName(t.Name) {
			return nil, arenaerr.Configuration.Errorf("widget type %.40q: %s", t.Name, nameRule)
		}
		if _, taken := c.types[t.Name]; taken {
			return nil, arenaerr.Configuration.Errorf("widget type %q is declared twice", t.Name)
		}
		props, err := registry.Compile(t.Props)
		if err != nil {
			return nil, arenaerr.Configuration.Errorf("widget type %q: props: %w", t.Name, err)
		}
		state, err := registry.Compile(t.State)
		if err != nil {
			return nil, arenaerr.Configuration.Errorf("widget type %q: state: %w", t.Name, err)
		}
		c.types[t.Name] = declared{t, props, state}
	}
	return c, nil
}

// Text returns how a widget reads where it cannot be drawn.
func (c *Catalog) Text(config Config) (text string) {
	text = fmt.Sprintf("[%s widget %s]", config.Type, config.ID)
	if t, _ := c.lookup(config.Type); t.Text != nil && c.check(config) == nil {
		defer func() { _ = recover() }() // a faulty text form leaves the plain one
		text = t.Text(orEmpty(config.Props), orEmpty(config.State))
	}
	return text
}

func (c *Catalog) lookup(name string) (declared, bool) {
	if c == nil {
		return declared{}, false
	}
	t, ok := c.types[name]
	return t, ok
}

// check reports whether config is a well-formed widget of its type.
func (c *Catalog) check(config Config) error {
	if !validName(config.ID) {
		return arenaerr.Validation.Errorf("widgetId %.40q: %s", config.ID, nameRule)
	}
	if !validName(config.Type) {
		return arenaerr.Validation.Errorf("widgetType %.40q: %s", config.Type, nameRule)
	}
	t, known := c.lookup(config.Type)
	if !known && c != nil && c.strict {
		return arenaerr.Validation.Errorf("widget %q: the type %q is not declared", config.ID, config.Type)
	}
	if err := checkLane(config.ID, "props", orEmpty(config.Props), t.props, maxPropsBytes); err != nil {
		return err
	}
	if absent(config.State) {
		return nil
	}
	return checkLane(config.ID, "state", config.State, t.state, maxStateBytes)
}

func checkLane(id, lane string, value json.RawMessage, schema *registry.Schema, limit int) error {
	if len(value) > limit {
		return arenaerr.Limit.Errorf("widget %q: %s of %d bytes exceed the limit of %d", id, lane, len(value), limit)
	}
	check := schema.Validate
	if schema == nil {
		check = func(value json.RawMessage) error { return registry.CheckJSON(value) }
	}
	if err := check(value); err != nil {
		return arenaerr.From(fmt.Errorf("widget %q: invalid %s: %w", id, lane, err), arenaerr.Validation)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(value), []byte("{")) {
		return arenaerr.Validation.Errorf("widget %q: %s must be an object", id, lane)
	}
	return nil
}

func absent(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

func orEmpty(value json.RawMessage) json.RawMessage {
	if absent(value) {
		return json.RawMessage("{}")
	}
	return value
}

const nameRule = "must be 1 to 128 bytes of text without control characters, and not only dots"

// validName refuses dots alone because an id is also a segment of a URL.
func validName(name string) bool {
	return strings.Trim(name, ".") != "" && len(name) <= maxNameBytes && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, unicode.IsControl)
}
