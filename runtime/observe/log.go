package observe

import (
	"context"
	"log/slog"
	"slices"
)

// Log returns an adapter that writes each record as a line at its own level and time.
func Log(logger *slog.Logger) Adapter { return logAdapter{logger.Handler()} }

type logAdapter struct{ handler slog.Handler }

func (a logAdapter) Observe(ctx context.Context, records []Record) error {
	for _, record := range records {
		if !a.handler.Enabled(ctx, record.Token.Level) {
			continue
		}
		line := slog.NewRecord(record.Time, record.Token.Level, record.Token.ID(), 0)
		line.AddAttrs(attributesOf(record)...)
		if err := a.handler.Handle(ctx, line); err != nil {
			return err
		}
	}
	return nil
}

func attributesOf(record Record) []slog.Attr {
	c, p := record.Context, record.Payload
	attributes := slices.DeleteFunc([]slog.Attr{
		slog.String("agent", c.AgentID), slog.String("session", c.SessionID), slog.String("turn", c.TurnID),
		slog.Int("step", c.Step), slog.String("call", c.ToolCallID),
		slog.String("outcome", p.Outcome), slog.String("code", p.Code), slog.String("model", p.Model),
		slog.String("tool", p.Tool), slog.String("origin", p.Origin), slog.Int("attempt", p.Attempt),
		slog.Int("inputTokens", p.InputTokens), slog.Int("outputTokens", p.OutputTokens),
	}, func(a slog.Attr) bool { return a.Value.Equal(slog.StringValue("")) || a.Value.Equal(slog.IntValue(0)) })
	if !p.Began.IsZero() {
		attributes = append(attributes, slog.Int64("durationMs", record.Time.Sub(p.Began).Milliseconds()))
	}
	return attributes
}
