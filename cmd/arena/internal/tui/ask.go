package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
)

// longPreview is how many lines of a call are surely in sight beside its question.
const longPreview = 15

var verdicts = []executor.Option{
	{ID: "y", Label: "Yes"},
	{ID: "a", Label: "Always", Description: "remember a rule for this exact call"},
	{ID: "n", Label: "No"},
}

// dialog is the request that the user is asked now.
type dialog struct {
	id           string        // of the request in this session's log
	request      agent.Request // that one, or the sub-agent's that it stands for
	answers      []executor.Answer
	selected     int
	previewLines int
	opened       time.Time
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
	if d.previewLines > longPreview {
		question.Question += fmt.Sprintf(" The call has %d lines: scroll up for all of it.", d.previewLines)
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
		preview := c.preview(request)
		c.log.print(preview...)
		c.dialog.previewLines = len(preview)
		if asked := c.log.call(oldest.CallID); asked != nil {
			asked.previewed = true
		}
	}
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
