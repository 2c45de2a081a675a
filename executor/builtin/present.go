package builtin

import (
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// PresentFile returns the present_file tool, which puts a file before the user.
func PresentFile(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name: "present_file",
		Description: "Put an existing workspace file before the user, to view or download. " +
			"Use it for a finished result, such as a report, a page or an image, rather than for every file you touch. " +
			"It does not show you the content; read_file does.",
		Parameters: json.RawMessage(pathArgsSchema),
		Hints:      registry.Hints{ReadOnly: true},
	}, presentFile)
}

func presentFile(_ context.Context, w *workspace.Workspace, args pathArgs) (executor.ToolResult, error) {
	rel, err := w.Resolve(args.Path)
	if err != nil {
		return executor.ToolResult{}, err
	}
	file, err := w.Open(args.Path)
	if err != nil {
		return executor.ToolResult{}, err
	}
	_ = file.Close()
	if !workspace.Servable(rel) {
		return executor.ToolResult{}, arenaerr.Denied.Errorf(
			"%s cannot be presented: files and folders whose names start with a dot are never sent to the user", args.Path)
	}
	return reply(executor.ToolResult{Files: []executor.File{{Path: rel, Presented: true}}},
		map[string]string{"status": statusSuccess, "path": args.Path}, widget.Text{Text: "Presented " + args.Path + "."})
}
