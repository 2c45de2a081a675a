package script

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"sync/atomic"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script/internal/wire"
	"github.com/arena/arena/widget"
)

// installed is a file's tool in the Mux. New code for the same descriptor takes
// over in place, so that no call finds the tool missing.
type installed struct {
	pool   *Pool
	module atomic.Pointer[module]
}

func (t *installed) Execute(ctx context.Context, _ string, params json.RawMessage) (any, error) {
	if len(params) == 0 {
		params = json.RawMessage("{}")
	}
	if !json.Valid(params) {
		return nil, arenaerr.Validation.Errorf("the arguments are not JSON")
	}
	return t.pool.call(ctx, t.module.Load().job(wire.Invoke, params))
}

// vacate takes away what a file's tool has and its next version, if any, does not.
func (f *Folder) vacate(file string, next *module) {
	tool := f.tools[file]
	if tool == nil {
		return
	}
	now := tool.module.Load()
	stays := next != nil && reflect.DeepEqual(now.descriptor, next.descriptor)
	if !stays {
		f.options.Tools.Remove(now.descriptor.Name)
		delete(f.tools, file)
	}
	for _, t := range now.types {
		if !stays || !slices.ContainsFunc(next.types, func(n widget.Type) bool { return n.Name == t.Name }) {
			f.options.Widgets.Withdraw(t.Name)
		}
	}
}

// install makes m the file's tool, with all its widget types, or leaves it none.
func (f *Folder) install(file string, m *module) error {
	tool, name := f.tools[file], m.descriptor.Name
	if tool != nil && tool.module.Load() == m {
		return nil
	}
	// Add alone would let a script hide the tool of an inner Mux.
	if route, _ := f.options.Tools.Route(name); tool == nil && route.Tool != nil {
		return arenaerr.Conflict.Errorf("the name %q is taken by another tool: rename this one", name)
	}
	declared, err := f.declareTypes(m)
	switch {
	case err != nil:
	case tool != nil:
		tool.module.Store(m)
	default:
		tool = &installed{pool: f.pool}
		tool.module.Store(m)
		if err = f.options.Tools.Add(executor.Describe(tool, m.descriptor)); err == nil {
			f.tools[file] = tool
		}
	}
	if err != nil {
		f.vacate(file, nil)
		for _, t := range declared {
			f.options.Widgets.Withdraw(t.Name)
		}
	}
	return err
}

// declareTypes returns the types that it declared before any error.
func (f *Folder) declareTypes(m *module) ([]widget.Type, error) {
	for i, t := range m.types {
		if err := f.options.Widgets.Declare(t); err != nil {
			return m.types[:i], err
		}
	}
	return m.types, nil
}
