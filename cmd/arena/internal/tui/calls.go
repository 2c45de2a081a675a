package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/widget"
)

// How many lines of each are shown. The model gets all, and /export writes it.
const (
	outputLines = 8
	widgetLines = 60
)

// call is a model's call that has no result yet.
type call struct {
	id, name, params string
	started          time.Time // zero until it runs
	previewed        bool      // the user saw its change when they were asked
	widgets          []widget.Instance
}

// subject is the argument that says best what a call is about.
func (c *call) subject() string {
	for _, key := range []string{"command", "pattern", "query", "url", "path", "file_path", "name", "taskName", "agents.0.taskName", "title"} {
		if value := gjson.Get(c.params, key); value.Type == gjson.String {
			return value.Str
		}
	}
	return ""
}

func (c *call) title(mark string, width int) string {
	return ansi.Truncate(strings.TrimSpace(mark+" "+bold.of(terminal.Line(c.name))+" "+terminal.Line(c.subject())), width, "…")
}

func (t *transcript) call(id string) *call {
	if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.id == id }); i >= 0 {
		return t.calls[i]
	}
	return nil
}

func (t *transcript) addOfCall(e entry.Entry) {
	switch body := e.Body.(type) {
	case entry.CallStarted:
		if c := t.call(body.CallID); c != nil {
			c.started = e.Time
		}
	case entry.InputRequested:
		if body.ForPerson() {
			t.pending = append(t.pending, body)
		}
	case entry.InputAnswered:
		t.answered(body)
	case entry.InputWithdrawn:
		t.pending = slices.DeleteFunc(t.pending, func(r entry.InputRequested) bool { return r.RequestID == body.RequestID })
	case entry.WidgetMounted:
		t.shown(body.Config)
	case entry.WidgetUpdated:
		t.shown(body.Config)
	case entry.CallEnded:
		t.pending = slices.DeleteFunc(t.pending, func(r entry.InputRequested) bool { return r.CallID == body.CallID })
		if c := t.call(body.CallID); c != nil {
			t.calls = slices.DeleteFunc(t.calls, func(other *call) bool { return other == c })
			t.result(c, body, e.Time)
		}
	}
}

func (t *transcript) answered(answered entry.InputAnswered) {
	i := slices.IndexFunc(t.pending, func(r entry.InputRequested) bool { return r.RequestID == answered.RequestID })
	if i < 0 {
		return
	}
	request := t.pending[i]
	t.pending = slices.Delete(t.pending, i, i+1)
	if request.Approval != nil { // the call's result tells
		return
	}
	for i, answer := range answered.Answers[:min(len(answered.Answers), len(request.Questions))] {
		question, chosen := request.Questions[i], answer.CustomResponse
		if j := slices.IndexFunc(question.Options, func(o executor.Option) bool { return o.ID == answer.OptionID }); j >= 0 {
			chosen = question.Options[j].Label
		}
		t.print(hang(accent.of("? "), append(prose(question.Question, t.inner()), accent.each(prose(chosen, t.inner()))...))...)
	}
}

// shown keeps a widget for the end of its call, by when it may have changed again.
func (t *transcript) shown(instance widget.Instance) {
	if instance.Text == "" {
		return
	}
	c := t.call(instance.CallID)
	if c == nil {
		t.print(hang(margin, t.widget(instance))...)
		return
	}
	c.widgets = append(slices.DeleteFunc(c.widgets, func(old widget.Instance) bool { return old.ID == instance.ID }), instance)
}

func (t *transcript) widget(instance widget.Instance) []string {
	if change := gjson.GetBytes(instance.Props, "diff"); instance.Type == "diff" && change.Str != "" {
		return head(diff(hunks(change.Str), t.inner()), widgetLines)
	}
	return head(markdown(instance.Text, t.inner()), widgetLines)
}

// hunks drops the file names from the diff of one file.
func hunks(unified string) string { return unified[strings.Index(unified, "\n@@")+1:] }

func (t *transcript) result(c *call, end entry.CallEnded, at time.Time) {
	mark, data := green.of("✓"), gjson.ParseBytes(end.Result.Data)
	var body, facts []string
	output := data.Get("stdout").Str + data.Get("stderr").Str
	if strings.TrimSpace(output) != "" {
		body = tail(faint.each(verbatim(output, t.inner())), outputLines)
	}
	switch code := data.Get("exit_code"); {
	case end.Cut:
		mark, facts = yellow.of("■"), []string{"stopped"}
	case end.Result.Error != nil:
		mark, body = red.of("✗"), append(body, head(red.each(prose(end.Result.Error.Error(), t.inner())), outputLines)...)
	case code.Exists() && code.Raw != "0":
		mark, facts = red.of("✗"), []string{"exit " + cmp.Or(terminal.Line(code.String()), "by timeout")}
	case c.name == "ask_user": // its answers are shown already
		return
	}
	if took := at.Sub(c.started); !c.started.IsZero() && took >= time.Second {
		facts = append(facts, took.Round(time.Second).String())
	}
	for _, instance := range c.widgets {
		if repeats := instance.Automatic && (c.previewed || c.name == "bash" || c.name == "read_file"); !repeats {
			body = append(body, t.widget(instance)...)
		}
	}
	var suffix string
	if len(facts) > 0 {
		suffix = faint.of(fmt.Sprintf(" (%s)", strings.Join(facts, ", ")))
	}
	t.print(append([]string{c.title(mark, t.width-ansi.StringWidth(suffix)) + suffix}, hang(margin, body)...)...)
}
