package widget

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

const maxViewBytes = 8 << 20

// Catalog is a set of types with their schemas compiled. Its zero value is empty
// and ready. It is safe for concurrent use.
type Catalog struct {
	strict bool

	mu    sync.RWMutex
	types map[string]declared
}

type declared struct {
	Type
	props, state *registry.Schema
}

// CatalogOptions configure a [Catalog].
type CatalogOptions struct {
	Types []Type
	// Strict refuses widgets of an undeclared type. Otherwise those mount unchecked,
	// and may call no tool.
	Strict bool
}

// NewCatalog returns a catalog in which the options' types are declared.
func NewCatalog(options CatalogOptions) (*Catalog, error) {
	c := &Catalog{strict: options.Strict}
	for _, t := range options.Types {
		if err := c.Declare(t); err != nil {
			return nil, arenaerr.Configuration.Errorf("%w", err)
		}
	}
	return c, nil
}

// Declare adds a type. One that has a Source replaces that source's type of the
// same name; any other name that is taken is a Conflict.
func (c *Catalog) Declare(t Type) error {
	compiled, err := compile(t)
	if err != nil {
		return arenaerr.Configuration.Errorf("widget type %.140q: %w", t.Name, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if earlier, taken := c.types[t.Name]; taken && (t.Source == "" || t.Source != earlier.Source) {
		return arenaerr.Conflict.Errorf("widget type %q is declared twice", t.Name)
	}
	if c.types == nil {
		c.types = map[string]declared{}
	}
	c.types[t.Name] = compiled
	return nil
}

func compile(t Type) (d declared, err error) {
	if !validName(t.Name) {
		return d, arenaerr.Configuration.Errorf("its name %s", nameRule)
	}
	if t.View != nil {
		if len(t.View.HTML) > maxViewBytes {
			return d, arenaerr.Limit.Errorf("its view exceeds %d MB", maxViewBytes>>20)
		}
		view, sum := *t.View, sha256.Sum256([]byte(t.View.HTML))
		view.Hash, t.View = hex.EncodeToString(sum[:]), &view
	}
	if d.props, err = registry.Compile(t.Props); err != nil {
		return d, arenaerr.Configuration.Errorf("props: %w", err)
	}
	if d.state, err = registry.Compile(t.State); err != nil {
		return d, arenaerr.Configuration.Errorf("state: %w", err)
	}
	d.Type = t
	return d, nil
}

// Withdraw removes a type. Its instances stay, with the grants and views they have.
func (c *Catalog) Withdraw(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.types, name)
}

// Types returns the declared types, by name.
func (c *Catalog) Types() []Type {
	c.mu.RLock()
	defer c.mu.RUnlock()
	types := make([]Type, 0, len(c.types))
	for _, name := range slices.Sorted(maps.Keys(c.types)) {
		types = append(types, c.types[name].Type)
	}
	return types
}

// Text returns how a widget reads where it cannot be drawn.
func (c *Catalog) Text(config Config) string {
	t, err := c.check(config)
	if err != nil {
		t = declared{}
	}
	return t.text(config)
}

func (c *Catalog) lookup(name string) (declared, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	t, ok := c.types[name]
	return t, ok
}

// check returns the type of config, if that is a well-formed widget of it.
func (c *Catalog) check(config Config) (declared, error) {
	t, known := c.lookup(config.Type)
	switch {
	case !validName(config.ID):
		return t, arenaerr.Validation.Errorf("widgetId %.40q: %s", config.ID, nameRule)
	case !validName(config.Type):
		return t, arenaerr.Validation.Errorf("widgetType %.40q: %s", config.Type, nameRule)
	case !known && c.strict:
		return t, arenaerr.Validation.Errorf("widget %q: the type %q is not declared", config.ID, config.Type)
	}
	return t, checkObject(config.ID, "props", orEmpty(config.Props), t.props, maxPropsBytes)
}
