package agent

import (
	"log/slog"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/observe"
)

// observeLocked has entries that the state has yet to take in published, once
// they are committed.
func (l *live) observeLocked(entries []entry.Entry) {
	hub := l.host.options.Observations
	if hub == nil {
		return
	}
	for _, e := range entries {
		if record := l.recordLocked(e); record.Token.Domain != "" {
			l.writer.AfterCommit(func() { hub.Publish(record) })
		}
	}
}

// recordLocked leaves the token empty for an entry that observers do not hear of.
func (l *live) recordLocked(e entry.Entry) observe.Record {
	r := observe.Record{Time: e.Time, Context: observe.Context{SessionID: l.id, TurnID: e.Turn}}
	is := func(domain observe.Domain, event observe.Event, level slog.Level) {
		r.Token = observe.Token{Domain: domain, Event: event, Level: level}
	}
	var turn openTurn
	if l.state.turn != nil && l.state.turn.id == e.Turn {
		turn = *l.state.turn
	}
	r.Context.Step = turn.step
	switch body := e.Body.(type) {
	case entry.TurnStarted:
		is(observe.Turn, observe.Start, slog.LevelInfo)
	case entry.TurnEnded:
		is(observe.Turn, observe.End, slog.LevelInfo)
		r.Payload = ending(body.Error, body.Usage)
		r.Payload.Began, r.Payload.Outcome = turn.began, string(body.Outcome)
		if body.Outcome == entry.Failed || body.Outcome == entry.Interrupted {
			r.Token.Level = slog.LevelWarn
		}
	case entry.StepStarted:
		is(observe.Step, observe.Start, slog.LevelDebug)
		r.Context.Step = body.Step
	case entry.Retried:
		is(observe.Step, observe.Retry, slog.LevelWarn)
		r.Payload.Attempt = body.Attempt
	case entry.StepEnded:
		is(observe.Step, observe.End, slog.LevelDebug)
		r.Payload = ending(nil, body.Usage)
		if r.Payload.Began, r.Payload.Model = turn.stepBegan, body.Model; body.Partial {
			r.Payload.Outcome = "partial"
		}
	case entry.CallStarted:
		is(observe.Tool, observe.Start, slog.LevelDebug)
		l.describeCallLocked(&r, body.CallID)
	case entry.Audited:
		is(observe.Tool, observe.End, slog.LevelInfo)
		r.Payload.Outcome = body.Outcome
		l.describeCallLocked(&r, body.CallID)
	case entry.InputRequested:
		is(observe.Input, observe.Start, slog.LevelInfo)
		l.describeCallLocked(&r, body.CallID)
	case entry.InputAnswered:
		is(observe.Input, observe.End, slog.LevelInfo)
		l.describeCallLocked(&r, body.CallID)
	case entry.CompactionStarted:
		is(observe.Compaction, observe.Start, slog.LevelInfo)
	case entry.CompactionEnded:
		is(observe.Compaction, observe.End, slog.LevelInfo)
		r.Payload = ending(body.Error, body.Usage)
	case entry.WidgetMounted:
		is(observe.Widget, observe.Start, slog.LevelDebug)
	case entry.WidgetUnmounted:
		is(observe.Widget, observe.End, slog.LevelDebug)
	}
	return r
}

func ending(failure *arenaerr.Error, usage model.Usage) observe.Payload {
	payload := observe.Payload{Outcome: observe.Success, InputTokens: usage.Input, OutputTokens: usage.Output}
	if failure != nil {
		payload.Outcome, payload.Code = string(entry.Failed), string(failure.Code)
	}
	return payload
}

func (l *live) describeCallLocked(r *observe.Record, id string) {
	r.Context.ToolCallID = id
	c := l.state.call(id)
	if c == nil {
		return
	}
	r.Payload.Origin = string(c.Origin.Kind)
	if r.Token.Domain == observe.Tool && r.Token.Event == observe.End {
		r.Payload.Began = c.invoked
	}
	// Any other name is a caller's own text, which could be anything.
	tools := l.host.Tools()
	if l.owner.tools != nil {
		tools = l.owner.tools.Tools()
	}
	if _, known := tools.Route(c.Name); known || c.started {
		r.Payload.Tool = c.Name
	}
}

// observeSession publishes what befell a session outside its log.
func (h *Host) observeSession(id string, event observe.Event, level slog.Level) {
	h.options.Observations.Publish(observe.Record{
		Token: observe.Token{Domain: observe.Session, Event: event, Level: level}, Context: observe.Context{SessionID: id},
	})
}
