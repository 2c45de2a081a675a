package model

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

const maxThoughts = 1024 // blocks in one reply

// blockDecoder reads the events of the Messages API, or a whole message.
type blockDecoder struct {
	*assembler
	thoughts []*thought
	counts   map[string]int64
}

// thought is a thinking block.
type thought struct {
	index     int64
	text      text
	signature strings.Builder
	redacted  string // the whole block, if it is that
}

func (d *blockDecoder) chunk(data string) error {
	event := gjson.Parse(data)
	switch event.Get("type").Str {
	case "content_block_delta":
		return d.extend(event.Get("index").Int(), event.Get("delta"))
	case "content_block_start":
		return d.open(event.Get("index").Int(), event.Get("content_block"))
	case "message_start":
		d.started = true
		d.count(event.Get("message.usage"))
	case "message_delta":
		d.count(event.Get("usage"))
		return d.finishReason(event.Get("delta.stop_reason").Str)
	case "message_stop":
		d.closed = d.started
	case "message":
		return d.message(event)
	case "error":
		return providerFailure(data)
	case "":
		if isError(event.Get("error")) {
			return providerFailure(data)
		}
		if event.Get("choices").Exists() {
			return &failure{message: "the endpoint answers with chat completions, so name the model openai/… rather than anthropic/…"}
		}
	}
	return nil // such as ping; the API may add others
}

func (d *blockDecoder) message(message gjson.Result) error {
	for i, block := range message.Get("content").Array() {
		if err := d.open(int64(i), block); err != nil {
			return err
		}
	}
	d.count(message.Get("usage"))
	d.closed = true
	return d.finishReason(message.Get("stop_reason").Str)
}

func (d *blockDecoder) open(index int64, block gjson.Result) error {
	switch kind := block.Get("type").Str; kind {
	case "tool_use":
		f := fragment{index: index, id: strings.ToValidUTF8(block.Get("id").Str, ""), name: strings.ToValidUTF8(block.Get("name").Str, "")}
		if input := block.Get("input"); len(input.Map()) > 0 { // in a stream it is {} until the deltas come
			f.arguments = gjson.Parse(quote(input.Raw))
		}
		return d.addFragment(f, true)
	case "thinking", "redacted_thinking":
		if len(d.thoughts) == maxThoughts {
			return tooLarge("the reply has more than %d thinking blocks", maxThoughts)
		}
		t := &thought{index: index}
		d.thoughts = append(d.thoughts, t)
		if kind == "redacted_thinking" {
			t.redacted = block.Raw
			return d.grow(len(block.Raw))
		}
	}
	return d.extend(index, block)
}

// extend takes a delta, or the start of a block: their fields have the same names.
func (d *blockDecoder) extend(index int64, delta gjson.Result) (err error) {
	for key, value := range delta.ForEach {
		switch key.Str {
		case "text":
			err = d.addString(TextDelta, &d.content, value)
		case "partial_json":
			if f := (fragment{index: index, arguments: value}); d.callFor(f) != nil {
				err = d.addFragment(f, false)
			}
		case "thinking", "signature":
			err = d.think(index, key.Str, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *blockDecoder) think(index int64, field string, value gjson.Result) error {
	if value.Str == "" {
		return nil
	}
	if len(d.thoughts) == 0 || d.thoughts[len(d.thoughts)-1].index != index {
		return broken("the stream holds thinking outside a thinking block")
	}
	t := d.thoughts[len(d.thoughts)-1]
	if field == "signature" {
		t.signature.WriteString(value.Str)
		return d.grow(len(value.Str))
	}
	t.text.add(value)
	return d.addString(ReasoningDelta, &d.reasoning, value)
}

// count keeps the highest of each figure, since later events repeat the totals or leave them out.
func (d *blockDecoder) count(usage gjson.Result) {
	for _, name := range []string{"input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"} {
		if value := usage.Get(name); value.Type == gjson.Number {
			d.counts[name] = max(d.counts[name], value.Int())
		}
	}
}

func (d *blockDecoder) finish() (Reply, error) {
	if c := d.counts; len(c) > 0 { // a history holds usage under OpenAI's names too
		c["prompt_tokens"] = c["input_tokens"] + c["cache_read_input_tokens"] + c["cache_creation_input_tokens"]
		c["completion_tokens"] = c["output_tokens"]
		c["total_tokens"] = c["prompt_tokens"] + c["completion_tokens"]
		d.usage, _ = json.Marshal(c) // plain numbers
	}
	reply, err := d.assembler.finish()
	if err != nil || len(d.thoughts) == 0 {
		return reply, err
	}
	details := []byte{'['}
	for _, t := range d.thoughts {
		if t.redacted != "" {
			details = appendItem(details, t.redacted)
			continue
		}
		details = appendField(details, `{"type":"thinking","thinking":`, t.text.String())
		details = append(appendField(details, `"signature":`, t.signature.String()), '}')
	}
	details = append(details, ']')
	reply.Message.ReasoningDetails = details
	return reply, nil
}
