// Package builtin has the tools that an agent needs to work in a folder: files,
// commands, questions and widgets.
//
// Build a tool once and share it between sessions. Each call works in the
// workspace that its context carries (see [workspace.NewContext]), else in that
// of its [Options].
package builtin

import (
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/internal/toolkit"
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
	// Commands, if set, gives bash the argument run_in_background. Every command then
	// runs in its shell, and what one leaves running ends when its owner is released.
	Commands *command.Manager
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

// Tools returns every built-in tool, ready for an [executor.Mux]. With
// Options.Commands, its TaskTools are among them.
func Tools(options Options) []executor.ToolExecutor {
	tools := []executor.ToolExecutor{
		ReadFile(options), WriteFile(options), EditFile(options), Bash(options),
		ListFiles(options), FindFiles(options), SearchFiles(options), ApplyPatch(options),
		AskUser(options), PresentFile(options),
		ShowWidget(options), PatchWidget(options), UnmountWidget(options), ReloadWidget(options),
	}
	if options.Commands != nil {
		tools = append(tools, options.Commands.TaskTools()...)
	}
	return tools
}

const statusSuccess = "success"

// pathSchema describes the path argument of the file tools.
const pathSchema = `{"type": "string", "minLength": 1, "description": "The file: relative to the workspace, or an absolute path inside it."}`

const pathArgsSchema = `{"type": "object", "properties": {"path": ` + pathSchema + `}, "required": ["path"], "additionalProperties": false}`

type pathArgs struct {
	Path string `json:"path"`
}

// newWorkspaceTool is [toolkit.New] for a function that needs the call's workspace.
func newWorkspaceTool[In any](options Options, descriptor registry.Descriptor,
	run func(context.Context, *workspace.Workspace, In) (executor.ToolResult, error),
) *executor.Tool {
	return toolkit.New(descriptor, func(ctx context.Context, in In) (executor.ToolResult, error) {
		w, err := toolkit.Workspace(ctx, options.Workspace)
		if err != nil {
			return executor.ToolResult{}, err
		}
		if err := ctx.Err(); err != nil {
			return executor.ToolResult{}, arenaerr.From(err, arenaerr.Cancelled)
		}
		return run(ctx, w, in)
	})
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
