package model

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

const maxReply = 16 << 20 // text, reasoning and calls together

// assembler builds one attempt's reply from its chunks and emits the deltas.
type assembler struct {
	tools *toolset
	emit  func(Delta) error

	content, reasoning text
	calls              []*openCall
	usage              json.RawMessage
	size               int
	last               template

	started    bool // a choice has come
	finished   bool // the provider has said that the reply is over
	truncated  bool
	inMessages bool // the reply comes as messages rather than as deltas
	// On a wire that has a closing event, nothing else makes a reply whole.
	mustClose, closed bool
}

func newAssembler(tools *toolset, emit func(Delta) error) *assembler {
	return &assembler{tools: tools, emit: emit}
}

// whole reports whether the reply is, given that the response has ended, perhaps
// with [DONE], or was one JSON document.
func (a *assembler) whole(done, document bool) bool {
	if a.mustClose {
		return a.closed
	}
	return a.finished || (done && a.started) || (document && a.inMessages)
}

// chunk takes valid JSON: a chunk of a stream, or a whole completion.
func (a *assembler) chunk(data string) error {
	a.last = template{}
	root := gjson.Parse(data)
	if root.IsArray() && root.Get("0.error").Exists() {
		return providerFailure(data)
	}
	if !root.IsObject() {
		return broken("the stream holds a chunk that is no JSON object: %s", data)
	}
	var choice gjson.Result
	failed := false
	for key, value := range root.ForEach {
		switch key.Str {
		case "choices":
			for _, first := range value.ForEach {
				choice = first
				break
			}
		case "usage":
			if value.IsObject() {
				a.usage = json.RawMessage(value.Raw)
			}
		case "error":
			failed = failed || isError(value)
		case "object", "type":
			failed = failed || value.Str == "error"
		}
	}
	if failed {
		return providerFailure(data)
	}
	if !choice.IsObject() {
		return nil
	}
	err := a.choice(choice)
	a.last.cut(data)
	return err
}

func isError(value gjson.Result) bool {
	return value.Str != "" || (value.IsObject() && len(value.Map()) > 0)
}

func (a *assembler) choice(choice gjson.Result) error {
	var delta, message gjson.Result
	var reason string
	for key, value := range choice.ForEach {
		switch key.Str {
		case "delta":
			delta = value
		case "message":
			message = value
		case "finish_reason":
			reason = value.Str
		case "error":
			if isError(value) {
				return providerFailure(choice.Raw)
			}
		}
	}
	// A message after deltas only repeats them.
	whole := message.IsObject() && !delta.IsObject() && (a.size == 0 || a.inMessages)
	if whole {
		delta, a.inMessages = message, true
		a.last.pieces++ // a message is no template for deltas
	}
	a.started = true
	if err := a.delta(delta, whole); err != nil {
		return err
	}
	return a.finishReason(reason)
}

func (a *assembler) finishReason(reason string) error {
	switch strings.ToLower(reason) {
	case "":
		return nil
	case "length", "max_tokens", "model_length", "model_context_window_exceeded":
		a.truncated = true
	case "content_filter", "refusal":
		return &failure{message: "the provider's content filter stopped the reply"}
	case "error", "abort", "network_error", "insufficient_system_resource":
		return broken("the provider gave up on the reply (finish reason %s)", reason)
	}
	a.finished = true
	return nil
}

func (a *assembler) delta(delta gjson.Result, whole bool) error {
	var content, reasoning, calls gjson.Result
	for key, value := range delta.ForEach {
		switch key.Str {
		case "content", "refusal":
			if value.Str != "" || value.IsArray() {
				content = value
			}
		case "reasoning_content", "reasoning": // some servers send the same text as both
			if value.Str != "" {
				reasoning = value
			}
		case "tool_calls":
			calls = value
		}
	}
	if err := a.addText(ReasoningDelta, &a.reasoning, reasoning); err != nil {
		return err
	}
	if err := a.addText(TextDelta, &a.content, content); err != nil {
		return err
	}
	if !calls.IsArray() {
		return nil
	}
	for _, entry := range calls.Array() {
		f := parseFragment(entry)
		a.last = template{pieces: a.last.pieces + 1, piece: f.arguments, fragment: f}
		if err := a.addFragment(f, whole); err != nil {
			return err
		}
	}
	return nil
}

// addText takes a string, or an array of typed parts.
func (a *assembler) addText(kind DeltaKind, to *text, value gjson.Result) error {
	if value.Exists() {
		a.last = template{pieces: a.last.pieces + 1, piece: value, kind: kind, text: to}
	}
	if value.IsArray() {
		for _, part := range value.Array() {
			if err := a.addString(ReasoningDelta, &a.reasoning, part.Get("thinking.0.text")); err != nil {
				return err
			}
			if err := a.addString(kind, to, part.Get("text")); err != nil {
				return err
			}
		}
		return nil
	}
	return a.addString(kind, to, value)
}

func (a *assembler) addString(kind DeltaKind, to *text, value gjson.Result) error {
	if value.Str == "" {
		return nil
	}
	piece := to.add(value)
	if err := a.grow(len(piece)); err != nil || piece == "" {
		return err
	}
	return a.emit(Delta{Kind: kind, Text: piece})
}

func (a *assembler) grow(n int) error {
	if a.size += n; a.size > maxReply {
		return tooLarge("the reply is longer than %d MiB", maxReply>>20)
	}
	return nil
}

func (a *assembler) finish() (Reply, error) {
	rest := []Delta{{Kind: ReasoningDelta, Text: a.reasoning.flush()}, {Kind: TextDelta, Text: a.content.flush()}}
	message := Message{Role: Assistant, Content: a.content.String(), Reasoning: a.reasoning.String(), Usage: a.usage}
	for _, call := range a.calls {
		last := a.callDelta(call, call.arguments.flush())
		rest = append(rest, last)
		message.ToolCalls = append(message.ToolCalls, ToolCall{
			ID: last.CallID, Name: last.Name, Arguments: call.arguments.String(), Extra: call.extra,
		})
	}
	for _, delta := range rest {
		if delta.Text == "" {
			continue
		}
		if err := a.emit(delta); err != nil {
			return Reply{}, err
		}
	}
	return Reply{Message: message, Truncated: a.truncated}, nil
}
