package model

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	arenaerr "github.com/arena/arena/errors"
)

// OpenAIOptions describe an endpoint that speaks OpenAI's chat completions.
// BaseURL and Model are required.
type OpenAIOptions struct {
	BaseURL string // such as http://localhost:11434/v1
	APIKey  string // sent as a Bearer token; empty sends none
	Model   string // as the endpoint knows it
	Name    string // what Name returns; empty is Model

	MaxTokens   int      // zero leaves it to the provider
	Temperature *float64 // nil leaves it to the provider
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

type openAI struct {
	name     string
	endpoint *url.URL
	key      string
	http     *http.Client
	requests *requestEncoder
	retry    retryPolicy
	idle     time.Duration
}

// NewOpenAI returns a streaming client. It makes no request yet.
func NewOpenAI(options OpenAIOptions) (Model, error) {
	endpoint, err := completionsURL(options.BaseURL)
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("the model's BaseURL %w", err)
	}
	key := strings.TrimSpace(options.APIKey)
	switch {
	case options.Model == "":
		return nil, arenaerr.Configuration.Errorf("the model has no name: set Model to one that the endpoint knows")
	case !fitsHeader(key):
		return nil, arenaerr.Configuration.Errorf("the model's APIKey holds a line break or another character that no key has")
	case options.MaxTokens < 0 || options.RetryBase < 0 || options.RetryMax < 0:
		return nil, arenaerr.Configuration.Errorf("the model's MaxTokens, RetryBase and RetryMax cannot be negative")
	}
	requests, err := newRequestEncoder(options, endpoint.Hostname())
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("the model's Temperature or ExtraBody cannot be sent as JSON: %w", err)
	}
	if options.Transport == nil {
		options.Transport = sharedTransport()
	}
	return &openAI{
		name:     cmp.Or(options.Name, options.Model),
		endpoint: endpoint,
		key:      key,
		http:     &http.Client{Transport: options.Transport, CheckRedirect: stayOnOrigin},
		requests: requests,
		retry: retryPolicy{
			retries: cmp.Or(options.MaxRetries, 5),
			base:    cmp.Or(options.RetryBase, time.Second),
			longest: cmp.Or(options.RetryMax, 30*time.Second),
		},
		idle: cmp.Or(options.IdleTimeout, 5*time.Minute),
	}, nil
}

// completionsURL never quotes base in its error, since a URL can hold a secret.
func completionsURL(base string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(base))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("must be an http or https URL, such as http://localhost:11434/v1")
	}
	const route = "/chat/completions"
	parsed.Path = strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), route) + route
	return parsed, nil
}

func fitsHeader(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r >= unicode.MaxASCII })
}

func (c *openAI) Name() string { return c.name }

func (c *openAI) Stream(ctx context.Context, request Request, emit func(Delta) error) (Reply, error) {
	body, tools := c.requests.encode(request)
	var retries [stages]int
	for attempts := 1; ; attempts++ {
		reply, err := c.attempt(ctx, body, newAssembler(tools, emit))
		failed, ok := errors.AsType[*failure](err)
		if !ok {
			return reply, err // success, or emit's own error
		}
		if ctx.Err() != nil {
			return Reply{}, stopped(ctx)
		}
		report := failed.report(c.key)
		if !failed.transient || retries[failed.stage] >= c.retry.retries {
			return Reply{}, report.With("attempts", attempts)
		}
		if err := emit(Delta{Kind: Restart, Text: report.Message}); err != nil {
			return Reply{}, err
		}
		if err := sleep(ctx, c.retry.wait(retries[failed.stage], failed.retryAfter)); err != nil {
			return Reply{}, err
		}
		retries[failed.stage]++
	}
}
