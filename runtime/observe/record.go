package observe

import (
	"log/slog"
	"time"
)

// Record says that something happened. It holds ids, names, counts and times, and
// never a prompt, a tool's data, a secret or the text of an error.
type Record struct {
	Token   Token     `json:"token"`
	Context Context   `json:"context"`
	Time    time.Time `json:"timestamp"`
	Payload Payload   `json:"payload,omitzero"`
}

// Token is the kind of a record.
type Token struct {
	Domain Domain     `json:"domain"`
	Event  Event      `json:"event"`
	Level  slog.Level `json:"level"`
}

// ID names the kind, as in "turn.end".
func (t Token) ID() string { return string(t.Domain) + "." + string(t.Event) }

// Domain is what a record is about. A host may publish under its own.
type Domain string

// Arena's domains.
const (
	Turn       Domain = "turn"
	Step       Domain = "step"
	Tool       Domain = "tool"
	Input      Domain = "input" // a wait for an answer or an approval
	Compaction Domain = "compaction"
	Widget     Domain = "widget"
	Session    Domain = "session"
)

// Event is what happened in a domain.
type Event string

// Arena's events. A start and its end may happen in different processes.
const (
	Start    Event = "start" // for a widget, its mount
	End      Event = "end"
	Retry    Event = "retry"    // of a step's request to the model
	Takeover Event = "takeover" // of a session whose owner died
	Fault    Event = "fault"    // a session's log could not be written
)

// Context says where a record belongs. Fields that do not apply are zero.
type Context struct {
	AgentID    string `json:"agentId,omitempty"`
	SessionID  string `json:"sessionId,omitempty"`
	TurnID     string `json:"turnId,omitempty"`
	Step       int    `json:"step,omitempty"` // from 1
	ToolCallID string `json:"toolCallId,omitempty"`
}

// Success is the outcome of whatever went well.
const Success = "success"

// Payload has a record's facts. Fields that do not apply are zero.
type Payload struct {
	// Began is when the turn, step or call that ends here started.
	Began time.Time `json:"began,omitzero"`
	// Outcome is Success, or else for a turn "error", "cancelled" or "interrupted",
	// for a step "partial", and for a call its error's code or "unknown".
	Outcome string `json:"outcome,omitempty"`
	Code    string `json:"code,omitempty"` // of the error that ended a turn or a compaction
	Model   string `json:"model,omitempty"`
	Tool    string `json:"tool,omitempty"`   // empty if the session has no tool of the name called
	Origin  string `json:"origin,omitempty"` // the kind of a tool's caller
	Attempt int    `json:"attempt,omitempty"`

	InputTokens  int `json:"inputTokens,omitempty"`
	OutputTokens int `json:"outputTokens,omitempty"`
}
