package arenatest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Reply is what a [ModelServer] does with one request. Small replies join into
// larger ones:
//
//	Think("Two sums.").Then(Call("add", `{"a":1}`), Call("add", `{"a":2}`))
//	Say("Hel").Then(WaitFor(gate), Say("lo"))
//
// A reply ends as a provider's would, with a finish reason, usage and [DONE],
// unless it holds [RawSSE], [Status], [Cut] or [Hang]. The zero Reply is a model
// that says nothing.
type Reply struct {
	steps []func(*modelExchange)
}

func replyStep(step func(*modelExchange)) Reply {
	return Reply{steps: []func(*modelExchange){step}}
}

// Then returns a reply that plays r and then the others.
func (r Reply) Then(others ...Reply) Reply {
	for _, other := range others {
		r.steps = slices.Concat(r.steps, other.steps)
	}
	return r
}

// Say streams text, one chunk for each delta.
func Say(deltas ...string) Reply { return streamField("content", "text", deltas) }

// Think streams reasoning, one chunk for each delta.
func Think(deltas ...string) Reply { return streamField("reasoning_content", "thinking", deltas) }

func streamField(field, block string, deltas []string) Reply {
	return replyStep(func(x *modelExchange) {
		for _, delta := range deltas {
			if x.blocks != nil {
				x.blocks.text(block, delta)
			} else {
				x.delta(jsonObject{field: delta})
			}
		}
	})
}

// Call calls a tool, with the ids call_1, call_2 and so on through the life of
// the server. Arguments that are a string are sent as they are, nil as {}, and
// any other value as JSON.
func Call(name string, arguments any) Reply {
	return replyStep(func(x *modelExchange) {
		text, isText := arguments.(string)
		if arguments == nil {
			text = "{}"
		} else if !isText {
			text = x.encode(arguments)
		}
		x.call(fmt.Sprintf("call_%d", x.server.calls.Add(1)), name, []string{text})
	})
}

// CallWithID calls a tool under this id, or under none if it is empty, and
// streams the arguments in these fragments.
func CallWithID(id, name string, fragments ...string) Reply {
	return replyStep(func(x *modelExchange) { x.call(id, name, fragments) })
}

// RawDelta sends one chunk for each JSON text, with that text as its delta.
func RawDelta(deltas ...string) Reply {
	return replyStep(func(x *modelExchange) {
		for _, delta := range deltas {
			x.delta(json.RawMessage(delta))
		}
	})
}

// RawChunk sends each text, valid or not, as the data of one event.
func RawChunk(chunks ...string) Reply {
	return replyStep(func(x *modelExchange) {
		for _, chunk := range chunks {
			x.event(chunk)
		}
	})
}

// RawSSE writes and flushes each piece unchanged. Nothing is added at the end
// of a reply that holds it.
func RawSSE(pieces ...string) Reply {
	return replyStep(func(x *modelExchange) {
		x.ended = true
		for _, piece := range pieces {
			x.write(piece)
		}
	})
}

// Finish sets the finish reason, which is otherwise tool_calls after a call and
// stop without one.
func Finish(reason string) Reply {
	return replyStep(func(x *modelExchange) { x.reason = reason })
}

// Usage sets the token counts, which are otherwise 10 and 5.
func Usage(prompt, completion int) Reply {
	return replyStep(func(x *modelExchange) { x.prompt, x.completion = prompt, completion })
}

// Header sets a response header. It goes before whatever writes.
func Header(name, value string) Reply {
	return replyStep(func(x *modelExchange) { x.w.Header().Set(name, value) })
}

// Status answers with an HTTP status and a provider's error that has this message.
func Status(code int, message string) Reply {
	return replyStep(func(x *modelExchange) {
		x.ended = true
		x.w.Header().Set("Content-Type", "application/json")
		x.w.WriteHeader(code)
		x.write(x.encode(jsonObject{"error": jsonObject{"message": message}}))
	})
}

// Cut drops the connection.
func Cut() Reply {
	return replyStep(func(*modelExchange) { panic(http.ErrAbortHandler) })
}

// WaitFor holds the reply until gate is closed or yields a value. The reply
// ends there if the client hangs up first.
func WaitFor(gate <-chan struct{}) Reply {
	return replyStep(func(x *modelExchange) {
		select {
		case <-gate:
		case <-x.gone:
			panic(http.ErrAbortHandler)
		}
	})
}

// Hang holds the reply until the client hangs up or the test ends.
func Hang() Reply { return WaitFor(nil) }

// Do calls f when the reply gets this far, on the server's goroutine.
func Do(f func()) Reply {
	return replyStep(func(*modelExchange) { f() })
}

// Respond plays the reply that choose returns for the request.
func Respond(choose func(ModelRequest) Reply) Reply {
	return replyStep(func(x *modelExchange) { x.play(choose(x.request)) })
}

type jsonObject = map[string]any

// modelExchange is a reply being played.
type modelExchange struct {
	server  *ModelServer
	request ModelRequest
	w       http.ResponseWriter
	gone    <-chan struct{}
	blocks  *blockWriter // nil for chat completions

	calls              int
	reason             string
	prompt, completion int
	ended              bool // the script wrote its own ending
}

func (x *modelExchange) play(reply Reply) {
	for _, step := range reply.steps {
		step(x)
	}
}

func (x *modelExchange) end() {
	if x.ended {
		return
	}
	usual := "stop"
	if x.calls > 0 {
		usual = "tool_calls"
	}
	if x.blocks != nil {
		x.blocks.end(cmp.Or(x.reason, usual))
		return
	}
	x.choice(jsonObject{}, cmp.Or(x.reason, usual))
	x.event(fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`,
		x.prompt, x.completion, x.prompt+x.completion))
	x.event("[DONE]")
}

func (x *modelExchange) call(id, name string, fragments []string) {
	if x.blocks != nil {
		x.blocks.call(id, name, fragments)
		x.calls++
		return
	}
	if len(fragments) == 0 {
		fragments = []string{""}
	}
	for i, fragment := range fragments {
		function := jsonObject{"arguments": fragment}
		call := jsonObject{"index": x.calls, "function": function}
		if i == 0 {
			call["type"], function["name"] = "function", name
			if id != "" {
				call["id"] = id
			}
		}
		x.delta(jsonObject{"tool_calls": []any{call}})
	}
	x.calls++
}

func (x *modelExchange) delta(delta any) {
	if x.blocks != nil {
		x.blocks.delta(delta)
	} else {
		x.choice(delta, nil)
	}
}

func (x *modelExchange) choice(delta, reason any) {
	x.event(x.encode(jsonObject{
		"id": "chatcmpl-scripted", "object": "chat.completion.chunk", "model": x.request.Model,
		"choices": []any{jsonObject{"index": 0, "delta": delta, "finish_reason": reason}},
	}))
}

func (x *modelExchange) event(data string) { x.write("data: " + data + "\n\n") }

// write ignores errors: a client may hang up whenever it likes.
func (x *modelExchange) write(text string) {
	_, _ = io.WriteString(x.w, text)
	_ = http.NewResponseController(x.w).Flush()
}

func (x *modelExchange) encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		x.server.t.Errorf("model server: the script holds a value that is not JSON: %v", err)
	}
	return strings.TrimSpace(text.String())
}
