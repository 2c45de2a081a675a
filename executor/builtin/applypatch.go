package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/unidiff"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const (
	maxPatchFiles   = 200
	maxPatchedBytes = 128 << 20 // of all files together
	maxPatchWidgets = 20
)

// ApplyPatch returns the apply_patch tool, which applies a unified diff to many
// files: all of it, or nothing.
func ApplyPatch(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name: "apply_patch",
		Description: "Change, create, delete or rename text files by one unified diff. Either all of it applies or nothing does. " +
			"Start each file with the lines --- a/path and +++ b/path, with /dev/null for the missing side of a new or deleted file. " +
			"Start each hunk with @@, and give it a few unchanged lines, copied exactly: they place it, so line numbers need not be right.",
		Parameters: json.RawMessage(`{
			"type": "object",
			"properties": {"patch": {"type": "string", "minLength": 1, "maxLength": 1000000, "description": "The unified diff."}},
			"required": ["patch"],
			"additionalProperties": false
		}`),
		Hints: registry.Hints{Destructive: true},
	}, options.applyPatch)
}

type applyPatchArgs struct {
	Patch string `json:"patch"`
}

// patchedFile is what a patch has done to one file.
type patchedFile struct {
	Path   string `json:"path"`
	Change string `json:"change"`
	From   string `json:"from,omitempty"`

	before, after []byte
}

func (o Options) applyPatch(ctx context.Context, w *workspace.Workspace, args applyPatchArgs) (executor.ToolResult, error) {
	files, err := unidiff.Parse(args.Patch)
	if err != nil {
		return executor.ToolResult{}, err
	}
	if len(files) > maxPatchFiles {
		return executor.ToolResult{}, arenaerr.Limit.Errorf("the patch has more than %d files; split it", maxPatchFiles)
	}
	done := make([]patchedFile, len(files))
	err = w.Change(unidiff.Paths(files), func(batch *workspace.Batch) (err error) {
		room := maxPatchedBytes
		for i, file := range files {
			if done[i], err = patchFile(ctx, batch, file, min(room, maxEditBytes)); err != nil {
				return arenaerr.From(err, arenaerr.Execution).Code.Errorf("%w. No file was changed", err)
			}
			room -= len(done[i].before)
		}
		return nil
	})
	if err != nil {
		return executor.ToolResult{}, err
	}

	var written, summary []string
	for i, file := range done {
		if i < maxPatchWidgets {
			o.showDiff(ctx, file.Path, file.before, file.after)
		}
		if file.Change != "deleted" {
			written = append(written, file.Path)
		}
		summary = append(summary, file.Change+" "+file.Path)
	}
	return reply(announcing(written...), map[string]any{"status": statusSuccess, "files": done},
		widget.Text{Text: "Applied a patch: " + strings.Join(summary, ", ") + "."})
}

func patchFile(ctx context.Context, batch *workspace.Batch, file unidiff.File, limit int) (done patchedFile, err error) {
	done.Path = batch.Path(cmp.Or(file.To, file.From))
	if file.From != "" {
		if done.before, err = batch.Read(file.From, int64(limit)); err != nil {
			return done, err
		}
	}
	if done.after, err = patchContent(ctx, file, done.before); err != nil {
		return done, err
	}
	switch {
	case file.To == "":
		done.Change, done.after = "deleted", nil
		return done, batch.Remove(file.From)
	case file.From != "" && batch.Path(file.From) == done.Path:
		done.Change = "modified"
	case batch.Exists(file.To):
		return done, arenaerr.Conflict.Errorf("%s exists already; to change it, name it on both the --- and the +++ line", file.To)
	case file.From == "":
		done.Change = "created"
	default:
		done.Change, done.From = "renamed", batch.Path(file.From)
		err = batch.Move(file.From, file.To)
	}
	batch.Write(file.To, done.after)
	if file.Executable != nil {
		batch.SetExecutable(file.To, *file.Executable)
	}
	return done, err
}

func patchContent(ctx context.Context, file unidiff.File, raw []byte) ([]byte, error) {
	if !file.HasHunks() {
		return raw, nil
	}
	encoding, before, err := editable(file.From, raw)
	if err != nil {
		return nil, err
	}
	after, err := file.Apply(ctx, before)
	switch {
	case err != nil:
		return nil, err
	case file.To == "" && strings.TrimSpace(after) != "":
		return nil, arenaerr.Conflict.Errorf("%s has lines that the patch does not remove; to delete it whatever it holds, give no hunk", file.From)
	case !utf8.ValidString(before) && beyondASCII(after) > beyondASCII(before):
		return nil, arenaerr.Validation.Errorf("%s is not valid UTF-8, and the patch would mix two encodings in it; "+
			"keep to ASCII, or convert the file with iconv first", file.From)
	}
	return encoding.Encode(after), nil
}

func beyondASCII(content string) (count int) {
	for _, r := range content {
		if r >= utf8.RuneSelf {
			count++
		}
	}
	return count
}
