// Package toolkit is what Arena's own tool packages share.
package toolkit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
)

// New joins a descriptor, whose schema is written by hand, with the function that
// does the work. The tool is a built-in one to the policy's default rules.
func New[In, Out any](descriptor registry.Descriptor, run func(context.Context, In) (Out, error)) *executor.Tool {
	tool := executor.Func(descriptor.Name, descriptor.Description, run)
	tool.Descriptor = descriptor
	tool.Source = "builtin"
	return tool
}

// Object returns the schema of an object that has these properties and no others.
func Object(properties string, required ...string) json.RawMessage {
	names, _ := json.Marshal(append([]string{}, required...))
	return fmt.Appendf(nil, `{"type": "object", "properties": {%s}, "required": %s, "additionalProperties": false}`, properties, names)
}

// Workspace returns where a call works: the workspace in ctx, else fallback.
func Workspace(ctx context.Context, fallback *workspace.Workspace) (*workspace.Workspace, error) {
	w := cmp.Or(workspace.FromContext(ctx), fallback)
	if w == nil {
		return nil, arenaerr.Configuration.Errorf("the call has no workspace: set Options.Workspace, or use workspace.NewContext")
	}
	return w, nil
}
