package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func (l *link) httpTransport() sdk.Transport {
	address, _ := url.Parse(l.server.URL) // check has parsed it
	base := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: 90 * time.Second, MaxIdleConnsPerHost: 16,
	}
	l.release = base.CloseIdleConnections
	client := &http.Client{Transport: &roundTripper{l, address, base}}
	if l.server.SSE {
		return &sdk.SSEClientTransport{Endpoint: l.server.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}
	}
	return &sdk.StreamableClientTransport{Endpoint: l.server.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}
}

// roundTripper adds the configured headers, bounds replies, and notices a server
// that has gone, which a protocol without sessions does not.
type roundTripper struct {
	link    *link
	address *url.URL
	base    http.RoundTripper
}

func (t *roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	if to := request.URL; to.Scheme != t.address.Scheme || !strings.EqualFold(to.Host, t.address.Host) {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, fmt.Errorf(`it redirects to %s://%s, which would get its headers: if that is right, change its "url"`, to.Scheme, to.Host)
	}
	ctx, listens := request.Context(), request.Header.Get("Mcp-Method") == "subscriptions/listen"
	if listens { // the SDK gives it no deadline
		ctx = t.link.lost
	}
	request = request.Clone(ctx)
	for name, value := range t.link.server.Headers {
		if request.Header.Get(name) == "" { // the protocol's own stay
			request.Header.Set(name, value)
		}
	}
	defer noteCancellation(ctx)()
	response, err := t.base.RoundTrip(request)
	switch {
	case err != nil:
		t.lose(ctx, err)
		return nil, err
	case response.StatusCode == http.StatusUnauthorized && request.Method == http.MethodPost:
		t.link.lose(errors.New(`it answered 401 Unauthorized: put a valid token in its "headers"`))
	case listens && response.StatusCode == http.StatusOK:
		response.Body = &changeStream{response.Body, time.Now(), func(err error) { t.lose(ctx, err) }}
	}
	if response.StatusCode >= http.StatusMultipleChoices || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return response, nil
}

// noteCancellation returns what to call once an HTTP request has been made. Only
// the notice of its cancellation outlives the context of an MCP request.
func noteCancellation(ctx context.Context) (sent func()) {
	r, ok := ctx.Value(requestKey{}).(*request)
	isNotice := ok && r.ctx.Err() != nil && ctx.Err() == nil
	return func() {
		if isNotice {
			r.markTold()
		}
	}
}

func (t *roundTripper) lose(request context.Context, err error) {
	if request.Err() == nil {
		t.link.lose(fmt.Errorf("the connection failed: %w", err))
	}
}

// changeStream is the stream on which a server announces changes. When it ends some
// may be missed, unless the server ended it at once, having none to announce.
type changeStream struct {
	io.ReadCloser
	opened time.Time
	ended  func(error)
}

func (s *changeStream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if err != nil && (!errors.Is(err, io.EOF) || time.Since(s.opened) > time.Second) {
		s.ended(err)
	}
	return n, err
}
