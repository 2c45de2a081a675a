package model

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

// wire is what differs between the protocols. The client does all the rest.
type wire interface {
	route() string
	authorize(header http.Header, key string, made concessions)
	// encodeTool appends one element of a request's tools. The schema is clean.
	encodeTool(out []byte, name, description, schema string) []byte
	encode(o *outgoing) []byte
	decoder(reply *assembler) decoder
	// concession is what might make the endpoint take a request that it refused.
	concession(refused *failure) concessions
}

// client is a model at an endpoint.
type client struct {
	options  Options
	wire     wire
	base     *url.URL
	family   family
	origin   string // see Message.Origin
	http     *http.Client
	toolsets *toolsetCache
	retry    retryPolicy
	learned  atomic.Uint32 // the concessions that this endpoint has needed
}

// outgoing is a request on its way to a client's endpoint.
type outgoing struct {
	Request
	*client
	tools *toolset
	made  concessions
}

func newClient(options Options, wireFor func(base *url.URL) wire) (Model, error) {
	base, err := parseBase(options.BaseURL)
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("the model's BaseURL %w", err)
	}
	options.APIKey, options.Name = strings.TrimSpace(options.APIKey), cmp.Or(options.Name, options.Model)
	if err := options.check(); err != nil {
		return nil, err
	}
	options.ExtraBody = maps.Clone(options.ExtraBody)
	if options.Temperature != nil {
		options.Temperature = new(*options.Temperature)
	}
	if options.Transport == nil {
		options.Transport = sharedTransport()
	}
	w := wireFor(base)
	origin, known := base.Hostname()+w.route(), familyOf(options.Model, w)
	if vendor, _, ok := strings.Cut(options.Model, "/"); ok { // a proxy has several providers behind it
		origin += "#" + vendor
	}
	return &client{
		options: options, wire: w, base: base, family: known, origin: origin,
		http:     &http.Client{Transport: options.Transport, CheckRedirect: stayOnOrigin},
		toolsets: newToolsetCache(w, known),
		retry: retryPolicy{
			retries: cmp.Or(options.MaxRetries, 5),
			base:    cmp.Or(options.RetryBase, time.Second),
			longest: cmp.Or(options.RetryMax, 30*time.Second),
		},
	}, nil
}

func (c *client) Name() string { return c.options.Name }

func (c *client) Traits() Traits {
	return Traits{ContextWindow: cmp.Or(c.options.ContextWindow, c.family.window), Thinking: slices.Clone(c.family.levels)}
}

func (c *client) Stream(ctx context.Context, request Request, emit func(Delta) error) (Reply, error) {
	if request.MaxTokens < 0 || (request.Thinking != "" && !slices.Contains(allLevels, request.Thinking)) {
		return Reply{}, arenaerr.Configuration.Errorf("a request's MaxTokens cannot be negative, and its Thinking is one of %v", allLevels)
	}
	o := &outgoing{Request: request, client: c, tools: c.toolsets.get(request.Tools), made: concessions(c.learned.Load())}
	body := c.wire.encode(o)
	var retries [stages]int
	for attempts := 1; ; attempts++ {
		reply, err := o.attempt(ctx, body, emit)
		if err == nil {
			c.learned.Or(uint32(o.made &^ withoutThoughts)) // that one is about the conversation
			return c.signed(reply), nil
		}
		failed, ok := errors.AsType[*failure](err)
		if !ok {
			return Reply{}, err // emit's own
		}
		if ctx.Err() != nil {
			return Reply{}, stopped(ctx)
		}
		if o.concede(failed) {
			body = c.wire.encode(o)
			continue
		}
		report := failed.report(c.options.APIKey)
		if !failed.transient || retries[failed.stage] >= c.retry.retries {
			return Reply{}, report.With("attempts", attempts)
		}
		wait := c.retry.wait(retries[failed.stage], failed.retryAfter)
		if err := emit(Delta{Kind: Restart, Text: report.Message, Wait: wait, MaxRetries: c.retry.retries}); err != nil {
			return Reply{}, err
		}
		if err := sleep(ctx, wait); err != nil {
			return Reply{}, err
		}
		retries[failed.stage]++
	}
}

// signed adds to a reply what does not depend on the wire.
func (c *client) signed(reply Reply) Reply {
	m := &reply.Message
	if m.Reasoning != "" || m.ReasoningDetails != nil || slices.ContainsFunc(m.ToolCalls, func(call ToolCall) bool { return call.Extra != nil }) {
		m.Origin = c.origin
	}
	reply.Model, reply.Usage = c.Name(), readUsage(m.Usage)
	return reply
}

// wrote reports whether a message's reasoning may go back to this provider. A
// message from an imported history names no origin, and gets the benefit of the doubt.
func (c *client) wrote(m *Message) bool { return m.Origin == "" || m.Origin == c.origin }

// maxTokens is zero when nobody has set it.
func (o *outgoing) maxTokens() int {
	asked := cmp.Or(o.MaxTokens, o.options.MaxTokens)
	return min(asked, cmp.Or(o.family.output, asked))
}

func (o *outgoing) temperature() float64 {
	if o.family.has(claude) {
		return min(*o.options.Temperature, 1)
	}
	return *o.options.Temperature
}
