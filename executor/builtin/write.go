package builtin

import (
	"context"
	"fmt"
	"io"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// WriteFile returns the write_file tool, which creates or replaces a file.
func WriteFile(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name: "write_file",
		Description: "Create a text file in the workspace, or replace all of an existing one. Missing folders are created. " +
			"To change a part of a file, use edit_file. Inside a script, refer to other workspace files by relative paths.",
		Parameters: toolkit.Object(`
			"path": `+pathSchema+`,
			"content": {"type": "string", "description": "The file's complete text, saved exactly as given, in UTF-8."},
			"expected_hash": `+expectedHashSchema, "path", "content"),
		Hints: registry.Hints{Destructive: true, WritesFile: "path"},
	}, options.writeFile)
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Hash    string `json:"expected_hash"`
}

func (o Options) writeFile(ctx context.Context, w *workspace.Workspace, args writeArgs) (executor.ToolResult, error) {
	before, existed := o.contentToCompare(w, args.Path)
	after := []byte(args.Content)
	rel, err := args.save(w, after)
	if err != nil {
		return executor.ToolResult{}, err
	}
	if existed {
		o.showDiff(ctx, rel, before, after)
	}
	return reply(announcing(rel), withHash(ctx, map[string]string{"status": statusSuccess}, args.Hash, after),
		widget.Text{Text: fmt.Sprintf("Wrote %s (%d bytes).", args.Path, len(args.Content))})
}

func (args writeArgs) save(w *workspace.Workspace, content []byte) (rel string, err error) {
	if args.Hash == "" {
		return w.WriteFile(args.Path, content)
	}
	return w.Update(args.Path, func(current io.Reader) ([]byte, error) {
		_, err := readUnchanged(current, args.Path, args.Hash)
		return content, err
	})
}
