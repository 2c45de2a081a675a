package model

import (
	"slices"
	"strings"
)

func splitName(name string) (provider, id string) {
	provider, id, hasProvider := strings.Cut(name, "/")
	if !hasProvider {
		return "openai", name
	}
	return strings.ToLower(provider), id
}

// route is where a model's requests go.
type route struct {
	variable string // the one that set base, if any
	base     string
	keys     []string // the first of these variables that is set holds the key
}

func routeFor(provider string, env *variables) route {
	from := func(variable string, keys ...string) route { return route{variable, env.text(variable), keys} }
	switch {
	case env.text("LITELLM_PROXY_URL") != "":
		return from("LITELLM_PROXY_URL", "LITELLM_API_KEY", "ARENA_API_KEY")
	case env.text("ARENA_API_BASE") != "":
		return from("ARENA_API_BASE", "ARENA_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")
	case provider == "anthropic":
		return route{base: "https://" + anthropicHost + "/v1", keys: []string{"ARENA_API_KEY", "ANTHROPIC_API_KEY"}}
	case provider == "gemini" || provider == "google":
		return route{base: "https://" + geminiHost + "/v1beta/openai", keys: []string{"ARENA_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"}}
	case env.text("OPENAI_BASE_URL") != "":
		return from("OPENAI_BASE_URL", "ARENA_API_KEY", "OPENAI_API_KEY")
	}
	return route{base: "https://" + openAIHost + "/v1", keys: []string{"ARENA_API_KEY", "OPENAI_API_KEY"}}
}

// withoutSharedKey is the route for a model that the user did not pair with
// ARENA_API_KEY. That key names no provider, so it is for the main model's endpoint alone.
func (r route) withoutSharedKey(env *variables) route {
	const shared = "ARENA_API_KEY"
	if r.variable != "" && env.text(shared) != "" {
		// An endpoint from a variable is trusted with the first key that is set, and never with the next.
		r.keys = nil
	}
	r.keys = slices.DeleteFunc(r.keys, func(name string) bool { return name == shared })
	return r
}
