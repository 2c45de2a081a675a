package model

import (
	"encoding/json"
	"maps"
)

// open starts a request's body with the fields that are cheap to encode, and
// leaves it without its closing brace.
func (o *outgoing) open(fields object) []byte {
	fields["model"], fields["stream"] = o.options.Model, true
	maps.Copy(fields, o.options.ExtraBody)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	head, _ := json.Marshal(fields) // the options have been checked
	out := make([]byte, 0, len(head)+len(o.tools.encoded)+likelySize(o.Messages))
	return append(out, head[:len(head)-1]...)
}

// leftToUs is false for a key that ExtraBody replaces or removes.
func (o *outgoing) leftToUs(key string) bool {
	_, taken := o.options.ExtraBody[key]
	return !taken
}

// likelySize leaves room for keys and escapes, so that the body is allocated once.
func likelySize(messages []Message) int {
	const keys = 128
	size := keys
	for _, m := range messages {
		size += keys + len(m.Content) + max(len(m.Reasoning), len(m.ReasoningDetails))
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
