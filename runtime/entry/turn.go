package entry

import (
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/model"
)

// MessageAdded puts a message into the history that no step produced: the system
// message, or one of an imported conversation.
type MessageAdded struct {
	Message model.Message `json:"message"`
	// Stopped marks the end of an imported conversation that the user cancelled.
	Stopped bool `json:"stopped,omitempty"`
}

// TurnStarted accepts a user's message. The turn's id is that message's id.
type TurnStarted struct {
	Prompt      string                 `json:"prompt"`  // what the user typed
	Message     model.Message          `json:"message"` // what the model gets; stored images are references
	Attachments []workspace.Attachment `json:"attachments,omitempty"`
	// Purpose is that of the message. With Notice and Continuation, no user spoke,
	// and Prompt is empty.
	Purpose     Purpose               `json:"purpose,omitempty"`
	ClientTools []registry.Descriptor `json:"clientTools,omitempty"`
}

// Outcome is how a turn ended.
type Outcome string

// The outcomes of a turn.
const (
	Succeeded   Outcome = "success"
	Failed      Outcome = "error"
	Cancelled   Outcome = "cancelled"   // by the user
	Interrupted Outcome = "interrupted" // by a shutdown, a crash or a failing store
)

// TurnEnded is a turn's one end. The session takes a new message from here on.
type TurnEnded struct {
	Outcome Outcome         `json:"outcome"`
	Error   *arenaerr.Error `json:"error,omitempty"` // nil only on success
	Usage   model.Usage     `json:"usage,omitzero"`  // of all its steps and compactions
}

// StepStarted precedes a request to the model. Steps count from 1 in each turn.
type StepStarted struct {
	Step int `json:"step"`
}

// Lane is a strand of a model's reply.
type Lane string

// The lanes of a reply.
const (
	Text      Lane = "text"
	Reasoning Lane = "reasoning"
	Arguments Lane = "arguments" // of one call
)

// PartStarted opens a run of text or reasoning.
type PartStarted struct {
	Lane Lane `json:"lane"`
}

// PartEnded closes it.
type PartEnded struct {
	Lane Lane `json:"lane"`
}

// Delta is a piece of a reply. Pieces that arrive together are one Delta.
type Delta struct {
	Lane   Lane   `json:"lane"`
	Text   string `json:"text"`
	CallID string `json:"callId,omitempty"`
	Name   string `json:"name,omitempty"`
	First  bool   `json:"first,omitempty"` // of its call
}

// Retried says that the request to the model is made again. What the new
// attempt repeats is not logged twice.
type Retried struct {
	Attempt    int    `json:"attempt"` // from 1
	Reason     string `json:"reason"`
	MaxRetries int    `json:"maxRetries,omitempty"`
	WaitMS     int64  `json:"waitMs,omitempty"` // before the new attempt
}

// StepReset withdraws the step's deltas so far, because a retry said something else.
type StepReset struct {
	Step int `json:"step"`
}

// StepEnded adds the model's reply to the history. Its calls have ids that are
// unique in the session, and arguments that are a JSON object.
type StepEnded struct {
	Step    int           `json:"step"`
	Message model.Message `json:"message"`
	// Malformed holds, by call id, what the model sent in place of such an object.
	Malformed map[string]string `json:"malformed,omitempty"`
	// Partial says that the reply did not end: Message is what had been delivered.
	Partial bool        `json:"partial,omitempty"`
	Model   string      `json:"model,omitempty"` // the one that answered
	Usage   model.Usage `json:"usage,omitzero"`
}

func (MessageAdded) kind() string { return "message" }
func (TurnStarted) kind() string  { return "turn.start" }
func (TurnEnded) kind() string    { return "turn.end" }
func (StepStarted) kind() string  { return "step.start" }
func (PartStarted) kind() string  { return "part.start" }
func (PartEnded) kind() string    { return "part.end" }
func (Delta) kind() string        { return "delta" }
func (Retried) kind() string      { return "step.retry" }
func (StepReset) kind() string    { return "step.reset" }
func (StepEnded) kind() string    { return "step.end" }
