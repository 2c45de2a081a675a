package model

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	arenaerr "github.com/arena/arena/errors"
)

const maxFallbacks = 8

// usualModels are what FirstAvailable picks from, in order.
var usualModels = []string{"anthropic/claude-sonnet-5-5", "openai/gpt-5.4", "gemini/gemini-3.5-flash"}

// FromEnv returns the model with this name, such as "openai/gpt-5" or
// "mock/widgets", set up by the variables that getenv returns. An empty name
// is ARENA_MODEL. With ARENA_FALLBACK_MODELS it is a [Chain].
//
// A malformed variable is a Configuration error. A name or a key that is merely
// missing is none, so that a server can start: the model then fails each request
// with the code NoModel, as [Ready] reports ahead of time.
func FromEnv(name string, getenv func(string) string) (Model, error) {
	return fromEnv(name, getenv, nil)
}

// FirstAvailable is [FromEnv] for ARENA_MODEL if that is set. Otherwise it picks
// a general model of the first of Anthropic, OpenAI and Gemini whose own key is
// set. It guesses at no model for an endpoint that a variable names. With
// nothing to pick, [Ready] says what to set.
func FirstAvailable(getenv func(string) string) (Model, error) {
	return firstAvailable(getenv, nil)
}

func firstAvailable(getenv func(string) string, transport http.RoundTripper) (Model, error) {
	env := &variables{getenv: getenv}
	for _, name := range usualModels {
		provider, _ := splitName(name)
		route := routeFor(provider, env).withoutSharedKey(env)
		if env.text("ARENA_MODEL") == "" && route.variable == "" && env.key(route.keys) != "" {
			return withFallbacks(name, route, env, transport)
		}
	}
	return fromEnv("", getenv, transport)
}

func fromEnv(name string, getenv func(string) string, transport http.RoundTripper) (Model, error) {
	env := &variables{getenv: getenv}
	name = cmp.Or(strings.TrimSpace(name), env.text("ARENA_MODEL"))
	provider, _ := splitName(name)
	return withFallbacks(name, routeFor(provider, env), env, transport)
}

func withFallbacks(name string, main route, env *variables, transport http.RoundTripper) (Model, error) {
	options := tuning(env)
	options.Transport = transport
	if env.err != nil {
		return nil, env.err
	}
	if name == "" {
		return unready{err: errNoName()}, nil
	}
	first, err := connect(name, "ARENA_MODEL", main, options, env)
	if err != nil || Ready(first) != nil || Scripted(first) {
		return first, err
	}

	const variable = "ARENA_FALLBACK_MODELS"
	names := strings.FieldsFunc(env.text(variable), func(r rune) bool { return strings.ContainsRune(",;，", r) || unicode.IsSpace(r) })
	if len(names) > maxFallbacks {
		return nil, arenaerr.Configuration.Errorf("%s names more than %d models", variable, maxFallbacks).With("variable", variable)
	}
	var fallbacks []Model
	for i, other := range names {
		if other == name || slices.Contains(names[:i], other) {
			continue
		}
		provider, _ := splitName(other)
		route, options := routeFor(provider, env), options
		if route.base == main.base {
			route = main
		} else { // the shared key and the extra fields were written for the main endpoint
			route, options.ExtraBody = route.withoutSharedKey(env), nil
		}
		fallback, err := connect(other, variable, route, options, env)
		if err != nil {
			return nil, err
		}
		if err := Ready(fallback); err != nil { // better said now than during an outage
			return nil, arenaerr.Configuration.Errorf("%s: %v", variable, err).With("variable", variable)
		}
		fallbacks = append(fallbacks, fallback)
	}
	return Chain(first, fallbacks...), nil
}

// connect returns the model with a name that came from this variable.
func connect(name, variable string, route route, options Options, env *variables) (Model, error) {
	provider, id := splitName(name)
	switch {
	case provider == "" || id == "":
		return nil, arenaerr.Configuration.Errorf(
			"the model name %q is incomplete: write provider/model, in %s as in --model", name, variable).With("variable", variable)
	case provider == "mock":
		return newMock(name, id, options.ContextWindow), nil
	}
	options.Name, options.Model, options.BaseURL, options.APIKey = name, id, route.base, env.key(route.keys)
	base, err := parseBase(route.base)
	if err != nil {
		env.reject(route.variable, err.Error())
	}
	if env.err != nil {
		return nil, env.err
	}
	host := base.Hostname()
	switch {
	case options.APIKey == "" && (isOpenAI(host) || isDashScope(host) || host == anthropicHost || host == geminiHost):
		keys := cmp.Or(strings.Join(route.keys, " or "), "each provider's own variable in place of ARENA_API_KEY")
		return unready{name, arenaerr.NoModel.Errorf("the model %s needs a key for %s: set %s. For a local server, set ARENA_API_BASE to its URL",
			name, host, keys)}, nil
	case route.variable == "LITELLM_PROXY_URL":
		options.Model = name
		return newClient(options, func(*url.URL) wire { return liteLLMChat })
	case provider == "anthropic":
		return NewAnthropic(options)
	}
	return NewOpenAI(options)
}

// tuning reads the variables that mean the same for every provider. In a
// variable 0 means none, which the options spell in other ways.
func tuning(env *variables) Options {
	options := Options{
		ContextWindow:  env.whole("ARENA_CONTEXT_WINDOW", 1, 0),
		ThinkingBudget: env.whole("ARENA_THINKING_BUDGET", 1, 0),
		MaxTokens:      env.whole("ARENA_MAX_TOKENS", 1, 0),
		Temperature:    env.number("ARENA_TEMPERATURE"),
		ExtraBody:      env.object("ARENA_EXTRA_BODY"),
		MaxRetries:     env.whole("ARENA_MODEL_MAX_RETRIES", 0, -1),
		RetryBase:      env.milliseconds("ARENA_MODEL_RETRY_BASE_MS", time.Nanosecond),
		RetryMax:       env.milliseconds("ARENA_MODEL_RETRY_MAX_MS", time.Nanosecond),
		IdleTimeout:    env.milliseconds("ARENA_MODEL_STREAM_IDLE_TIMEOUT_MS", -1),
	}
	if on, set := env.boolean("ARENA_ENABLE_THINKING"); set && !on {
		options.Thinking = ThinkingOff
	} else if on || options.ThinkingBudget > 0 {
		options.Thinking = ThinkingMedium
	}
	return options
}
