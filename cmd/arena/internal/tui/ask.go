package tui

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
)

// maxComparedBytes is the largest file that a new text is compared with.
const maxComparedBytes = 1 << 20

var verdicts = []executor.Option{
	{ID: "y", Label: "Yes"},
	{ID: "a", Label: "Always", Description: "remember a rule for this exact call"},
	{ID: "n", Label: "No"},
}

// dialog is the request that the user is asked now.
type dialog struct {
	id       string        // of the request in this session's log
	request  agent.Request // that one, or the sub-agent's that it stands for
	answers  []executor.Answer
	selected int
	opened   time.Time
}

func (d *dialog) question() executor.Question {
	if d.request.Approval != nil {
		return executor.Question{Question: "Allow " + d.request.Name + "?", Options: verdicts}
	}
	return d.request.Questions[len(d.answers)]
}

func (d *dialog) takesWords() bool {
	custom := d.question().AllowCustomResponse
	return custom == nil || *custom
}

// draw returns the question and its options, and the line of the one that is selected.
func (d *dialog) draw(width int) (lines []string, focus int) {
	question := d.question()
	if count := len(d.request.Questions); count > 1 {
		question.Question += fmt.Sprintf(" (%d of %d)", len(d.answers)+1, count)
	}
	lines = hang(accent.of("? "), bold.each(prose(question.Question, width-2)))
	for i, option := range question.Options {
		mark, label := fmt.Sprintf("  %d. ", i+1), terminal.Line(option.Label)
		if i == d.selected {
			mark, label, focus = accent.of(fmt.Sprintf("▸ %d. ", i+1)), accent.of(label), len(lines)
		}
		if option.Description != "" {
			label += "  " + faint.of(terminal.Line(option.Description))
		}
		lines = append(lines, hang(mark, wrap(label, width-5))...)
	}
	return lines, focus
}

// match returns the option that was typed, by label or number, or -1.
func (d *dialog) match(typed string) int {
	options := d.question().Options
	i := slices.IndexFunc(options, func(o executor.Option) bool {
		return strings.EqualFold(typed, o.Label) || d.request.Approval != nil && strings.EqualFold(typed, o.ID)
	})
	if number, err := strconv.Atoi(typed); i < 0 && err == nil && number >= 1 && number <= len(options) {
		return number - 1
	}
	return i
}

// ask opens the dialog for the oldest request, and closes one that is settled.
func (c *chat) ask(ctx context.Context) {
	if len(c.log.pending) == 0 || c.log.pending[0].RequestID == c.settled {
		c.dialog = nil
		return
	}
	oldest := c.log.pending[0]
	if c.dialog != nil && c.dialog.id == oldest.RequestID {
		return
	}
	request := agent.Request{Session: c.session.ID(), InputRequested: oldest}
	if original, err := c.Original(ctx, request); err == nil { // else it is about to be withdrawn
		request = original
	}
	c.dialog = &dialog{id: oldest.RequestID, request: request, opened: time.Now()}
	if request.Approval != nil {
		c.log.print(c.preview(request)...)
		if asked := c.log.call(oldest.CallID); asked != nil {
			asked.previewed = true
		}
	}
}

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
		if !slices.Contains(covered, key.Str) {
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

// answer takes an option's number or label, or the user's own words.
func (c *chat) answer(ctx context.Context, typed string) error {
	switch i := c.dialog.match(typed); {
	case i >= 0:
		return c.choose(ctx, i)
	case !c.dialog.takesWords():
		return arenaerr.Validation.Errorf("choose a number from 1 to %d", len(c.dialog.question().Options))
	case c.dialog.request.Approval == nil:
		return c.record(ctx, executor.Answer{CustomResponse: typed})
	}
	// The words are queued first, so that the model gets them with the refusal.
	if _, err := c.session.Steer(ctx, agent.Prompt{Text: typed}); err != nil {
		return err
	}
	return c.decline(ctx)
}

func (c *chat) choose(ctx context.Context, option int) error {
	id, request := c.dialog.question().Options[option].ID, c.dialog.request
	if request.Approval == nil {
		return c.record(ctx, executor.Answer{OptionID: id})
	}
	asker, err := c.Host.Open(ctx, request.Session)
	if err != nil {
		return err
	}
	if id != "a" {
		return c.closeDialog(asker.Approve(ctx, request.RequestID, id == "y", c.User))
	}
	rule, err := asker.ApproveAlways(ctx, request.RequestID, c.User)
	if err == nil {
		c.log.note("Remembered. To undo that: arena policy forget %s", rule.Name)
	}
	return c.closeDialog(err)
}

func (c *chat) record(ctx context.Context, answer executor.Answer) error {
	d := c.dialog
	answer.QuestionID = d.question().ID
	answers := append(slices.Clip(d.answers), answer)
	if len(answers) < len(d.request.Questions) {
		d.answers, d.selected = answers, 0
		return nil
	}
	return c.closeDialog(c.session.Answer(ctx, d.id, answers, c.User))
}

// decline skips the questions, or denies the call.
func (c *chat) decline(ctx context.Context) error {
	return c.closeDialog(c.session.Skip(ctx, c.dialog.id, c.User))
}

// closeDialog moves on from a request unless answering it failed. Its entry may
// come a moment later, and a second key must not answer it again.
func (c *chat) closeDialog(failure error) error {
	if failure == nil {
		c.settled, c.dialog = c.dialog.id, nil
	}
	return failure
}
