package model

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	arenaerr "github.com/arena/arena/errors"
)

// Options describe a model at an endpoint. BaseURL and Model are required.
type Options struct {
	BaseURL string // such as http://localhost:11434/v1
	APIKey  string // empty sends none
	Model   string // as the endpoint knows it
	Name    string // what Name returns; empty is Model

	// MaxTokens is lowered to the model's limit where that is known. Zero leaves
	// it to the provider, or picks one that fits if the provider insists.
	MaxTokens     int
	Temperature   *float64 // nil leaves it to the provider
	ContextWindow int      // in tokens; zero is that of the model's family
	// Thinking is the level of a request that names none. Empty leaves it to the provider.
	Thinking Thinking
	// ThinkingBudget is what that level means to a model that takes a number of tokens.
	ThinkingBudget int
	// ExtraBody is laid over the top-level keys of each request. A nil value
	// removes its key.
	ExtraBody map[string]any

	// MaxRetries bounds the repeats of a request that fails and, counted apart,
	// those of a stream that breaks. Zero is 5; a negative number is none.
	MaxRetries int
	// The wait before retry n, from 0, is the provider's Retry-After or else a
	// random time below RetryBase × 2ⁿ, and RetryMax at most. Zero is 1 s and 30 s.
	RetryBase, RetryMax time.Duration
	// IdleTimeout bounds the wait for headers and each silence after them. Zero
	// is 5 minutes; a negative time is no bound.
	IdleTimeout time.Duration

	Transport http.RoundTripper // nil is a pool that all clients share
}

func (o Options) check() error {
	switch {
	case o.Model == "":
		return arenaerr.Configuration.Errorf("the model has no name: set Model to one that the endpoint knows")
	case !fitsHeader(o.APIKey):
		return arenaerr.Configuration.Errorf("the model's APIKey holds a line break or another character that no key has")
	case min(o.MaxTokens, o.ContextWindow, o.ThinkingBudget) < 0 || min(o.RetryBase, o.RetryMax) < 0:
		return arenaerr.Configuration.Errorf("the model's MaxTokens, ContextWindow, ThinkingBudget, RetryBase and RetryMax cannot be negative")
	case o.Thinking != "" && !slices.Contains(allLevels, o.Thinking):
		return arenaerr.Configuration.Errorf("the model's Thinking is %q: use one of %v", o.Thinking, allLevels)
	}
	if _, err := json.Marshal([]any{o.Temperature, o.ExtraBody}); err != nil {
		return arenaerr.Configuration.Errorf("the model's Temperature or ExtraBody cannot be sent as JSON: %w", err)
	}
	return nil
}

// parseBase takes a base URL with or without a wire's route. It never quotes the
// URL in its error, since one can hold a secret.
func parseBase(base string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(base))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("must be an http or https URL, such as http://localhost:11434/v1")
	}
	parsed.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), chatRoute), messagesRoute)
	return parsed, nil
}

func fitsHeader(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r >= unicode.MaxASCII })
}
