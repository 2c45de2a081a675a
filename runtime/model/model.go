// Package model is how the agent talks to a language model: the messages of a
// conversation, the [Model] that answers them, clients for OpenAI's chat
// completions and Anthropic's Messages, and scripted models that need no key.
package model

import (
	"context"
	"encoding/json"
	"time"

	"github.com/arena/arena/registry"
)

// Model answers a conversation. It is safe for concurrent use.
type Model interface {
	// Name is the model's name as the user set it, such as "openai/gpt-5".
	Name() string
	// Stream requests one reply and hands each piece to emit as it arrives, on
	// the calling goroutine. It retries by itself, and emits a Restart before
	// each new attempt. An error from emit ends it with that error.
	//
	// The deltas since the last Restart add up to the reply's content,
	// reasoning and calls. With an error there is no reply.
	Stream(ctx context.Context, request Request, emit func(Delta) error) (Reply, error)
}

// Request is a conversation and the tools on offer. A Model must not change it.
type Request struct {
	Messages []Message
	Tools    []registry.Descriptor
	// Thinking is moved to the nearest level that the model takes. Empty is the
	// model's own setting.
	Thinking  Thinking
	MaxTokens int // of the reply; zero is the model's own setting
}

// Reply is a model's finished answer.
type Reply struct {
	// Message has the assistant's role. Its calls are as the model sent them: an
	// id may be absent or repeated, and arguments may be empty or no JSON.
	Message Message
	// Truncated is set when the provider stopped at its limit on output.
	Truncated bool
	Usage     Usage  // zero if the provider did not say
	Model     string // the Name of the model that answered, where that may be a stand-in
}

// DeltaKind says what a Delta adds to.
type DeltaKind string

// The kinds of Delta.
const (
	TextDelta      DeltaKind = "text"
	ReasoningDelta DeltaKind = "reasoning"
	CallDelta      DeltaKind = "call"
	// Restart says that the attempt failed, with Text as the reason, and that
	// the deltas which follow start the reply again.
	Restart DeltaKind = "restart"
)

// Delta is a piece of a reply.
type Delta struct {
	Kind DeltaKind
	Text string // text, reasoning or a piece of a call's arguments; empty only for a call

	// Call numbers a reply's calls from 0, in the order in which they opened.
	Call int
	// CallID and Name are what is known of that call so far, in each of its deltas.
	CallID, Name string

	// A Restart comes before its wait. It says how long that is, and how many
	// retries there may be in all.
	Wait       time.Duration
	MaxRetries int
}

// Role says who wrote a message.
type Role string

// The roles of a conversation.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one message of a conversation. Its JSON form is stored in the log.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content,omitempty"`
	Parts   []Part `json:"parts,omitempty"` // a user's message in pieces, in place of Content

	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoningDetails,omitempty"` // as the provider sent them
	Usage            json.RawMessage `json:"usage,omitempty"`            // as the provider sent it
	ToolCalls        []ToolCall      `json:"toolCalls,omitempty"`
	// Origin names the provider that the reasoning and the calls' Extra came
	// from. They go back to that one alone.
	Origin string `json:"origin,omitempty"`

	ToolCallID string `json:"toolCallId,omitempty"` // the call that a tool's message answers
}

// Part is either text or an image.
type Part struct {
	Text  string `json:"text,omitempty"`
	Image string `json:"image,omitempty"` // a data URI or an http(s) URL
}

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	// Extra is the provider's own data on the call, such as a thought signature,
	// which it wants back unchanged.
	Extra json.RawMessage `json:"extra,omitempty"`
}
