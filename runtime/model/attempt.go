package model

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"
)

const (
	maxRedirects = 5
	// drainTime is how long a finished stream may take to end. Reading it to its
	// end saves the connection; a server that keeps it open loses it.
	drainTime = 250 * time.Millisecond
)

var sharedTransport = sync.OnceValue(func() http.RoundTripper {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: 15 * time.Second,
		MaxIdleConnsPerHost: 1024, // over HTTP/1.1 each parallel stream is a connection
		IdleConnTimeout:     90 * time.Second,
		ReadBufferSize:      readSize,
		WriteBufferSize:     64 << 10, // a usual request in one write
		DisableCompression:  true,     // a compressor holds deltas back
	}
})

// stayOnOrigin keeps the key and the conversation with the server they were meant for.
func stayOnOrigin(next *http.Request, via []*http.Request) error {
	first := via[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// attempt makes one request. Its error is a *failure, or else came from emit.
func (o *outgoing) attempt(ctx context.Context, body []byte, emit func(Delta) error) (result Reply, err error) {
	reply := newAssembler(o.tools, emit)
	err = o.exchange(ctx, http.MethodPost, o.base.JoinPath(o.wire.route()), body, func(response io.Reader) error {
		result, err = readReply(response, reply, o.wire.decoder(reply))
		return err
	})
	return result, err
}

// exchange sends a request and hands the body of a successful response to read.
func (o *outgoing) exchange(ctx context.Context, method string, target *url.URL, body []byte, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return o.unreachable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "text/event-stream, application/json")
	request.Header.Set("User-Agent", "arena")
	o.wire.authorize(request.Header, o.options.APIKey, o.made)

	watch := newWatchdog(ctx, cancel, cmp.Or(o.options.IdleTimeout, 5*time.Minute))
	defer watch.timer.Stop()
	response, err := o.http.Do(request)
	if err != nil {
		if silent := watch.failure(); silent != nil {
			return silent
		}
		return o.unreachable(err)
	}
	defer response.Body.Close()
	watch.body = response.Body
	if response.StatusCode >= http.StatusMultipleChoices {
		return refusal(response, watch)
	}
	if err := read(watch); err != nil {
		return err
	}
	watch.timer.Reset(drainTime)
	_, _ = io.Copy(io.Discard, response.Body) // the reply is whole either way
	return nil
}

func (c *client) unreachable(err error) *failure {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper quotes the URL, whose query may be secret
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return &failure{
		message: fmt.Sprintf("no answer from %s: %v", c.base.Host, err),
		stage:   requesting, transient: !untrusted, cause: err,
	}
}

// refusal is the failure of a response whose status is no success.
func refusal(response *http.Response, body io.Reader) *failure {
	text, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // the status stands without it
	said := providerFailure(string(text))
	message := said.message
	overflow := said.overflow && response.StatusCode != http.StatusTooManyRequests
	if target, err := response.Location(); err == nil && response.StatusCode < http.StatusBadRequest {
		message = fmt.Sprintf("the endpoint redirects to %s://%s%s; if you trust that address, make it the base URL",
			target.Scheme, target.Host, target.Path)
	}
	return &failure{
		message: message, status: response.StatusCode, stage: requesting, overflow: overflow,
		transient: transientStatus(response.StatusCode) && !overflow, retryAfter: response.Header.Get("Retry-After"),
	}
}

var errSilent = errors.New("idle timeout")

// watchdog ends an attempt whose server has gone silent. It runs until the
// headers come and then during each Read, so a slow consumer is not blamed on
// the server.
type watchdog struct {
	ctx   context.Context
	timer *time.Timer
	limit time.Duration
	body  io.Reader
}

func newWatchdog(ctx context.Context, cancel context.CancelCauseFunc, limit time.Duration) *watchdog {
	if limit < 0 {
		limit = 100 * 365 * 24 * time.Hour
	}
	return &watchdog{ctx: ctx, limit: limit, timer: time.AfterFunc(limit, func() { cancel(errSilent) })}
}

func (w *watchdog) Read(p []byte) (int, error) {
	w.timer.Reset(w.limit)
	n, err := w.body.Read(p)
	w.timer.Stop()
	if err != nil {
		if silent := w.failure(); silent != nil {
			return n, silent
		}
	}
	return n, err
}

// failure is nil unless the watchdog ended the attempt.
func (w *watchdog) failure() *failure {
	if !errors.Is(context.Cause(w.ctx), errSilent) {
		return nil
	}
	return broken("the model sent nothing for %v (idle timeout)", w.limit)
}
