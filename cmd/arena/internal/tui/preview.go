package tui

import (
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
)

// maxComparedBytes is the largest file that a new text is compared with.
const maxComparedBytes = 1 << 20

// preview shows all of a call that waits for approval. Nothing is cut, since the
// user answers for all of it.
func (c *chat) preview(request agent.Request) []string {
	width, params := c.log.inner(), gjson.ParseBytes(request.Approval.Params)
	title := bold.of(terminal.Line(request.Name))
	if request.Session != c.session.ID() {
		title += faint.of(" for a sub-agent")
	}
	body, covered := c.change(request.InputRequested, params, width)
	lines := wrap(title, width)
	params.ForEach(func(key, value gjson.Result) bool {
		if i := slices.Index(covered, key.Str); i >= 0 {
			covered = slices.Delete(covered, i, i+1) // so a key that is given twice is shown twice
		} else {
			shown := value.Str
			if value.Type != gjson.String {
				shown = terminal.Indented([]byte(value.Raw))
			}
			lines = append(lines, verbatim(key.Str+": "+shown, width)...)
		}
		return true
	})
	why, _, _ := strings.Cut(request.Approval.Decision.Reason, "; to ") // the rest is on writing rules
	why = strings.TrimSpace(why + " (" + request.Approval.Decision.Rule + ")")
	return beside(yellow.of("┃ "), slices.Concat(lines, body, faint.each(prose(why, width))))
}

// change shows what one of Arena's own tools would do, and names the arguments that it covers.
func (c *chat) change(request entry.InputRequested, params gjson.Result, width int) (lines, covered []string) {
	if request.Approval.Source != "builtin" {
		return nil, nil
	}
	compare := func(before, after string) []string { return diff(hunks(udiff.Unified("a", "b", before, after)), width) }
	switch request.Name {
	case "bash":
		return hang(faint.of("$ "), verbatim(params.Get("command").Str, width-2)), []string{"command"}
	case "apply_patch":
		return diff(params.Get("patch").Str, width), []string{"patch"}
	case "write_file":
		current, whole := c.read(params.Get("path").Str)
		if !whole {
			return nil, nil
		}
		return compare(current, params.Get("content").Str), []string{"content"}
	case "edit_file":
		before, after := params.Get("old_text").Str, params.Get("new_text").Str
		if current, whole := c.read(params.Get("path").Str); whole && strings.Contains(current, before) {
			return compare(current, strings.Replace(current, before, after, 1)), []string{"old_text", "new_text"}
		}
		return compare(before+"\n", after+"\n"), []string{"old_text", "new_text"}
	}
	return nil, nil
}

// read returns a file of the workspace, which is empty if it cannot be opened.
func (c *chat) read(path string) (content string, whole bool) {
	folder, err := c.session.Workspace()
	if err != nil {
		return "", false
	}
	file, err := folder.Open(path)
	if err != nil {
		return "", true
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxComparedBytes))
	return string(data), err == nil && len(data) < maxComparedBytes
}
