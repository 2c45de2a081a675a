package otlp

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/arena/arena/runtime/observe"
)

// Numbers that OTLP defines.
const (
	kindInternal = 1
	kindClient   = 3
	statusError  = 2
	traceIDBytes = 16
	spanIDBytes  = 8
)

type resource struct {
	Attributes attributes `json:"attributes"`
}

type span struct {
	TraceID    string     `json:"traceId"`
	SpanID     string     `json:"spanId"`
	ParentID   string     `json:"parentSpanId,omitempty"`
	Name       string     `json:"name"`
	Kind       int        `json:"kind"`
	Start      int64      `json:"startTimeUnixNano,string"`
	End        int64      `json:"endTimeUnixNano,string"`
	Attributes attributes `json:"attributes"`
	Status     struct {
		Code int `json:"code,omitempty"`
	} `json:"status"`
}

type attribute struct {
	Key   string            `json:"key"`
	Value map[string]string `json:"value"`
}

// attributes leave out what is zero.
type attributes []attribute

func (a *attributes) text(key, value string) {
	if value != "" {
		*a = append(*a, attribute{key, map[string]string{"stringValue": value}})
	}
}

func (a *attributes) number(key string, value int) {
	if value != 0 {
		*a = append(*a, attribute{key, map[string]string{"intValue": strconv.Itoa(value)}})
	}
}

// spanOf names things as OpenTelemetry's conventions for generative AI do.
func spanOf(r observe.Record) (s span, ok bool) {
	if r.Token.Event != observe.End {
		return s, false
	}
	c, p := r.Context, r.Payload
	turn := derive(spanIDBytes, c.SessionID, "turn", c.TurnID)
	s = span{TraceID: derive(traceIDBytes, c.SessionID, "trace", c.TurnID), ParentID: turn, Kind: kindInternal, End: r.Time.UnixNano()}
	s.Start = min(cmp.Or(p.Began, r.Time).UnixNano(), s.End)
	var operation, subject string
	switch r.Token.Domain {
	case observe.Turn:
		operation, subject, s.SpanID, s.ParentID = "invoke_agent", c.AgentID, turn, ""
	case observe.Step:
		operation, subject, s.Kind = "chat", p.Model, kindClient
		s.SpanID = derive(spanIDBytes, c.SessionID, "step", c.TurnID, strconv.Itoa(c.Step))
	case observe.Tool:
		operation, subject, s.SpanID = "execute_tool", p.Tool, derive(spanIDBytes, c.SessionID, "call", c.ToolCallID)
		if c.TurnID == "" {
			s.TraceID, s.ParentID = derive(traceIDBytes, c.SessionID, "call's trace", c.ToolCallID), ""
		}
	default:
		return s, false
	}
	s.Name = strings.TrimSpace(operation + " " + subject)
	a := &s.Attributes
	a.text("gen_ai.operation.name", operation)
	a.text("gen_ai.agent.id", c.AgentID)
	a.text("gen_ai.conversation.id", c.SessionID)
	a.text("gen_ai.response.model", p.Model)
	a.text("gen_ai.tool.name", p.Tool)
	a.text("gen_ai.tool.call.id", c.ToolCallID)
	a.number("gen_ai.usage.input_tokens", p.InputTokens)
	a.number("gen_ai.usage.output_tokens", p.OutputTokens)
	a.text("arena.turn.id", c.TurnID)
	a.number("arena.step", c.Step)
	a.text("arena.origin", p.Origin)
	a.text("arena.outcome", p.Outcome)
	if p.Outcome != observe.Success && p.Outcome != "cancelled" {
		s.Status.Code = statusError
		a.text("error.type", cmp.Or(p.Code, p.Outcome))
	}
	return s, true
}

// derive returns the id that every process gives to the same names.
func derive(size int, names ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", names))
	return hex.EncodeToString(sum[:size])
}
