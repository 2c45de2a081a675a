package aisdk

import (
	"slices"
	"strings"

	"github.com/arena/arena/server/internal/thread"
)

type message struct {
	ID       string  `json:"id"`
	Role     string  `json:"role"`
	Metadata object  `json:"metadata,omitempty"`
	Parts    []*part `json:"parts"`
}

type part struct {
	Type      string       `json:"type"`
	ID        string       `json:"id,omitempty"`
	Text      *thread.Text `json:"text,omitempty"`
	State     string       `json:"state,omitempty"`
	Name      *string      `json:"toolName,omitempty"`
	CallID    string       `json:"toolCallId,omitempty"`
	Input     any          `json:"input,omitempty"`
	Output    any          `json:"output,omitempty"`
	ErrorText string       `json:"errorText,omitempty"`
	ByServer  *bool        `json:"providerExecuted,omitempty"`
	Data      any          `json:"data,omitempty"`
}

// transcript adds chunks up to messages, as the client does.
type transcript struct {
	messages []*message
	reply    *message // the latest of the assistant's
}

func (t *transcript) said(id, text string) {
	t.messages = append(t.messages, &message{ID: id, Role: "user", Parts: []*part{{Type: "text", Text: new(thread.Text(text))}}})
}

func (t *transcript) take(c chunk) {
	if c.Type == "start" {
		t.reply = &message{ID: c.MessageID, Role: "assistant", Metadata: c.Metadata, Parts: []*part{}}
		t.messages = append(t.messages, t.reply)
	}
	if t.reply == nil { // a widget from before the first turn
		return
	}
	lane, _, _ := strings.Cut(c.Type, "-")
	ofLane := func(p *part) bool { return p.Type == lane }
	ofCall := func(p *part) bool { return p.CallID == c.CallID }
	switch c.Type {
	case "start-step":
		t.add(&part{Type: "step-start"})
	case "text-start", "reasoning-start":
		t.add(&part{Type: lane, Text: new(thread.Text), State: "streaming"})
	case "text-delta", "reasoning-delta":
		t.last(ofLane).Text.Add(c.Delta)
	case "text-end", "reasoning-end":
		t.last(ofLane).State = "done"
	case "tool-input-available":
		p := t.add(&part{Type: "tool-" + *c.Name, State: "input-available", CallID: c.CallID, Input: c.Input, ByServer: c.ByServer})
		if c.Dynamic {
			p.Type, p.Name = "dynamic-tool", c.Name
		}
	case "tool-output-available", "tool-output-error":
		p := t.last(ofCall)
		p.State, p.Output, p.ErrorText = strings.TrimPrefix(c.Type, "tool-"), c.Output, c.ErrorText
	case "data-widget", "data-user-message":
		p := t.last(func(p *part) bool { return p.Type == c.Type && p.ID == c.ID })
		if p == nil {
			p = t.add(&part{Type: c.Type, ID: c.ID})
		}
		p.Data = c.Data
	case "reset-step":
		step := t.last(func(p *part) bool { return p.Type == "step-start" })
		t.reply.Parts = t.reply.Parts[:slices.Index(t.reply.Parts, step)+1]
	}
}

func (t *transcript) add(p *part) *part {
	t.reply.Parts = append(t.reply.Parts, p)
	return p
}

func (t *transcript) last(match func(*part) bool) *part {
	for _, p := range slices.Backward(t.reply.Parts) {
		if match(p) {
			return p
		}
	}
	return nil
}
