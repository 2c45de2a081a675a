// Package history is the form in which a conversation leaves and enters Arena:
// in the chat protocol, in the output of arena -p, and in history.json files.
package history

import (
	"encoding/json"

	"github.com/arena/arena/runtime/model"
)

// Message is a message ready for encoding/json. [From] makes one that has the
// keys of its role and no others.
type Message struct {
	Role       model.Role `json:"role"`
	ToolCallID *string    `json:"tool_call_id,omitempty"` // set for a tool
	Content    any        `json:"content"`                // a string, or for a user a []Part

	Reasoning        *string         `json:"reasoning_content,omitempty"` // set for the assistant
	Usage            json.RawMessage `json:"usage,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []ToolCall      `json:"tool_calls,omitempty"`
}

// Part is either text or an image.
type Part struct {
	Text  *string `json:"text,omitempty"`
	Image string  `json:"image,omitempty"` // a data URI or an http(s) URL
}

// ToolCall is the assistant's request to run a tool.
type ToolCall struct {
	ID       string          `json:"id"`
	Type     string          `json:"type"` // always "function"
	Function Function        `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

// Function names the tool of a call and holds its arguments as JSON text.
type Function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// From returns m in the interchange form. The two share memory.
func From(m model.Message) Message {
	out := Message{Role: m.Role, Content: m.Content}
	switch m.Role {
	case model.User:
		if len(m.Parts) > 0 {
			out.Content = fromParts(m.Parts)
		}
	case model.Assistant:
		out.Reasoning = new(m.Reasoning)
		out.Usage, out.ReasoningDetails = m.Usage, m.ReasoningDetails
		for _, call := range m.ToolCalls {
			out.ToolCalls = append(out.ToolCalls, ToolCall{call.ID, "function", Function{call.Name, call.Arguments}, call.Extra})
		}
	case model.Tool:
		out.ToolCallID = new(m.ToolCallID)
	}
	return out
}

func fromParts(parts []model.Part) []Part {
	out := make([]Part, len(parts))
	for i := range parts {
		if out[i].Image = parts[i].Image; out[i].Image == "" {
			out[i].Text = &parts[i].Text
		}
	}
	return out
}
