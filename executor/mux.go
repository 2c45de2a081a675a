package executor

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

// Mux joins executors, and lets tools come and go while calls are running.
// Its zero value is empty and ready. It is safe for concurrent use.
//
// A name goes to the described executor that lists it, else to the first inner
// Mux that has it, else to the one bare executor, if there is one.
type Mux struct {
	mu     sync.RWMutex
	tools  registry.Registry
	owners map[string]ToolExecutor
	inner  []*Mux
	bare   ToolExecutor
	hidden map[string]bool // removed here, though an inner or bare executor has them
}

// Route is where a name leads.
type Route struct {
	Executor ToolExecutor
	Tool     *registry.Tool // nil for a name that goes to a bare executor
}

// NewMux returns a Mux of executors.
func NewMux(executors ...ToolExecutor) (*Mux, error) {
	m := new(Mux)
	for _, executor := range executors {
		if err := m.Add(executor); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Add joins an executor, with all its tools or none. A name that another
// described executor of this Mux has is a Conflict. A Mux that is added stays
// live: its later changes show here.
func (m *Mux) Add(executor ToolExecutor) error {
	if err := checkPresent(executor); err != nil {
		return err
	}
	switch e := executor.(type) {
	case *Mux:
		return m.addInner(e)
	case Described:
		return m.addDescribed(e)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bare != nil {
		return arenaerr.Configuration.Errorf("only one executor may lack descriptors: use executor.Describe for the others")
	}
	m.bare = executor
	return nil
}

// nesting keeps two muxes from being added to each other at the same time.
var nesting sync.Mutex

func (m *Mux) addInner(inner *Mux) error {
	nesting.Lock()
	defer nesting.Unlock()
	if inner.contains(m) {
		return arenaerr.Configuration.Errorf("a Mux must not contain the one it is added to")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inner = append(slices.Clip(m.inner), inner)
	return nil
}

func (m *Mux) contains(other *Mux) bool {
	m.mu.RLock()
	inner := m.inner
	m.mu.RUnlock()
	return m == other || slices.ContainsFunc(inner, func(i *Mux) bool { return i.contains(other) })
}

func (m *Mux) addDescribed(executor Described) error {
	descriptors, err := executor.Descriptors()
	if err != nil {
		return arenaerr.From(err, arenaerr.Configuration)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.tools.Add(descriptors...); err != nil {
		return err
	}
	if m.owners == nil {
		m.owners = map[string]ToolExecutor{}
	}
	for _, descriptor := range descriptors {
		m.owners[descriptor.Name] = executor
	}
	return nil
}

// Remove makes a name unknown to this Mux until a described executor of that name
// is added to it, and reports whether the name led anywhere. Running calls go on.
func (m *Mux) Remove(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, found := m.routeLocked(name)
	m.tools.Remove(name)
	delete(m.owners, name)
	if _, still := m.routeLocked(name); still {
		if m.hidden == nil {
			m.hidden = map[string]bool{}
		}
		m.hidden[name] = true
	}
	return found
}

// Route returns a name's executor and descriptor, as they were at one moment.
func (m *Mux) Route(name string) (Route, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.routeLocked(name)
}

func (m *Mux) routeLocked(name string) (Route, bool) {
	if tool, ok := m.tools.Lookup(name); ok {
		return Route{Executor: m.owners[name], Tool: tool}, true
	}
	if m.hidden[name] {
		return Route{}, false
	}
	fallback := Route{Executor: m.bare}
	for _, inner := range m.inner {
		route, ok := inner.Route(name)
		if ok && route.Tool != nil {
			return route, true
		}
		if ok && fallback.Executor == nil {
			fallback = route
		}
	}
	return fallback, fallback.Executor != nil
}

// List returns the described tools: those of inner muxes, then its own, each in
// the order in which they were added. The bytes of their schemas must not be changed.
func (m *Mux) List() []registry.Descriptor {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var all []registry.Descriptor
	listed := map[string]bool{}
	for i, inner := range m.inner {
		all = join(all, slices.DeleteFunc(inner.List(), func(tool registry.Descriptor) bool {
			shadowed := listed[tool.Name] || m.hidden[tool.Name] || m.owners[tool.Name] != nil
			if i < len(m.inner)-1 {
				listed[tool.Name] = true
			}
			return shadowed
		}))
	}
	return join(all, m.tools.List())
}

// join copies nothing where a mux only wraps another, as most do.
func join(first, second []registry.Descriptor) []registry.Descriptor {
	if len(first) == 0 {
		return second
	}
	return append(first, second...)
}

// Search returns the described tools that match the words of query, best first.
func (m *Mux) Search(query string) []registry.Descriptor {
	return registry.Search(m.List(), query)
}

// Execute hands the call to the executor that the name leads to.
func (m *Mux) Execute(ctx context.Context, name string, params json.RawMessage) (any, error) {
	route, ok := m.Route(name)
	if !ok {
		return nil, Unknown(name)
	}
	return route.Executor.Execute(ctx, name, params)
}
