package model

import (
	"encoding/json"
	"maps"
	"slices"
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

func (e *requestEncoder) encode(request Request) ([]byte, *toolset) {
	tools := e.toolsets.get(request.Tools)
	out := make([]byte, 0, len(e.head)+len(tools.encoded)+likelySize(request.Messages))
	out = append(out, e.head...)
	if len(request.Tools) > 0 && !e.ownTools {
		out = append(appendItem(out, `"tools":`), tools.encoded...)
	}
	if !e.ownMessages {
		out = appendItem(out, `"messages":[`)
		for i := range request.Messages {
			out = appendMessage(out, &request.Messages[i], tools)
		}
		out = append(out, ']')
	}
	return append(out, '}'), tools
}

// likelySize leaves room for keys and escapes, so that the body is allocated once.
func likelySize(messages []Message) int {
	const keys = 128
	size := keys
	for _, m := range messages {
		size += keys + len(m.Content) + len(m.Reasoning)
		for _, part := range m.Parts {
			size += keys + len(part.Text) + len(part.Image)
		}
		for _, call := range m.ToolCalls {
			size += keys + len(call.Arguments) + len(call.Extra)
		}
	}
	return size + size/8
}

// appendItem starts a member or an element, after a comma unless it is the first.
func appendItem(out []byte, start string) []byte {
	if last := out[len(out)-1]; last != '{' && last != '[' {
		out = append(out, ',')
	}
	return append(out, start...)
}

// appendField appends the start of an item and the string that follows it.
func appendField(out []byte, start, value string) []byte {
	return appendQuoted(appendItem(out, start), value)
}

func appendMessage(out []byte, m *Message, tools *toolset) []byte {
	hasParts := slices.ContainsFunc(m.Parts, func(p Part) bool { return p != Part{} })
	silent := m.Role == Assistant && !hasParts && strings.TrimSpace(m.Content) == ""
	if silent && len(m.ToolCalls) == 0 {
		return out // providers refuse it, and with it every later request
	}
	out = appendField(out, `{"role":`, string(m.Role))
	if m.Role == Tool {
		out = appendField(out, `"tool_call_id":`, m.ToolCallID)
	}
	switch {
	case hasParts:
		out = appendParts(out, m.Parts)
	case silent:
		out = appendItem(out, `"content":null`)
	default:
		out = appendField(out, `"content":`, m.Content)
	}
	if m.Reasoning != "" {
		out = appendField(out, `"reasoning_content":`, m.Reasoning)
	}
	if len(m.ToolCalls) > 0 {
		out = appendCalls(out, m.ToolCalls, tools)
	}
	return append(out, '}')
}

func appendParts(out []byte, parts []Part) []byte {
	out = appendItem(out, `"content":[`)
	for _, part := range parts {
		if part.Text != "" {
			out = append(appendField(out, `{"type":"text","text":`, part.Text), '}')
		}
		if part.Image != "" {
			out = append(appendField(out, `{"type":"image_url","image_url":{"url":`, part.Image), "}}"...)
		}
	}
	return append(out, ']')
}

func appendCalls(out []byte, calls []ToolCall, tools *toolset) []byte {
	out = appendItem(out, `"tool_calls":[`)
	for _, call := range calls {
		if !isJSONObject(call.Arguments) {
			call.Arguments = "{}"
		}
		out = appendField(out, `{"id":`, call.ID)
		out = appendField(out, `"type":"function","function":{"name":`, tools.wireName(call.Name))
		out = append(appendField(out, `"arguments":`, call.Arguments), '}')
		if validJSON(string(call.Extra)) {
			out = append(appendItem(out, `"extra_content":`), call.Extra...)
		}
		out = append(out, '}')
	}
	return append(out, ']')
}
