package registry

import (
	"maps"
	"slices"
	"sync"

	arenaerr "github.com/arena/arena/errors"
)

// Registry holds tools by name. The zero value is empty and ready, and all
// methods are safe for concurrent use.
type Registry struct {
	mu      sync.RWMutex
	byName  map[string]*Tool
	ordered []*Tool
}

// Add registers copies of all the descriptors, or of none. A bad name or schema
// is a Configuration error, and a name that is taken is a Conflict.
func (r *Registry) Add(descriptors ...Descriptor) error {
	// Compiling comes before the lock, so that it holds up no lookup.
	tools := make([]*Tool, len(descriptors))
	for i, descriptor := range descriptors {
		var err error
		if tools[i], err = newTool(descriptor); err != nil {
			return err
		}
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	added := make(map[string]*Tool, len(tools))
	for _, tool := range tools {
		if r.byName[tool.Name] != nil || added[tool.Name] != nil {
			return arenaerr.Conflict.Errorf("tool %q: the name is taken; remove the other tool or rename one", tool.Name).
				With("tool", tool.Name)
		}
		added[tool.Name] = tool
	}
	if r.byName == nil {
		r.byName = map[string]*Tool{}
	}
	maps.Copy(r.byName, added)
	r.ordered = append(r.ordered, tools...)
	return nil
}

// Remove reports whether there was a tool of that name. A *Tool that was looked
// up before stays usable.
func (r *Registry) Remove(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	tool, ok := r.byName[name]
	if ok {
		delete(r.byName, name)
		r.ordered = slices.DeleteFunc(r.ordered, func(other *Tool) bool { return other == tool })
	}
	return ok
}

// Lookup returns the tool with exactly that name.
func (r *Registry) Lookup(name string) (*Tool, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	tool, ok := r.byName[name]
	return tool, ok
}

// List returns the descriptors, in order of registration. Their schemas are the
// registry's own: replace one in the list, but do not write into it.
func (r *Registry) List() []Descriptor {
	r.mu.RLock()
	defer r.mu.RUnlock()
	descriptors := make([]Descriptor, len(r.ordered))
	for i, tool := range r.ordered {
		descriptors[i] = tool.Descriptor
	}
	return descriptors
}
