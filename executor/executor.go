// Package executor declares how a host gives tools to Arena.
//
// A [ToolExecutor] only executes. Validation, policy, deadlines, panic recovery
// and turning its value into a [ToolResult] are the runtime's work. [Func] makes
// a tool of a typed Go function, [Describe] adds descriptors to a bare
// executor, and a [Mux] joins executors.
package executor

import (
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

// ToolExecutor runs tools by name. Execute is called concurrently, and should
// return soon after ctx ends. It must not change params. To tell subscribers
// something it uses its [Call]: publishing on the bus would run their handlers
// while it holds a place that they may be waiting for.
//
// Its value may be a string, a widget.Text, one or more widget.Config, a widget.Content,
// a [ToolResult], or anything else that encodes as JSON. A value that comes
// with an error is kept as the failed result's data. For a name that it does not
// know, an executor returns [Unknown].
type ToolExecutor interface {
	Execute(ctx context.Context, name string, params json.RawMessage) (any, error)
}

// Described is an executor that lists its tools. Their arguments and results
// are validated, and no other name reaches it. Descriptors is called once, when
// the executor is registered.
type Described interface {
	ToolExecutor
	Descriptors() ([]registry.Descriptor, error)
}

// Switch makes a ToolExecutor of a function, typically a switch on the name.
type Switch func(ctx context.Context, name string, params json.RawMessage) (any, error)

// Execute calls s.
func (s Switch) Execute(ctx context.Context, name string, params json.RawMessage) (any, error) {
	return s(ctx, name, params)
}

// Describe returns executor with descriptors for the tools that it runs.
func Describe(executor ToolExecutor, descriptors ...registry.Descriptor) Described {
	return described{executor, descriptors}
}

type described struct {
	ToolExecutor
	descriptors []registry.Descriptor
}

func (d described) Descriptors() ([]registry.Descriptor, error) {
	return d.descriptors, checkPresent(d.ToolExecutor)
}

// checkPresent refuses an executor that could only panic.
func checkPresent(executor ToolExecutor) error {
	if s, isSwitch := executor.(Switch); isNil(executor) || isSwitch && s == nil {
		return arenaerr.Configuration.Errorf("the executor is nil")
	}
	return nil
}

// Unknown returns the error for a tool that does not exist.
func Unknown(name string) error {
	return arenaerr.UnknownTool.Errorf("unknown tool: %.200s", name)
}
