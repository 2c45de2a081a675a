package model

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// filler stands in where the API needs a user's message and the history has none.
const filler = "Continue."

// blocks are content blocks, each of which appends its own JSON object.
type blocks []func(out []byte) []byte

func (b blocks) appendTo(out []byte) []byte {
	for _, block := range b {
		out = block(out)
	}
	return out
}

// withText adds nothing for blank text, which the API refuses.
func (b blocks) withText(text string) blocks {
	if strings.TrimSpace(text) == "" {
		return b
	}
	return append(b, func(out []byte) []byte { return append(appendField(out, `{"type":"text","text":`, text), '}') })
}

func (b blocks) withContent(m *Message) blocks {
	if !slices.ContainsFunc(m.Parts, func(p Part) bool { return p != Part{} }) {
		return b.withText(m.Content)
	}
	for _, part := range m.Parts {
		if b = b.withText(part.Text); part.Image != "" {
			b = b.withImage(part.Image)
		}
	}
	return b
}

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// withImage puts a note in place of an image that the API would refuse, and with
// it every later request of the session.
func (b blocks) withImage(image string) blocks {
	const start = `{"type":"image","source":{"type":`
	uri, inline := strings.CutPrefix(image, "data:")
	if !inline {
		return append(b, func(out []byte) []byte { return append(appendField(out, start+`"url","url":`, image), "}}"...) })
	}
	header, data, _ := strings.Cut(uri, ",")
	mediaType, _, _ := strings.Cut(strings.Replace(strings.ToLower(header), "/jpg", "/jpeg", 1), ";")
	if !slices.Contains(imageTypes, mediaType) || !strings.HasSuffix(header, ";base64") || data == "" {
		return b.withText("[An image was left out: this model reads only PNG, JPEG, GIF and WebP.]")
	}
	return append(b, func(out []byte) []byte {
		out = appendField(out, start+`"base64","media_type":`, mediaType)
		return append(appendField(out, `"data":`, data), "}}"...)
	})
}

// signedThoughts returns a message's thinking blocks as they came, less any without a signature.
func signedThoughts(m *Message) (thoughts blocks) {
	if len(m.ReasoningDetails) == 0 || !validJSON(string(m.ReasoningDetails)) {
		return nil
	}
	for _, block := range gjson.ParseBytes(m.ReasoningDetails).Array() {
		kind := block.Get("type").Str
		if (kind == "thinking" && block.Get("signature").Str != "") || (kind == "redacted_thinking" && block.Get("data").Str != "") {
			thoughts = append(thoughts, func(out []byte) []byte { return appendItem(out, block.Raw) })
		}
	}
	return thoughts
}

// turn is a run of messages from one side. The API wants its thinking, or its
// tool results, before all else.
type turn struct {
	role       Role
	lead, rest blocks
}

// arrange turns a history into turns that alternate, from the user's to the user's.
func arrange(o *outgoing, replayThoughts bool) (system blocks, turns []turn) {
	add := func(next turn) {
		if len(next.lead)+len(next.rest) == 0 {
			return
		}
		if len(turns) == 0 && next.role == Assistant {
			turns = append(turns, turn{role: User, rest: blocks{}.withText(filler)})
		}
		if len(turns) == 0 || turns[len(turns)-1].role != next.role {
			turns = append(turns, turn{role: next.role})
		}
		last := &turns[len(turns)-1]
		last.lead, last.rest = append(last.lead, next.lead...), append(last.rest, next.rest...)
	}
	ids := callIDs{wire: map[string]string{}, used: map[string]bool{}}
	for i := range o.Messages {
		switch m := &o.Messages[i]; {
		case m.Role == System && len(turns) == 0:
			system = system.withText(m.Content)
		case m.Role == Assistant:
			next := turn{role: Assistant, rest: blocks{}.withContent(m)}
			for _, call := range m.ToolCalls {
				next.rest = append(next.rest, toolUse(ids.open(call.ID), o.tools.wireName(call.Name), call.Arguments))
			}
			if replayThoughts && len(next.rest) > 0 && o.wrote(m) {
				next.lead = signedThoughts(m)
			}
			add(next)
		case m.Role == Tool:
			add(turn{role: User, lead: blocks{toolResult(ids.wire[m.ToolCallID], m)}})
		default:
			add(turn{role: User, rest: blocks{}.withContent(m)})
		}
	}
	if len(turns) == 0 || turns[len(turns)-1].role == Assistant {
		add(turn{role: User, rest: blocks{}.withText(filler)})
	}
	return system, turns
}

// callIDs gives calls ids that are unique and of the characters that the API takes.
type callIDs struct {
	wire map[string]string // of the newest call with that id
	used map[string]bool
}

func (c callIDs) open(id string) string {
	wire := portableName(id)
	for c.used[wire] {
		wire = portableName(wire + ".")
	}
	c.wire[id], c.used[wire] = wire, true
	return wire
}

func toolUse(id, name, arguments string) func([]byte) []byte {
	if !isJSONObject(arguments) {
		arguments = "{}"
	}
	return func(out []byte) []byte {
		out = appendField(appendField(out, `{"type":"tool_use","id":`, id), `"name":`, name)
		return append(append(appendItem(out, `"input":`), strings.ToValidUTF8(arguments, "\uFFFD")...), '}')
	}
}

func toolResult(id string, m *Message) func([]byte) []byte {
	return func(out []byte) []byte {
		out = appendField(out, `{"type":"tool_result","tool_use_id":`, id)
		if content := (blocks{}).withContent(m); len(content) > 0 {
			out = append(content.appendTo(appendItem(out, `"content":[`)), ']')
		}
		return append(out, '}')
	}
}

// appendTurns marks the user's last two turns for the cache. The newer mark
// writes it, and the older reads what the request before wrote, however many
// blocks lie between.
func appendTurns(out []byte, turns []turn) []byte {
	for i, t := range turns {
		out = appendItem(appendField(out, `{"role":`, string(t.role)), `"content":[`)
		out = t.rest.appendTo(t.lead.appendTo(out))
		if t.role == User && i >= len(turns)-3 {
			out = markCached(out)
		}
		out = append(out, "]}"...)
	}
	return out
}

// markCached makes a cache breakpoint of the object with which out ends.
func markCached(out []byte) []byte {
	return append(out[:len(out)-1], `,"cache_control":{"type":"ephemeral"}}`...)
}
