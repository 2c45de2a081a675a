package model

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

const (
	openAIHost    = "api.openai.com"
	anthropicHost = "api.anthropic.com"
	geminiHost    = "generativelanguage.googleapis.com"

	// liteLLMBudget stands in when thinking is on without a budget, which LiteLLM needs.
	liteLLMBudget = 8192
)

// FromEnv returns the model with this name, such as "openai/gpt-5" or
// "mock/widgets", set up by the variables that getenv returns. An empty name
// is ARENA_MODEL.
//
// A malformed variable is a Configuration error. A name or a key that is merely
// missing is none, so that a server can start: the model then fails each request
// with the code NoModel, as [Ready] reports ahead of time.
func FromEnv(name string, getenv func(string) string) (Model, error) {
	return fromEnv(name, getenv, nil)
}

func fromEnv(name string, getenv func(string) string, transport http.RoundTripper) (Model, error) {
	env := &variables{getenv: getenv}
	name = cmp.Or(strings.TrimSpace(name), env.text("ARENA_MODEL"))
	options := tuning(env)
	thinking := readThinking(env)
	provider, id, hasProvider := strings.Cut(name, "/")
	if !hasProvider {
		provider, id = "openai", name
	}
	provider = strings.ToLower(provider)
	switch {
	case env.err != nil:
		return nil, env.err
	case name == "":
		return unready{err: errNoName()}, nil
	case provider == "" || id == "":
		return nil, arenaerr.Configuration.Errorf(
			"the model name %q is incomplete: write ARENA_MODEL or --model as provider/model", name).With("variable", "ARENA_MODEL")
	case provider == "mock":
		return newMock(name, id), nil
	}

	route := routeFor(provider, env)
	options.Name, options.Model, options.Transport = name, id, transport
	options.BaseURL, options.APIKey = route.base, env.key(route.keys)
	endpoint, err := completionsURL(route.base)
	if err != nil {
		env.reject(route.variable, err.Error())
	}
	if env.err != nil {
		return nil, env.err
	}
	host := endpoint.Hostname()
	if options.APIKey == "" && (isDashScope(host) || slices.Contains([]string{openAIHost, anthropicHost, geminiHost}, host)) {
		return unready{name, arenaerr.NoModel.Errorf("the model %s needs a key for %s: set %s. For a local server, set ARENA_API_BASE to its URL",
			name, host, strings.Join(route.keys, " or "))}, nil
	}

	extra := map[string]any{}
	if route.variable == "LITELLM_PROXY_URL" {
		options.Model = name
		thinking.forLiteLLM(extra)
	} else if isDashScope(host) {
		thinking.forDashScope(extra)
	}
	maps.Copy(extra, options.ExtraBody)
	options.ExtraBody = extra
	return NewOpenAI(options)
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
	}
	other := from("OPENAI_BASE_URL", "ARENA_API_KEY", "OPENAI_API_KEY")
	other.base = cmp.Or(other.base, "https://"+openAIHost+"/v1")
	return other
}

// isDashScope knows the regional hosts too, such as dashscope-intl.aliyuncs.com.
func isDashScope(host string) bool {
	return strings.Contains(host, "dashscope") && strings.HasSuffix(host, ".aliyuncs.com")
}

// tuning reads the variables that mean the same for every provider. In a
// variable 0 means none, which the options spell in other ways.
func tuning(env *variables) OpenAIOptions {
	return OpenAIOptions{
		MaxTokens:   env.whole("ARENA_MAX_TOKENS", 1, 0),
		Temperature: env.number("ARENA_TEMPERATURE"),
		ExtraBody:   env.object("ARENA_EXTRA_BODY"),
		MaxRetries:  env.whole("ARENA_MODEL_MAX_RETRIES", 0, -1),
		RetryBase:   env.milliseconds("ARENA_MODEL_RETRY_BASE_MS", time.Nanosecond),
		RetryMax:    env.milliseconds("ARENA_MODEL_RETRY_MAX_MS", time.Nanosecond),
		IdleTimeout: env.milliseconds("ARENA_MODEL_STREAM_IDLE_TIMEOUT_MS", -1),
	}
}

// thinking is what the user asked of a model's reasoning.
type thinking struct {
	set, on bool
	budget  int
}

func readThinking(env *variables) thinking {
	on, set := env.boolean("ARENA_ENABLE_THINKING")
	budget := env.whole("ARENA_THINKING_BUDGET", 1, 0)
	if !set && budget > 0 {
		on, set = true, true
	}
	return thinking{set: set, on: on, budget: budget}
}

func (t thinking) forDashScope(body map[string]any) {
	if t.set {
		body["enable_thinking"] = t.on
	}
	if t.on {
		body["preserve_thinking"] = true
	}
	if t.on && t.budget > 0 {
		body["thinking_budget"] = t.budget
	}
}

func (t thinking) forLiteLLM(body map[string]any) {
	if t.on {
		body["thinking"] = map[string]any{"type": "enabled", "budget_tokens": cmp.Or(t.budget, liteLLMBudget)}
		body["drop_params"] = true
	}
}

// Ready returns the NoModel error with which m would fail every request, or nil
// if m is set up. It makes no request.
func Ready(m Model) error {
	switch m := m.(type) {
	case nil:
		return errNoName()
	case unready:
		return m.err
	}
	return nil
}

func errNoName() error {
	return arenaerr.NoModel.Errorf("no model is set: set ARENA_MODEL to provider/model (openai, anthropic or gemini) and ARENA_API_KEY " +
		"to its key, or ARENA_API_BASE to a local server. ARENA_MODEL=mock/widgets plays a scripted demo without a key")
}

// unready is a model that lacks a setting.
type unready struct {
	name string
	err  error
}

func (u unready) Name() string { return u.name }

func (u unready) Stream(context.Context, Request, func(Delta) error) (Reply, error) {
	return Reply{}, u.err
}
