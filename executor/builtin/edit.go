package builtin

import (
	"bytes"
	"context"
	"io"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin/internal/text"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const maxEditBytes = 32 << 20

// EditFile returns the edit_file tool, which replaces one passage of a file and
// leaves every other byte as it is.
func EditFile(options Options) *executor.Tool {
	return newWorkspaceTool(options, registry.Descriptor{
		Name: "edit_file",
		Description: "Replace one passage in an existing text file. Read the file first, and copy old_text exactly, indentation included. " +
			"Only the first occurrence is replaced, so include enough of the lines around it to single out the place you mean. " +
			"The file keeps its own line endings and encoding.",
		Parameters: toolkit.Object(`
			"path": `+pathSchema+`,
			"old_text": {"type": "string", "minLength": 1, "description": "The passage as it stands in the file now."},
			"new_text": {"type": "string", "description": "What takes its place. Empty deletes the passage."},
			"expected_hash": `+expectedHashSchema, "path", "old_text", "new_text"),
		Hints: registry.Hints{Destructive: true, WritesFile: "path"},
	}, options.editFile)
}

type edit struct {
	Path    string `json:"path"`
	OldText string `json:"old_text"`
	NewText string `json:"new_text"`
	Hash    string `json:"expected_hash"`
}

func (o Options) editFile(ctx context.Context, w *workspace.Workspace, e edit) (executor.ToolResult, error) {
	var before, after []byte
	rel, err := w.Update(e.Path, func(current io.Reader) (_ []byte, err error) {
		if before, err = readUnchanged(current, e.Path, e.Hash); err == nil {
			after, err = e.apply(before)
		}
		return after, err
	})
	if err != nil {
		return executor.ToolResult{}, err
	}
	o.showDiff(ctx, rel, before, after)
	message := "Edited " + e.Path + "."
	return reply(announcing(rel), withHash(ctx, map[string]string{"status": statusSuccess, "message": message}, e.Hash, after),
		widget.Text{Text: message})
}

// editable returns a file's text, if writing that back would lose nothing.
func editable(path string, raw []byte) (encoding text.Encoding, content string, err error) {
	if text.IsBinary(raw) {
		return encoding, "", arenaerr.Validation.Errorf("%s is a binary file, or UTF-16 without a byte order mark; change it with a command", path)
	}
	encoding = text.EncodingOf(raw)
	content = encoding.Decode(raw)
	if !bytes.Equal(encoding.Encode(content), raw) {
		return encoding, "", arenaerr.Validation.Errorf("%s is damaged %s, and an edit would lose bytes; repair it with a command first", path, encoding.Name)
	}
	return encoding, content, nil
}

func (e edit) apply(raw []byte) ([]byte, error) {
	encoding, before, err := editable(e.Path, raw)
	if err != nil {
		return nil, err
	}
	after, found := text.Replace(before, e.OldText, e.NewText)
	foreign := !utf8.ValidString(before)
	switch {
	case !found && foreign && !isASCII(e.OldText):
		return nil, arenaerr.NotFound.Errorf("Context not found. %s is not valid UTF-8: "+
			"choose old_text without the characters that read as U+FFFD, or convert the file with iconv.", e.Path)
	case !found:
		return nil, arenaerr.NotFound.Errorf("Context not found. Read %s again and copy old_text exactly, spaces and tabs included.", e.Path)
	case foreign && isASCII(e.OldText) && !isASCII(e.NewText):
		return nil, arenaerr.Validation.Errorf("%s is not valid UTF-8, and new_text would mix two encodings in it; "+
			"keep to ASCII, or convert the file with iconv first", e.Path)
	case after == before && e.OldText != e.NewText:
		return nil, arenaerr.Validation.Errorf("old_text and new_text differ only in line endings, which edit_file keeps; convert %s with a command", e.Path)
	}
	return encoding.Encode(after), nil
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
