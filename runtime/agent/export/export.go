// Package export writes a stored session as one page of HTML, which runs no script and
// loads nothing. Whatever a user, a model or a tool wrote stays text.
package export

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/widget"
)

//go:embed page.css
var style string

// HTML writes all that the session's log holds, what has been compacted too. Each
// widget stands where it was mounted, as it last was. The system message is left out.
func HTML(ctx context.Context, w io.Writer, session *agent.Session) error {
	now, err := session.Snapshot(ctx)
	if err != nil {
		return err
	}
	p := page{out: bufio.NewWriter(w), ctx: ctx, session: session, calls: map[string]model.ToolCall{}}
	if p.widgets, err = lastStates(ctx, session, now.Seq); err != nil {
		return err
	}
	title := cmp.Or(now.Preferences.Name, session.Info().Title, "Session "+session.ID())
	p.write(`<!doctype html><html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">`+
		`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">`+
		`<meta name="referrer" content="no-referrer"><title>%s</title><style>%s</style></head><body><main><h1>%[1]s</h1>`+
		`<p class="note">%[3]s · %[4]d tokens in, %[5]d out</p>`,
		title, markup(style), session.Info().Created.UTC().Format(time.DateTime+" UTC"), now.Usage.Input, now.Usage.Output)
	for e, err := range session.Entries(ctx, 0, int(now.Seq)) {
		if err == nil {
			err = p.entry(e)
		}
		if err != nil {
			return err
		}
	}
	p.write("</main></body></html>")
	if err := p.out.Flush(); err != nil {
		return arenaerr.Storage.Errorf("writing the page: %w", err)
	}
	return nil
}

// lastStates returns each widget as it last was, by the entry that mounted it.
func lastStates(ctx context.Context, session *agent.Session, through int64) (map[int64]widget.Instance, error) {
	var ledger widget.Ledger
	states, mounts := map[int64]widget.Instance{}, map[string]int64{}
	for e, err := range session.Entries(ctx, 0, int(through)) {
		if err != nil {
			return nil, err
		}
		switch body := e.Body.(type) {
		case entry.WidgetMounted:
			ledger.Apply(body.Mounted)
			mounts[body.WidgetID], states[e.Seq] = e.Seq, body.Config
		case entry.WidgetUpdated:
			ledger.Apply(body.Updated)
			states[mounts[body.WidgetID]], _ = ledger.Get(body.WidgetID)
		case entry.WidgetUnmounted:
			ledger.Apply(body.Unmounted)
		}
	}
	return states, nil
}

type page struct {
	out     *bufio.Writer // keeps its first error for Flush
	ctx     context.Context
	session *agent.Session
	widgets map[int64]widget.Instance
	calls   map[string]model.ToolCall // that have no result yet
}

// markup is HTML that is safe as it is.
type markup string

// write escapes each value that is a plain string.
func (p *page) write(format string, values ...any) {
	for i, value := range values {
		if text, ok := value.(string); ok {
			values[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(p.out, format+"\n", values...)
}

func (p *page) entry(e entry.Entry) error {
	switch body := e.Body.(type) {
	case entry.MessageAdded:
		return p.imported(body.Message)
	case entry.TurnStarted:
		return p.input(entry.Input{Purpose: body.Purpose, Text: body.Prompt, Message: body.Message, Attachments: body.Attachments})
	case entry.Delivered:
		return p.input(body.Input)
	case entry.StepEnded:
		p.reply(body.Message)
	case entry.CallEnded:
		if body.Origin.Kind == executor.FromModel {
			p.result(body.CallID, string(body.Output()), body.Result.Success)
			return p.images(body.Images...)
		}
	case entry.WidgetMounted:
		p.widget(p.widgets[e.Seq])
	case entry.CompactionEnded:
		if body.Error == nil {
			p.write(`<details><summary>The conversation so far was summarised</summary>%s</details>`, markdown(body.Summary))
		}
	case entry.TurnEnded:
		if body.Error != nil {
			p.write(`<p class="note failed">The turn ended as %s: %s</p>`, string(body.Outcome), body.Error.Message)
		}
	}
	return nil
}

func (p *page) imported(m model.Message) error {
	switch m.Role {
	case model.User:
		return p.input(entry.Input{Text: textOf(m), Message: m})
	case model.Assistant:
		p.reply(m)
	case model.Tool:
		p.result(m.ToolCallID, m.Content, true)
	}
	return nil
}

func textOf(m model.Message) string {
	text := m.Content
	for _, part := range m.Parts {
		text += part.Text
	}
	return text
}

func (p *page) input(in entry.Input) error {
	if in.Purpose == entry.Notice || in.Purpose == entry.Continuation {
		p.write(`<details><summary>A notice from Arena</summary><pre>%s</pre></details>`, textOf(in.Message))
		return nil
	}
	p.write(`<section class="user"><h2>User</h2><p class="typed">%s</p>`, in.Text)
	defer p.write(`</section>`)
	for _, attachment := range in.Attachments {
		p.write(`<p class="note">Attached: %s</p>`, attachment.Name)
	}
	for _, part := range in.Message.Parts {
		if err := p.images(part.Image); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) images(references ...string) error {
	for _, reference := range references {
		switch image, err := p.session.Image(p.ctx, reference); {
		case err != nil:
			return err
		case strings.HasPrefix(image, "data:image/"):
			p.write(`<img alt="An image in the conversation" src="%s">`, image)
		case image != "":
			p.write(`<p class="note">An image: %.200s</p>`, image)
		}
	}
	return nil
}

func (p *page) reply(m model.Message) {
	if m.Reasoning != "" {
		p.write(`<details><summary>Reasoning</summary><p class="typed">%s</p></details>`, m.Reasoning)
	}
	if strings.TrimSpace(m.Content) != "" {
		p.write(`<section><h2>Arena</h2>%s</section>`, markdown(m.Content))
	}
	for _, call := range m.ToolCalls {
		p.calls[call.ID] = call
	}
}

func (p *page) result(callID, output string, succeeded bool) {
	call, class, label := p.calls[callID], "call", ""
	if delete(p.calls, callID); !succeeded {
		class, label = "call failed", " (failed)"
	}
	p.write(`<details class="%s"><summary><code>%s</code>%s</summary><pre>%s</pre><pre>%s</pre></details>`,
		class, call.Name, label, indented(call.Arguments), indented(output))
}

func indented(text string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}
