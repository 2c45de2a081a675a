package entry

import (
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/model"
)

// Purpose says how a message enters the conversation.
type Purpose string

// The purposes of a message. Each starts a turn in a session that has none open.
const (
	Prompt       Purpose = ""         // as a turn of its own
	Steering     Purpose = "steer"    // before the turn's next step
	FollowUp     Purpose = "followUp" // when the turn would end
	Notice       Purpose = "notice"   // from Arena, with all other notices, when the turn would end
	Continuation Purpose = "continue" // from Arena, to take up a turn that did not succeed
)

// Input is a message on its way to the model.
type Input struct {
	ID          string                 `json:"id"`
	Purpose     Purpose                `json:"purpose,omitempty"`
	Text        string                 `json:"text"`    // as it was sent
	Message     model.Message          `json:"message"` // what the model gets; stored images are references
	Attachments []workspace.Attachment `json:"attachments,omitempty"`
	ClientTools []registry.Descriptor  `json:"clientTools,omitempty"` // for a turn that it starts
}

// Queued accepts a message that has to wait. It leaves the queue by Delivered, by
// Dequeued, or by a TurnStarted whose turn has its id.
type Queued struct{ Input }

// Delivered adds a queued message to the history, within the open turn.
type Delivered struct{ Input }

// Dequeued drops queued messages.
type Dequeued struct {
	IDs []string `json:"ids"`
}

// QueueResumed frees the messages that were paused when a turn did not succeed.
type QueueResumed struct{}

func (Queued) kind() string       { return "queue.add" }
func (Delivered) kind() string    { return "queue.deliver" }
func (Dequeued) kind() string     { return "queue.remove" }
func (QueueResumed) kind() string { return "queue.resume" }
