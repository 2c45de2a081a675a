package runtime

import (
	"encoding/json"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

// Ready says that the runtime takes calls. Every subscriber gets it, however late.
type Ready struct{}

// EventName returns "sdk:ready".
func (Ready) EventName() string { return "sdk:ready" }

// ToolInvoked says that a call has arrived. Nothing about it has been checked.
type ToolInvoked struct {
	CallID string `json:"callId"`
	Name   string `json:"name"`
	// Params are the arguments, or if those are malformed, their start as a string.
	Params json.RawMessage `json:"params"`
	Origin executor.Origin `json:"origin"`
}

// EventName returns "tool:invoke".
func (ToolInvoked) EventName() string { return "tool:invoke" }

// ToolStarted says that a call was allowed and goes to its executor now.
type ToolStarted struct {
	CallID     string   `json:"callId"`
	Name       string   `json:"name"`
	Decision   Decision `json:"decision"`
	AnsweredBy string   `json:"answeredBy,omitempty"` // who approved it, if the policy asked
}

// EventName returns "tool:start".
func (ToolStarted) EventName() string { return "tool:start" }

// ToolProgress is a report from a running call. It is not journalled.
type ToolProgress struct {
	CallID string `json:"callId"`
	Name   string `json:"name"`
	executor.Progress
}

// EventName returns "tool:progress".
func (ToolProgress) EventName() string { return "tool:progress" }

// ToolFinished carries a call's one result.
type ToolFinished struct {
	CallID     string          `json:"callId"`
	Name       string          `json:"name"`
	Origin     executor.Origin `json:"origin"`
	Result     ToolResult      `json:"result"`
	Error      *arenaerr.Error `json:"error,omitempty"`      // the result's
	Decision   Decision        `json:"decision,omitzero"`    // zero if the call did not get as far as the policy
	AnsweredBy string          `json:"answeredBy,omitempty"` // who approved or refused it
	Duration   time.Duration   `json:"duration"`             // in the executor
}

// EventName returns "tool:result".
func (ToolFinished) EventName() string { return "tool:result" }
