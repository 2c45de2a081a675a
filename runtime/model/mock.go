package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// scriptedLabel comes first in whatever a scripted model says or thinks.
const scriptedLabel = "[Scripted demo, not a real model] "

// Scripted reports whether m is one of the mock/* models, which play a fixed
// script whatever they are asked. Say so wherever such a model is shown.
func Scripted(m Model) bool {
	_, ok := m.(*mock)
	return ok
}

const mockWindow = 1_000_000

// mock plays the scene that its script picks for a conversation.
type mock struct {
	name   string
	script func(conversation) scene
	window int // zero is mockWindow
}

// scene is one scripted reply.
type scene struct {
	silence         time.Duration // before anything is sent
	reasoning, text string
	tool            string
	arguments       any
	usage           [2]int // prompt and completion tokens
	endless         bool   // it ends only with its context
}

func (m *mock) Name() string { return m.name }

func (m *mock) Traits() Traits { return Traits{ContextWindow: cmp.Or(m.window, mockWindow)} }

func (m *mock) Models(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(mockScripts())), nil
}

func (m *mock) Stream(ctx context.Context, request Request, emit func(Delta) error) (Reply, error) {
	past := conversation(request.Messages)
	s := m.script(past)
	if s.silence > 0 {
		if err := sleep(ctx, s.silence); err != nil {
			return Reply{}, err
		}
	}
	message := Message{Role: Assistant}
	var deltas []Delta
	if s.reasoning != "" {
		message.Reasoning, message.Origin = scriptedLabel+s.reasoning, "mock"
		deltas = append(deltas, Delta{Kind: ReasoningDelta, Text: message.Reasoning})
	}
	if s.text != "" {
		message.Content = scriptedLabel + s.text
		deltas = append(deltas, Delta{Kind: TextDelta, Text: message.Content})
	}
	if s.tool != "" {
		arguments, _ := json.Marshal(s.arguments) // the scripts hold only plain data
		call := ToolCall{ID: past.unusedCallID(), Name: s.tool, Arguments: string(arguments)}
		message.ToolCalls = []ToolCall{call}
		half := strings.IndexByte(call.Arguments, ':') + 1
		for _, piece := range []string{call.Arguments[:half], call.Arguments[half:]} {
			deltas = append(deltas, Delta{Kind: CallDelta, Text: piece, CallID: call.ID, Name: call.Name})
		}
	}
	prompt, completion := s.usage[0], s.usage[1]
	if prompt > 0 {
		message.Usage = fmt.Appendf(nil, `{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, prompt, completion, prompt+completion)
	} else {
		prompt, completion = past.tokens(), conversation{message}.tokens()
	}
	for _, delta := range deltas {
		if ctx.Err() != nil {
			break
		}
		if err := emit(delta); err != nil {
			return Reply{}, err
		}
	}
	if s.endless {
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return Reply{}, stopped(ctx)
	}
	return Reply{Message: message, Usage: Usage{Input: prompt, Output: completion}, Model: m.name}, nil
}

// conversation is what a script knows.
type conversation []Message

// tokens counts one for every four bytes of text.
func (c conversation) tokens() int {
	size := 0
	for _, m := range c {
		size += len(m.Content) + len(m.Reasoning)
		for _, part := range m.Parts {
			size += len(part.Text)
		}
		for _, call := range m.ToolCalls {
			size += len(call.Name) + len(call.Arguments)
		}
	}
	return (size + 3) / 4
}

func (c conversation) results() (results []Message) {
	for _, m := range c {
		if m.Role == Tool {
			results = append(results, m)
		}
	}
	return results
}

// turn returns the messages from the newest one of the user on.
func (c conversation) turn() conversation {
	for i, m := range slices.Backward(c) {
		if m.Role == User {
			return c[i:]
		}
	}
	return c
}

func (c conversation) unusedCallID() string {
	used := map[string]bool{}
	for _, m := range c {
		for _, call := range m.ToolCalls {
			used[call.ID] = true
		}
	}
	for n := len(used) + 1; ; n++ {
		if id := fmt.Sprintf("call_scripted_%d", n); !used[id] {
			return id
		}
	}
}
