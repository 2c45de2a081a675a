package model

import "slices"

// concessions are ways in which a request gives in to an endpoint.
type concessions uint32

const (
	bearerKey        concessions = 1 << iota // a gateway that does not read x-api-key
	withoutUsage                             // a server that does not know stream_options
	withoutThoughts                          // signed thinking that the provider no longer honours
	withoutReasoning                         // a server that sends reasoning, and refuses to get it back
	alwaysThinking                           // a model that refuses to have its thinking turned off
	openAIRules                              // a gateway that hands requests to OpenAI as they are
)

const refusedImage = "[An image was left out: the model's provider refused a request that held it.]"

// concede reports whether the request has changed and is worth sending again.
// Nothing has been emitted by then, so there is no Restart.
func (o *outgoing) concede(refused *failure) bool {
	if refused.stage != requesting || refused.transient {
		return false
	}
	before := o.made
	o.made |= o.wire.concession(refused)
	return o.made != before || refused.isAboutImages() && o.leaveOutImages()
}

// leaveOutImages keeps an image that the provider refuses from failing every later
// step. It spares those of the newest message that has any, until no others are left.
func (o *outgoing) leaveOutImages() (changed bool) {
	var pictured []int
	for i, m := range o.Messages {
		if slices.ContainsFunc(m.Parts, func(p Part) bool { return p.Image != "" }) {
			pictured = append(pictured, i)
		}
	}
	if len(pictured) > 1 {
		pictured = pictured[:len(pictured)-1]
	}
	o.Messages = slices.Clone(o.Messages)
	for _, i := range pictured {
		parts := slices.Clone(o.Messages[i].Parts)
		for j, part := range parts {
			if part.Image != "" {
				parts[j] = Part{Text: part.Text + refusedImage}
			}
		}
		o.Messages[i].Parts = parts
	}
	return pictured != nil
}
