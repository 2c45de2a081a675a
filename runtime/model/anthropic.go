package model

import (
	"cmp"
	"net/http"
	"net/url"
)

const (
	messagesRoute = "/messages"
	anthropicHost = "api.anthropic.com"

	// The API insists on max_tokens. More than this would only take room from the window.
	usualMaxTokens   = 32_000
	unknownMaxTokens = 8192 // for a model of no known family
)

// NewAnthropic returns a client for Anthropic's Messages API. It makes no
// request yet. It is a [Describer] and a [Lister].
func NewAnthropic(options Options) (Model, error) {
	return newClient(options, func(base *url.URL) wire {
		base.Path = cmp.Or(base.Path, "/v1") // Anthropic's own SDKs take a base without it
		return messagesWire{gateway: base.Hostname() != anthropicHost}
	})
}

type messagesWire struct {
	gateway bool
}

func (messagesWire) route() string { return messagesRoute }

func (messagesWire) authorize(header http.Header, key string, made concessions) {
	header.Set("Anthropic-Version", "2023-06-01")
	switch {
	case key == "":
	case made&bearerKey != 0:
		header.Set("Authorization", "Bearer "+key)
	default:
		header.Set("X-Api-Key", key)
	}
}

func (messagesWire) decoder(reply *assembler) decoder {
	reply.mustClose = true
	return &blockDecoder{assembler: reply, counts: map[string]int64{}}
}

func (w messagesWire) concession(refused *failure) concessions {
	switch {
	case refused.status == http.StatusUnauthorized && w.gateway:
		return bearerKey
	// A signature can be bound to the messages before it, which compaction rewrites.
	case refused.isAboutThoughts():
		return withoutThoughts
	}
	return 0
}

func (messagesWire) encodeTool(out []byte, name, description, schema string) []byte {
	out = appendField(out, `{"name":`, name)
	if description != "" {
		out = appendField(out, `"description":`, description)
	}
	return append(append(appendItem(out, `"input_schema":`), schema...), '}')
}

func (w messagesWire) encode(o *outgoing) []byte {
	system, turns := arrange(o, o.made&withoutThoughts == 0)
	fields, thinks := w.settings(o, turns)
	if !thinks {
		system, turns = arrange(o, false)
	}
	out := o.open(fields)
	// The API allows four cache breakpoints. Two go here, and two in the messages.
	if o.leftToUs("tools") && len(o.Tools) > 0 {
		out = append(appendItem(out, `"tools":`), o.tools.encoded[:len(o.tools.encoded)-1]...)
		out = append(markCached(out), ']')
	}
	if o.leftToUs("system") && len(system) > 0 {
		out = append(markCached(system.appendTo(appendItem(out, `"system":[`))), ']')
	}
	if o.leftToUs("messages") {
		out = append(appendTurns(appendItem(out, `"messages":[`), turns), ']')
	}
	return append(out, '}')
}

// settings also reports whether the model may think in this request.
func (messagesWire) settings(o *outgoing, turns []turn) (fields object, thinks bool) {
	level := o.levelOrSetting()
	limit := o.maxTokens()
	if limit == 0 {
		limit = min(cmp.Or(o.family.output, unknownMaxTokens), usualMaxTokens)
		if level.on() && o.family.output > 0 {
			limit = min(limit+o.budget(level), o.family.output)
		}
	}
	fields = object{"max_tokens": limit}
	budget := o.claudeBudget(level, limit)
	switch {
	case o.family.has(adaptive) && level == ThinkingOff:
		fields["thinking"] = object{"type": "disabled"}
	case o.family.has(adaptive) && level.on():
		fields["thinking"] = object{"type": "adaptive", "display": "summarized"}
		fields["output_config"] = object{"effort": level}
		thinks = true
	case level.on() && budget > 0 && !midRoundWithoutThought(turns):
		fields["thinking"] = object{"type": "enabled", "budget_tokens": budget}
		thinks = true
	}
	if o.options.Temperature != nil && !thinks && !o.family.has(noTemperature) {
		fields["temperature"] = min(*o.options.Temperature, 1)
	}
	// Some models think unasked, and ExtraBody may ask in its own way.
	return fields, thinks || level == ""
}

// midRoundWithoutThought reports whether the turns end in a round of calls that
// did not start with signed thinking. The API then refuses a thinking budget.
func midRoundWithoutThought(turns []turn) (without bool) {
	for i := len(turns) - 1; i > 0 && len(turns[i].lead) > 0; i -= 2 {
		without = len(turns[i-1].lead) == 0
	}
	return without
}
