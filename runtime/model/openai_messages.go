package model

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// unsignedCall is what Gemini takes in place of the signature of a call that another model made.
const unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func (w chatWire) appendMessage(out []byte, m *Message, o *outgoing) []byte {
	hasParts := slices.ContainsFunc(m.Parts, func(p Part) bool { return p != Part{} })
	silent := m.Role == Assistant && !hasParts && strings.TrimSpace(m.Content) == ""
	if silent && len(m.ToolCalls) == 0 {
		return out // providers refuse it, and with it every later request
	}
	out = appendField(out, `{"role":`, string(m.Role))
	if m.Role == Tool {
		out = appendField(out, `"tool_call_id":`, w.callID(m.ToolCallID, o))
	}
	switch {
	case hasParts:
		out = appendParts(out, m.Parts)
	case silent:
		out = appendItem(out, `"content":null`)
	default:
		out = appendField(out, `"content":`, m.Content)
	}
	// Signed thinking is of the other wire.
	if m.Reasoning != "" && o.wrote(m) && o.made&withoutReasoning == 0 && signedThoughts(m) == nil {
		out = w.appendReasoning(out, m.Reasoning)
	}
	if len(m.ToolCalls) > 0 {
		out = w.appendCalls(out, m, o)
	}
	return append(out, '}')
}

// callID shortens an id that another provider made, if it is too long for OpenAI.
func (w chatWire) callID(id string, o *outgoing) string {
	const longest = 40
	if len(id) <= longest || !w.reachesOpenAI(o) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("call_%x", sum[:12])
}

// appendReasoning uses the name that the server reads. Any other is dropped without a word.
func (w chatWire) appendReasoning(out []byte, reasoning string) []byte {
	switch w {
	case openAIChat, geminiChat:
		return out
	case ollamaChat:
		return appendField(out, `"reasoning":`, reasoning)
	case vLLMChat: // its older versions read only the second
		out = appendField(out, `"reasoning":`, reasoning)
	}
	return appendField(out, `"reasoning_content":`, reasoning)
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

func (w chatWire) appendCalls(out []byte, m *Message, o *outgoing) []byte {
	out = appendItem(out, `"tool_calls":[`)
	for i, call := range m.ToolCalls {
		if !isJSONObject(call.Arguments) {
			call.Arguments = "{}"
		}
		out = appendField(out, `{"id":`, w.callID(call.ID, o))
		out = appendField(out, `"type":"function","function":{"name":`, o.tools.wireName(call.Name))
		out = append(appendField(out, `"arguments":`, call.Arguments), '}')
		if o.wrote(m) && w != openAIChat && validJSON(string(call.Extra)) {
			out = append(appendItem(out, `"extra_content":`), call.Extra...)
		} else if i == 0 && w == geminiChat && o.family.has(signedCalls) {
			out = appendItem(out, `"extra_content":`+unsignedCall)
		}
		out = append(out, '}')
	}
	return append(out, ']')
}
