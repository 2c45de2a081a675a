package model

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"
)

// requestEncoder writes request bodies. Only the messages are encoded each time.
type requestEncoder struct {
	head     []byte // the object so far, without its closing brace
	toolsets *toolsetCache
	// ExtraBody can replace these two keys as it can any other.
	ownTools, ownMessages bool
}

func newRequestEncoder(options OpenAIOptions, host string) (*requestEncoder, error) {
	fields := map[string]any{"model": options.Model, "stream": true}
	if options.ExtraBody["stream"] != false {
		fields["stream_options"] = map[string]bool{"include_usage": true}
	}
	if options.Temperature != nil {
		fields["temperature"] = *options.Temperature
	}
	if options.MaxTokens > 0 {
		field := "max_tokens"
		if host == openAIHost || strings.HasSuffix(host, ".openai.azure.com") {
			field = "max_completion_tokens" // their reasoning models refuse the older name
		}
		fields[field] = options.MaxTokens
	}
	maps.Copy(fields, options.ExtraBody)
	_, ownTools := fields["tools"]
	_, ownMessages := fields["messages"]
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	head, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return &requestEncoder{head: head[:len(head)-1], toolsets: newToolsetCache(), ownTools: ownTools, ownMessages: ownMessages}, nil
}

func (e *requestEncoder) encode(request Request) ([]byte, *toolset, error) {
	tools := e.toolsets.get(request.Tools)
	var body bytes.Buffer
	body.Write(e.head)
	key := func(name string) {
		if body.Len() > 1 {
			body.WriteByte(',')
		}
		body.WriteString(`"` + name + `":`)
	}
	if len(request.Tools) > 0 && !e.ownTools {
		key("tools")
		body.Write(tools.encoded)
	}
	if !e.ownMessages {
		key("messages")
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(wireMessages(request.Messages, tools)); err != nil {
			return nil, nil, err
		}
		body.Truncate(body.Len() - 1) // the brace takes the place of the encoder's newline
	}
	body.WriteByte('}')
	return body.Bytes(), tools, nil
}

type wireMessage struct {
	Role       Role       `json:"role"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	Content    any        `json:"content"`
	Reasoning  string     `json:"reasoning_content,omitempty"`
	ToolCalls  []wireCall `json:"tool_calls,omitempty"`
}

type wirePart struct {
	Type  string    `json:"type"`
	Text  string    `json:"text,omitempty"`
	Image wireImage `json:"image_url,omitzero"`
}

type wireImage struct {
	URL string `json:"url"`
}

type wireCall struct {
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function wireFunction    `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type wireFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func wireMessages(messages []Message, tools *toolset) []wireMessage {
	out := make([]wireMessage, 0, len(messages))
	for i := range messages {
		m := &messages[i]
		wire := wireMessage{Role: m.Role, ToolCallID: m.ToolCallID, Content: &m.Content}
		if parts := wireParts(m.Parts); len(parts) > 0 {
			wire.Content = parts
		} else if m.Role == Assistant && strings.TrimSpace(m.Content) == "" {
			if len(m.ToolCalls) == 0 {
				continue // providers refuse it, and with it every later request
			}
			wire.Content = nil
		}
		if m.Role == Assistant {
			wire.Reasoning, wire.ToolCalls = m.Reasoning, wireCalls(m.ToolCalls, tools)
		}
		out = append(out, wire)
	}
	return out
}

func wireParts(parts []Part) []wirePart {
	var out []wirePart
	for _, part := range parts {
		if part.Text != "" {
			out = append(out, wirePart{Type: "text", Text: part.Text})
		}
		if part.Image != "" {
			out = append(out, wirePart{Type: "image_url", Image: wireImage{part.Image}})
		}
	}
	return out
}

func wireCalls(calls []ToolCall, tools *toolset) []wireCall {
	out := make([]wireCall, len(calls))
	for i, call := range calls {
		if !isJSONObject(call.Arguments) {
			call.Arguments = "{}"
		}
		out[i] = wireCall{call.ID, "function", wireFunction{tools.wireName(call.Name), call.Arguments}, call.Extra}
	}
	return out
}
