package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// transcript turns a session's entries into lines. Those that are final gather
// until they are taken, and the rest is what is going on now.
type transcript struct {
	width int
	seq   int64 // of the last entry
	lines []string

	lane     entry.Lane // of the open run of text or reasoning
	open     string     // what is not yet final of that run
	begun    bool       // a part of that run is
	streamed bool       // the step had deltas

	since    time.Time // when the turn or the compaction began; zero while idle
	inTurn   bool
	activity string
	calls    []*call
	pending  []entry.InputRequested
	queue    []entry.Input
}

func (t *transcript) busy() bool { return !t.since.IsZero() }

// inner is the width of text beside a mark.
func (t *transcript) inner() int { return t.width - len(margin) }

// print adds a block, set off from the one before.
func (t *transcript) print(block ...string) {
	if len(block) > 0 {
		t.lines = append(append(t.lines, ""), block...)
	}
}

func (t *transcript) note(format string, args ...any) {
	t.print(hang(margin, faint.each(prose(fmt.Sprintf(format, args...), t.inner())))...)
}

func (t *transcript) fail(err error) {
	t.print(hang(red.of("✗ "), red.each(prose(err.Error(), t.inner())))...)
}

func (t *transcript) take() (lines []string) {
	lines, t.lines = t.lines, nil
	return lines
}

// catchUp reads the log to its end, and calls each after every entry.
func (t *transcript) catchUp(ctx context.Context, session *agent.Session, each func() error) error {
	for e, err := range session.Entries(ctx, t.seq, 0) {
		if err != nil {
			return err
		}
		t.add(e)
		if err := each(); err != nil {
			return err
		}
	}
	return nil
}

func (t *transcript) add(e entry.Entry) {
	t.seq = e.Seq
	switch body := e.Body.(type) {
	case entry.MessageAdded:
		t.imported(body.Message)
	case entry.TurnStarted:
		t.since, t.inTurn, t.activity = e.Time, true, "Waiting for the model"
		t.said(entry.Input{ID: e.Turn, Purpose: body.Purpose, Text: body.Prompt, Attachments: body.Attachments})
	case entry.TurnEnded:
		t.ended(body)
	case entry.Queued:
		if body.Purpose != entry.Notice {
			t.queue = append(t.queue, body.Input)
		}
	case entry.Delivered:
		t.said(body.Input)
	case entry.Dequeued:
		t.unqueue(body.IDs...)
	case entry.ModelReplaced:
		t.note("%s", body.Message)
	case entry.CompactionStarted:
		if t.activity = "Summarising the conversation"; !t.inTurn {
			t.since = e.Time
		}
	case entry.CompactionEnded:
		t.compacted(body)
	default:
		t.addOfStep(e)
		t.addOfCall(e)
	}
}

func (t *transcript) addOfStep(e entry.Entry) {
	switch body := e.Body.(type) {
	case entry.StepStarted:
		t.streamed, t.activity = false, "Waiting for the model"
	case entry.Delta:
		t.streamed = true
		t.stream(body)
	case entry.PartEnded:
		t.closeRun()
	case entry.Retried:
		t.activity = fmt.Sprintf("Trying again (%d of %d): %s", body.Attempt, body.MaxRetries, body.Reason)
	case entry.StepReset:
		t.closeRun()
		t.note("The reply broke off, and the model starts it again.")
	case entry.StepEnded:
		if !t.streamed {
			t.whole(body.Message)
		}
		t.closeRun()
		t.activity = "Working"
		for _, c := range body.Message.ToolCalls {
			t.calls = append(t.calls, &call{id: c.ID, name: c.Name, params: c.Arguments})
		}
	}
}

func (t *transcript) stream(delta entry.Delta) {
	if delta.Lane == entry.Arguments {
		t.activity = "Preparing " + delta.Name
		return
	}
	if delta.Lane != t.lane {
		t.closeRun()
	}
	t.lane, t.open, t.activity = delta.Lane, t.open+delta.Text, "Writing"
	if t.lane == entry.Reasoning {
		t.activity = "Thinking"
	}
	if strings.Contains(delta.Text, "\n") {
		t.settle(settled(t.open))
	}
}

// settle makes the first bytes of the open run final.
func (t *transcript) settle(length int) {
	if block := t.draw(t.open[:length]); len(block) > 0 {
		t.print(block...)
		t.begun = true
	}
	t.open = t.open[length:]
}

func (t *transcript) closeRun() {
	t.settle(len(t.open))
	t.begun = false
}

// draw shows a part of the open run.
func (t *transcript) draw(part string) []string {
	switch {
	case strings.TrimSpace(part) == "":
		return nil
	case t.lane == entry.Reasoning:
		return beside(faint.of("┊ "), faint.each(italic.each(prose(strings.TrimSpace(part), t.inner()))))
	case t.begun:
		return hang(margin, markdown(part, t.inner()))
	}
	return hang("● ", markdown(part, t.inner()))
}

// whole shows a reply that came in one piece.
func (t *transcript) whole(reply model.Message) {
	t.stream(entry.Delta{Lane: entry.Reasoning, Text: reply.Reasoning})
	t.stream(entry.Delta{Lane: entry.Text, Text: reply.Content})
	t.closeRun()
}

func (t *transcript) imported(message model.Message) {
	switch message.Role {
	case model.User:
		words := message.Content
		for _, part := range message.Parts {
			words += part.Text
		}
		t.said(entry.Input{Text: words})
	case model.Assistant:
		t.whole(message)
		for _, c := range message.ToolCalls {
			t.print((&call{name: c.Name, params: c.Arguments}).title(faint.of("·"), t.width))
		}
	}
}

func (t *transcript) said(input entry.Input) {
	t.unqueue(input.ID)
	switch input.Purpose {
	case entry.Notice:
		t.note("Work in the background has ended.")
	case entry.Continuation:
		t.note("Continuing.")
	default:
		block := bold.each(prose(input.Text, t.inner()))
		for _, attachment := range input.Attachments {
			block = append(block, faint.each(verbatim("+ "+attachment.Path, t.inner()))...)
		}
		t.print(hang(accent.of("❯ "), block)...)
	}
}

func (t *transcript) unqueue(ids ...string) {
	t.queue = slices.DeleteFunc(t.queue, func(input entry.Input) bool { return slices.Contains(ids, input.ID) })
}

func (t *transcript) ended(end entry.TurnEnded) {
	t.closeRun()
	t.since, t.inTurn = time.Time{}, false
	switch {
	case end.Outcome == entry.Cancelled:
		t.print(yellow.of("■ Cancelled"))
	case end.Error != nil:
		t.fail(end.Error)
		t.lines = append(t.lines, margin+faint.of("/continue tries again"))
	}
}

func (t *transcript) compacted(end entry.CompactionEnded) {
	if !t.inTurn {
		t.since = time.Time{}
	}
	if end.Error != nil {
		t.note("The conversation was not summarised: %v", end.Error)
	} else {
		t.note("Summarised a conversation of about %s tokens. /history still has all of it.", tokens(end.TokensBefore))
	}
}
