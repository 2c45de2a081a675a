// Package otlp sends turns, steps and tool calls to an OpenTelemetry collector as
// spans, over OTLP/HTTP in JSON.
//
// A span is sent when it ends, and its ids follow from those of its session, turn
// and call. So a turn is one trace even if several processes work on it.
package otlp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/observe"
)

const (
	exportTimeout = 10 * time.Second
	maxReplyBytes = 64 << 10
)

// Options configure an Exporter. URL is required.
type Options struct {
	URL     string      // whole, as in http://localhost:4318/v1/traces
	Header  http.Header // sent with each request
	Service string      // empty is "arena"
}

// Exporter is an [observe.Adapter]. It tries each request once.
type Exporter struct {
	url      string
	header   http.Header
	resource resource
	client   http.Client
}

// New returns an exporter. A bad URL has the code Configuration.
func New(options Options) (*Exporter, error) {
	address, err := url.Parse(options.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, arenaerr.Configuration.Errorf("the collector's URL must be like http://localhost:4318/v1/traces")
	}
	e := &Exporter{url: options.URL, header: http.Header{"Content-Type": {"application/json"}}}
	for name, values := range options.Header {
		for _, value := range values {
			e.header.Add(name, value)
		}
	}
	e.resource.Attributes.text("service.name", cmp.Or(options.Service, "arena"))
	e.resource.Attributes.text("service.instance.id", rand.Text())
	// A redirect would take the header's keys elsewhere.
	e.client = http.Client{Timeout: exportTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return e, nil
}

// Observe implements [observe.Adapter].
func (e *Exporter) Observe(ctx context.Context, records []observe.Record) error {
	var spans []span
	for _, record := range records {
		if s, ok := spanOf(record); ok {
			spans = append(spans, s)
		}
	}
	if spans == nil {
		return nil
	}
	type object = map[string]any
	body, _ := json.Marshal(object{"resourceSpans": []object{{ // strings and numbers
		"resource": e.resource, "scopeSpans": []object{{"scope": object{"name": "arena"}, "spans": spans}},
	}}})
	return e.post(ctx, body)
}

func (e *Exporter) post(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = e.header.Clone()
	reply, err := e.client.Do(request)
	if err != nil { // its outermost part quotes the URL, which may hold a key
		return arenaerr.Configuration.Errorf("cannot reach the collector at %s: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes) // so that the connection serves again
	if reply.StatusCode/100 != 2 {
		return arenaerr.Configuration.Errorf("the collector at %s answered %d: it must take OTLP/HTTP in JSON", request.URL.Host, reply.StatusCode)
	}
	return nil
}
