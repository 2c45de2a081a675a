package arenatest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/model"
)

type messagesRequest struct {
	Model       string
	MaxTokens   int `json:"max_tokens"`
	Temperature *float64
	Thinking    struct {
		Type   string
		Budget int `json:"budget_tokens"`
	}
	System messageBlocks
	Tools  []struct {
		Name, Description string
		Schema            json.RawMessage `json:"input_schema"`
		Cache             any             `json:"cache_control"`
	}
	Messages []struct {
		Role    model.Role
		Content messageBlocks
	}
}

type messageBlock struct {
	Type, Text, Thinking, Signature, Data, ID, Name string

	Input   json.RawMessage
	Answers string `json:"tool_use_id"`
	Content messageBlocks
	Source  struct {
		Type, Data, URL string
		MediaType       string `json:"media_type"`
	}
	Cache any `json:"cache_control"`
}

func (b messageBlock) isThought() bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }

type messageBlocks []messageBlock

// UnmarshalJSON takes a string as one block of text.
func (c *messageBlocks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = messageBlocks{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]messageBlock)(c))
}

// parseMessagesRequest is parseModelRequest for Anthropic's wire.
func parseMessagesRequest(header http.Header, body []byte) (ModelRequest, error) {
	request := ModelRequest{Header: header, Body: body, Anthropic: true}
	var r messagesRequest
	if err := json.Unmarshal(body, &r); err != nil {
		return request, fmt.Errorf("the body is no Messages request: %w", err)
	}
	request.Model = r.Model
	for _, tool := range r.Tools {
		request.Tools = append(request.Tools, registry.Descriptor{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema})
	}
	request.Messages = r.System.messages(model.System)
	for _, m := range r.Messages {
		request.Messages = append(request.Messages, m.Content.messages(m.Role)...)
	}
	if header.Get("Anthropic-Version") == "" {
		return request, errors.New("the header anthropic-version is missing")
	}
	return request, errors.Join(r.checkSettings(), r.checkMessages(), checkOfferedTools(request.Tools), checkConversation(request.Messages))
}

// messages gives each tool result a message, and all else one after them.
func (c messageBlocks) messages(role model.Role) (messages []model.Message) {
	m := model.Message{Role: role}
	for _, b := range c {
		switch b.Type {
		case "text":
			m.Parts = append(m.Parts, model.Part{Text: b.Text})
		case "image":
			image := b.Source.URL
			if b.Source.Type == "base64" {
				image = "data:" + b.Source.MediaType + ";base64," + b.Source.Data
			}
			m.Parts = append(m.Parts, model.Part{Image: image})
		case "thinking":
			m.Reasoning += b.Thinking
		case "tool_use":
			m.ToolCalls = append(m.ToolCalls, model.ToolCall{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
		case "tool_result":
			result := model.Message{Role: model.Tool, ToolCallID: b.Answers}
			for _, inner := range b.Content {
				result.Content += inner.Text
			}
			messages = append(messages, result)
		}
	}
	if len(m.Parts) == 0 && len(m.ToolCalls) == 0 && role != model.Assistant {
		return messages
	}
	if role != model.User || (len(m.Parts) == 1 && m.Parts[0].Image == "") {
		for _, part := range m.Parts {
			m.Content += part.Text
		}
		m.Parts = nil
	}
	return append(messages, m)
}

func (r messagesRequest) checkSettings() error {
	marks := r.System.cacheMarks()
	for _, m := range r.Messages {
		marks += m.Content.cacheMarks()
	}
	for _, tool := range r.Tools {
		var schema struct{ Type string }
		if json.Unmarshal(tool.Schema, &schema) != nil || schema.Type != "object" {
			return fmt.Errorf("the input_schema of %q is not of the type object", tool.Name)
		}
		if tool.Cache != nil {
			marks++
		}
	}
	budgeted := r.Thinking.Type == "enabled"
	switch {
	case r.MaxTokens < 1:
		return errors.New("max_tokens is missing")
	case budgeted && (r.Thinking.Budget < 1024 || r.Thinking.Budget >= r.MaxTokens):
		return errors.New("budget_tokens is not from 1024 up and below max_tokens")
	case r.Temperature != nil && (*r.Temperature > 1 || (*r.Temperature != 1 && (budgeted || r.Thinking.Type == "adaptive"))):
		return errors.New("the temperature is above 1, or set while thinking is on")
	case marks > 4:
		return fmt.Errorf("there are %d cache breakpoints, and 4 is the most", marks)
	}
	return r.System.check()
}

func (c messageBlocks) cacheMarks() (marks int) {
	for _, b := range c {
		if b.Cache != nil {
			marks++
		}
	}
	return marks
}

func (r messagesRequest) checkMessages() error {
	var opener messageBlocks // of the round of calls that is under way
	for i, m := range r.Messages {
		if want := []model.Role{model.User, model.Assistant}[i%2]; m.Role != want {
			return fmt.Errorf("messages[%d]: the role is %q where %q is due", i, m.Role, want)
		}
		if len(m.Content) == 0 {
			return fmt.Errorf("messages[%d]: the content is empty", i)
		}
		if err := m.Content.check(); err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
		if m.Role == model.User && m.Content[0].Type != "tool_result" {
			opener = nil
		} else if m.Role == model.Assistant && opener == nil {
			opener = m.Content
		}
	}
	switch {
	case len(r.Messages)%2 == 0:
		return errors.New("the messages do not end with the user's")
	case r.Thinking.Type == "enabled" && opener != nil && !opener[0].isThought():
		return errors.New("thinking is on, but the assistant's turn does not start with its thinking")
	}
	return nil
}

func (c messageBlocks) check() error {
	for i, b := range c {
		switch {
		case !slices.Contains([]string{"text", "image", "tool_use", "tool_result"}, b.Type) && !b.isThought():
			return fmt.Errorf("the type %q is unknown", b.Type)
		case b.Type == "text" && strings.TrimSpace(b.Text) == "":
			return errors.New("a text is empty")
		case b.isThought() && b.Signature+b.Data != thoughtSignature(b.Thinking):
			return errors.New("the signature of some thinking is missing or does not match")
		case b.isThought() && (!c[0].isThought() || b.Cache != nil):
			return errors.New("some thinking does not come first, or is a cache breakpoint")
		case b.Type == "tool_use" && !portableToolName().MatchString(b.ID):
			return fmt.Errorf("the call id %q is invalid", b.ID)
		case b.Type == "tool_result" && i > 0 && c[i-1].Type != "tool_result":
			return errors.New("a tool result comes after other content")
		case b.Source.Type == "base64" && !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, b.Source.MediaType):
			return fmt.Errorf("the media type %q is invalid", b.Source.MediaType)
		}
		if err := b.Content.check(); err != nil {
			return err
		}
	}
	return nil
}
