package arenatest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
)

// ThinkRedacted sends a block of thinking that only the provider can read. Chat
// completions have none, so there it sends nothing.
func ThinkRedacted() Reply {
	return replyStep(func(x *modelExchange) {
		if x.blocks != nil {
			x.blocks.open(jsonObject{"type": "redacted_thinking", "data": thoughtSignature("")})
		}
	})
}

// thoughtSignature lets the server tell whether thinking has come back unchanged.
func thoughtSignature(thinking string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(thinking)))
}

// blockWriter plays a reply as the events of Anthropic's Messages API.
type blockWriter struct {
	x       *modelExchange
	started bool
	closed  int    // how many blocks are, and so the index of the open one
	kind    string // of the open block, if any
	thought string // its thinking so far
}

func (b *blockWriter) event(name string, fields jsonObject) {
	if !b.started {
		b.started = true
		b.event("message_start", jsonObject{"message": jsonObject{
			"id": "msg_scripted", "type": "message", "role": "assistant", "model": b.x.request.Model, "content": []any{},
			"usage": jsonObject{"input_tokens": 0, "output_tokens": 0}, // the script may yet set them
		}})
		b.event("ping", jsonObject{})
	}
	fields["type"] = name
	b.x.write("event: " + name + "\ndata: " + b.x.encode(fields) + "\n\n")
}

func (b *blockWriter) open(block jsonObject) {
	b.close()
	b.kind = fmt.Sprint(block["type"])
	b.event("content_block_start", jsonObject{"index": b.closed, "content_block": block})
}

func (b *blockWriter) delta(delta any) {
	b.event("content_block_delta", jsonObject{"index": b.closed, "delta": delta})
}

func (b *blockWriter) close() {
	if b.kind == "" {
		return
	}
	if b.kind == "thinking" {
		b.delta(jsonObject{"type": "signature_delta", "signature": thoughtSignature(b.thought)})
	}
	b.event("content_block_stop", jsonObject{"index": b.closed})
	b.closed, b.kind, b.thought = b.closed+1, "", ""
}

// text extends a block of the kind text or thinking.
func (b *blockWriter) text(kind, piece string) {
	if b.kind != kind {
		b.open(jsonObject{"type": kind, kind: ""})
	}
	b.thought += piece
	b.delta(jsonObject{"type": kind + "_delta", kind: piece})
}

func (b *blockWriter) call(id, name string, fragments []string) {
	b.open(jsonObject{"type": "tool_use", "id": id, "name": name, "input": jsonObject{}})
	for _, fragment := range fragments {
		b.delta(jsonObject{"type": "input_json_delta", "partial_json": fragment})
	}
}

// end takes a finish reason under either wire's name.
func (b *blockWriter) end(reason string) {
	b.close()
	names := map[string]string{"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
	b.event("message_delta", jsonObject{
		"delta": jsonObject{"stop_reason": cmp.Or(names[reason], reason)},
		"usage": jsonObject{"input_tokens": b.x.prompt, "output_tokens": b.x.completion},
	})
	b.event("message_stop", jsonObject{})
}
