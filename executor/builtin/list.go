package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const (
	maxListed = 1000

	scopeSchema = `"path": {"type": "string", "description": "The folder to look in. The default is the whole workspace."},
		"include_ignored": {"type": "boolean", "description": "Also look at what .gitignore leaves out."}`
	globSchema = `{"type": "string", "minLength": 1, "maxLength": 500,
		"description": "A glob such as src/**/*.{ts,tsx}, from that folder. Without a slash, such as *.go, it matches names at any depth."}`
)

// scope is where a tool looks for files.
type scope struct {
	Path           string `json:"path"`
	IncludeIgnored bool   `json:"include_ignored"`
}

// walk visits the entries in scope, and returns a warning if there were too many to see all.
func (s scope) walk(ctx context.Context, w *workspace.Workspace, depth int, visit func(workspace.Entry) error) (warning string, err error) {
	err = w.Walk(ctx, cmp.Or(s.Path, "."), workspace.WalkOptions{Depth: depth, Ignored: s.IncludeIgnored}, visit)
	if errors.Is(err, arenaerr.Limit) {
		return "Stopped early: " + err.Error() + ".", nil
	}
	return "", err
}

// ListFiles returns the list_files tool, which lists a folder.
func ListFiles(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name:        "list_files",
		Description: "List the files and folders in a folder, with their sizes. What .gitignore ignores is left out.",
		Parameters: json.RawMessage(`{
			"type": "object",
			"properties": {
				` + scopeSchema + `,
				"depth": {"type": "integer", "minimum": 1, "maximum": 20, "description": "How many levels to list. The default is 1."}
			},
			"additionalProperties": false
		}`),
		Hints: registry.Hints{ReadOnly: true},
	}, func(ctx context.Context, w *workspace.Workspace, args struct {
		scope
		Depth float64 `json:"depth"`
	},
	) (executor.ToolResult, error) {
		return args.list(ctx, w, max(int(args.Depth), 1), func(workspace.Entry) bool { return true })
	})
}

// FindFiles returns the find_files tool, which finds files by a glob.
func FindFiles(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name:        "find_files",
		Description: "Find files by name or path. What .gitignore ignores is left out.",
		Parameters: json.RawMessage(`{
			"type": "object",
			"properties": {"glob": ` + globSchema + `, ` + scopeSchema + `},
			"required": ["glob"],
			"additionalProperties": false
		}`),
		Hints: registry.Hints{ReadOnly: true},
	}, func(ctx context.Context, w *workspace.Workspace, args struct {
		scope
		Glob string `json:"glob"`
	},
	) (executor.ToolResult, error) {
		matches, err := fileGlob(args.Glob)
		if err != nil {
			return executor.ToolResult{}, err
		}
		return args.list(ctx, w, 0, matches)
	})
}

func fileGlob(glob string) (func(workspace.Entry) bool, error) {
	const maxChoices = 8 // each pair of braces multiplies the work
	switch {
	case !doublestar.ValidatePattern(glob) || strings.Count(glob, "{") > maxChoices:
		return nil, arenaerr.Validation.Errorf("%q is not a valid glob: close each [ and {, and use at most %d pairs of braces", glob, maxChoices)
	case path.IsAbs(glob) || strings.HasPrefix(glob, "~/") || strings.HasPrefix(path.Clean(glob), "../"):
		return nil, arenaerr.Validation.Errorf("the glob %q must be relative; give its folder as path", glob)
	case !strings.Contains(glob, "/"):
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "./")
	return func(entry workspace.Entry) bool {
		return !entry.IsDir() && doublestar.MatchUnvalidated(glob, entry.Below)
	}, nil
}

type listed struct {
	Path string `json:"path"`
	Type string `json:"type"`
	Size *int64 `json:"size,omitempty"`
}

func (s scope) list(ctx context.Context, w *workspace.Workspace, depth int, wanted func(workspace.Entry) bool) (executor.ToolResult, error) {
	data := struct {
		Entries   []listed `json:"entries"`
		Truncated bool     `json:"truncated,omitempty"`
		Warning   string   `json:"warning,omitempty"`
	}{Entries: []listed{}}
	warning, err := s.walk(ctx, w, depth, func(entry workspace.Entry) error {
		switch {
		case !wanted(entry):
		case len(data.Entries) == maxListed:
			data.Warning = fmt.Sprintf("Only the first %d are shown; ask for less.", maxListed)
			return fs.SkipAll
		default:
			data.Entries = append(data.Entries, describe(entry))
		}
		return nil
	})
	if err != nil {
		return executor.ToolResult{}, err
	}
	data.Warning = cmp.Or(warning, data.Warning)
	data.Truncated = data.Warning != ""
	return reply(executor.ToolResult{}, data, widget.Text{Text: strings.TrimSpace(fmt.Sprintf("Entries found: %d. %s", len(data.Entries), data.Warning))})
}

func describe(entry workspace.Entry) listed {
	item := listed{Path: entry.Path, Type: "other"}
	switch entry.Type() {
	case fs.ModeDir:
		item.Type = "folder"
	case fs.ModeSymlink:
		item.Type = "link"
	case 0:
		item.Type = "file"
		if info, err := entry.Info(); err == nil {
			item.Size = new(info.Size())
		}
	}
	return item
}
