package streamjson

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/history"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/server/internal/jsonout"
)

// printer turns the entries of one turn into lines.
type printer struct {
	session *agent.Session
	w       io.Writer
	options Options
	calls   []string // the ids of this step's calls, whose places are their indexes
	err     error    // the first failure to write
	unread  error    // the first failure to read the history
}

// print writes and flushes what fill makes, unless an earlier print has failed.
func (p *printer) print(fill func(*jsonout.Writer)) {
	if p.err != nil {
		return
	}
	err := jsonout.Write(p.w, func(out *jsonout.Writer) error {
		fill(out)
		return nil
	})
	switch w := p.w.(type) {
	case interface{ Flush() error }:
		err = cmp.Or(err, w.Flush())
	case http.Flusher:
		w.Flush()
	}
	if err != nil {
		p.err = arenaerr.From(err, arenaerr.Closed).Code.Errorf("writing the output: %w", err)
	}
}

func (p *printer) entry(ctx context.Context, out *jsonout.Writer, e entry.Entry) {
	switch body := e.Body.(type) {
	case entry.TurnStarted:
		p.begin(out, "start").history(ctx, e.Seq).end()
	case entry.StepStarted:
		p.calls = nil
		p.begin(out, "model.start").field("step", body.Step).end()
	case entry.Delta:
		p.begin(out, "assistant.delta").field("delta", p.delta(body)).end()
	case entry.Retried:
		p.begin(out, "model.retry").field("attempt", body.Attempt).field("error", body.Reason).end()
	case entry.StepReset:
		p.calls = nil
		p.begin(out, "model.reset").field("step", body.Step).end()
	case entry.StepEnded:
		if !body.Partial {
			p.replyEnded(out, body)
		}
		if !body.Partial || body.Message.Content != "" || body.Message.Reasoning != "" {
			p.message(ctx, out, e.Seq, body.Message)
		}
	case entry.CallReached:
		p.begin(out, "tool.start").field("tool_call_id", body.CallID).field("tool_name", body.Name).end()
	case entry.CallEnded:
		if body.Origin.Kind == executor.FromModel && !body.Cut {
			p.message(ctx, out, e.Seq, model.Message{Role: model.Tool, ToolCallID: body.CallID, Content: string(body.Output())})
			p.begin(out, "tool.complete").field("tool_call_id", body.CallID).field("tool_name", body.Name).end()
		}
	}
}

func (p *printer) replyEnded(out *jsonout.Writer, step entry.StepEnded) {
	reason := "stop"
	if len(step.Message.ToolCalls) > 0 {
		reason = "tool_calls"
	}
	l := p.begin(out, "model.complete").field("step", step.Step).field("finish_reason", reason)
	if len(step.Message.Usage) > 0 {
		l.field("usage", step.Message.Usage)
	}
	l.end()
}

func (p *printer) message(ctx context.Context, out *jsonout.Writer, seq int64, message model.Message) {
	p.begin(out, "message").field("message", history.From(message)).history(ctx, seq).end()
}

// result writes the last line, with the history through an entry, or all of it
// for zero. It returns the error that the line reports.
func (p *printer) result(ctx context.Context, out *jsonout.Writer, through int64, failure error) error {
	l := p.begin(out, "result").history(ctx, through)
	if failure = cmp.Or(failure, p.unread); failure == nil {
		l.field("status", "success").end()
		return nil
	}
	coded := arenaerr.From(failure, arenaerr.Internal)
	l.field("status", "error").field("error", coded.Error()).field("code", coded.Code).end()
	return coded
}

type delta struct {
	Content   string      `json:"content,omitempty"`
	Reasoning string      `json:"reasoning_content,omitempty"`
	ToolCalls []callDelta `json:"tool_calls,omitempty"`
}

type callDelta struct {
	Index int `json:"index"`
	history.ToolCall
}

func (p *printer) delta(d entry.Delta) delta {
	switch d.Lane {
	case entry.Text:
		return delta{Content: d.Text}
	case entry.Reasoning:
		return delta{Reasoning: d.Text}
	}
	call := history.ToolCall{Type: "function", Function: history.Function{Arguments: d.Text}}
	if d.First { // readers join the ids and names of an index, like its arguments
		call.ID, call.Function.Name, p.calls = d.CallID, d.Name, append(p.calls, d.CallID)
	}
	return delta{ToolCalls: []callDelta{{slices.Index(p.calls, d.CallID), call}}}
}

// line is an object that is being written.
type line struct {
	*printer
	out *jsonout.Writer
}

func (p *printer) begin(out *jsonout.Writer, kind string) line {
	out.Raw(`{"type":"` + kind + `"`)
	return line{p, out}.field("session_id", p.session.ID())
}

func (l line) field(name string, value any) line {
	l.out.Raw(`,"` + name + `":`)
	l.out.Value(value)
	return l
}

// history keeps the line whole if the history cannot be read: the result says so.
func (l line) history(ctx context.Context, through int64) line {
	l.out.Raw(`,"messages":`)
	now, err := l.session.Snapshot(ctx)
	if err == nil {
		err = l.out.Messages(now.MessagesThrough(ctx, cmp.Or(through, now.Seq)))
	} else {
		l.out.Raw("[]")
	}
	l.unread = cmp.Or(l.unread, err)
	return l
}

func (l line) end() { l.out.Raw("}\n") }
