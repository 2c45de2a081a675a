// Package builtin has the tools that an agent needs to work in a folder: files,
// commands, questions and widgets.
//
// Build a tool once and share it between sessions. Each call works in the
// workspace that its context carries (see [workspace.NewContext]), else in that
// of its [Options].
package builtin

import (
	"cmp"
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// Options configure the tools.
type Options struct {
	// Workspace serves calls whose context carries none. It may be nil.
	Workspace *workspace.Workspace
	// Sandbox confines bash in each workspace that passes its Check. In any other,
	// or if it is nil, a command can reach whatever this process can.
	Sandbox *sandbox.Sandbox
	// LibreOffice is the program with which read_file converts DOC, PPT and XLS files.
	// Empty is soffice on PATH.
	LibreOffice string
	// WidgetTypes are what show_widget offers; none means [WidgetTypes]. Declare
	// the same types to the runtime, which checks props against them.
	WidgetTypes []widget.Type
	// NoAutomaticWidgets keeps edits from showing diffs, and commands their live
	// output. It saves the work where nobody draws them.
	NoAutomaticWidgets bool
}

// Tools returns every built-in tool, ready for an [executor.Mux].
func Tools(options Options) []executor.ToolExecutor {
	return []executor.ToolExecutor{
		ReadFile(options), WriteFile(options), EditFile(options), Bash(options),
		ListFiles(options), FindFiles(options), SearchFiles(options), ApplyPatch(options),
		AskUser(), PresentFile(options),
		ShowWidget(options), PatchWidget(options), UnmountWidget(), ReloadWidget(options),
	}
}

const statusSuccess = "success"

// pathSchema describes the path argument of the file tools.
const pathSchema = `{"type": "string", "minLength": 1, "description": "The file: relative to the workspace, or an absolute path inside it."}`

const pathArgsSchema = `{"type": "object", "properties": {"path": ` + pathSchema + `}, "required": ["path"], "additionalProperties": false}`

type pathArgs struct {
	Path string `json:"path"`
}

// newTool joins a descriptor, whose schema is written by hand for its limits
// and wording, with the function that does the work.
func newTool[In any](descriptor registry.Descriptor, run func(context.Context, In) (executor.ToolResult, error)) *executor.Tool {
	tool := executor.Func(descriptor.Name, descriptor.Description, run)
	tool.Descriptor = descriptor
	tool.Source = "builtin"
	return tool
}

// newWorkspaceTool is newTool for a function that needs the call's workspace.
func newWorkspaceTool[In any](options Options, descriptor registry.Descriptor,
	run func(context.Context, *workspace.Workspace, In) (executor.ToolResult, error),
) *executor.Tool {
	return newTool(descriptor, func(ctx context.Context, in In) (executor.ToolResult, error) {
		w, err := options.workspace(ctx, descriptor.Name)
		if err != nil {
			return executor.ToolResult{}, err
		}
		if err := ctx.Err(); err != nil {
			return executor.ToolResult{}, arenaerr.From(err, arenaerr.Cancelled)
		}
		return run(ctx, w, in)
	})
}

// workspace returns where a call of the named tool works.
func (o Options) workspace(ctx context.Context, tool string) (*workspace.Workspace, error) {
	w := cmp.Or(workspace.FromContext(ctx), o.Workspace)
	if w == nil {
		return nil, arenaerr.Configuration.Errorf("%s has no workspace: set builtin.Options.Workspace, or use workspace.NewContext", tool)
	}
	return w, nil
}

// reply completes result with data for the model and content for people.
func reply(result executor.ToolResult, data any, content ...widget.Block) (executor.ToolResult, error) {
	encoded, err := json.Marshal(data)
	if err != nil {
		return executor.ToolResult{}, arenaerr.Internal.Errorf("encoding a tool's result: %w", err)
	}
	result.Success, result.Data, result.StructuredContent = true, encoded, content
	return result, nil
}

// announcing returns a result that tells clients of those files they may fetch.
func announcing(paths ...string) executor.ToolResult {
	var result executor.ToolResult
	for _, path := range paths {
		if workspace.Servable(path) {
			result.Files = append(result.Files, executor.File{Path: path})
		}
	}
	return result
}
