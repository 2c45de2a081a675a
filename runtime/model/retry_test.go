package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func TestFailures(t *testing.T) {
	partial := arenatest.Say("Par")
	for name, tc := range map[string]struct {
		reply   arenatest.Reply
		retried bool
		want    string // follows "Model request failed"
	}{
		"400":                {arenatest.Status(400, "too\nlong"), false, " (400 Bad Request): too long"},
		"401":                {arenatest.Status(401, "who?"), false, " (401 Unauthorized): who?"},
		"408":                {arenatest.Status(408, "slow"), true, " (408 Request Timeout): slow"},
		"409":                {arenatest.Status(409, "busy"), true, " (409 Conflict): busy"},
		"429":                {arenatest.Status(429, "wait"), true, " (429 Too Many Requests): wait"},
		"529":                {arenatest.Status(529, "full"), true, " (529): full"},
		"error, number":      {partial.Then(arenatest.RawChunk(`{"error":{"message":"quota","code":429}}`)), true, " (429 Too Many Requests): quota"},
		"error, digits":      {partial.Then(arenatest.RawChunk(`{"error":{"message":"down","code":"503"}}`)), true, " (503 Service Unavailable): down"},
		"error, word":        {partial.Then(arenatest.RawChunk(`{"error":{"message":"slow","code":"rate_limit_exceeded"}}`)), true, ": slow"},
		"error, lasting":     {partial.Then(arenatest.RawChunk(`{"error":{"message":"pay","code":"insufficient_quota"}}`)), false, ": pay"},
		"error, string":      {arenatest.RawChunk(`{"error":"no such model"}`), false, ": no such model"},
		"error, flat":        {arenatest.RawChunk(`{"object":"error","message":"bad","code":400}`), false, " (400 Bad Request): bad"},
		"error, event":       {arenatest.RawSSE("event: error\ndata: {\"type\":\"overloaded_error\",\"message\":\"full\"}\n\n"), true, ": full"},
		"error, field":       {arenatest.RawSSE("error: {\"code\":400,\"message\":\"bad\"}\n\n"), false, " (400 Bad Request): bad"},
		"error, in a choice": {arenatest.RawChunk(`{"choices":[{"error":{"code":502,"message":"gone"}}]}`), true, " (502 Bad Gateway): gone"},
		"error, plain JSON":  {partial.Then(arenatest.RawSSE(`[{"error":{"status":"UNAVAILABLE","message":"later"}}]`)), true, ": later"},
		"finish as an error": {partial.Then(arenatest.Finish("error")), true, ": the provider gave up"},
		"content filter":     {partial.Then(arenatest.Finish("content_filter")), false, ": the provider's content filter"},
		"cut before headers": {arenatest.Cut(), true, ": no answer from 127.0.0.1:"},
		"cut mid-answer":     {partial.Then(arenatest.RawSSE(`data: {"cho`), arenatest.Cut()), true, ": the stream broke"},
		"ends mid-answer":    {partial.Then(arenatest.RawSSE()), true, ": the stream ended"},
		"half a plain reply": {arenatest.RawSSE(`{"choices":[{"mess`), true, ": the stream ended"},
		"empty body":         {arenatest.RawSSE(), true, ": the response holds no reply"},
		"only DONE":          {arenatest.RawSSE("data: [DONE]\n\n"), true, ": the response holds no reply"},
		"malformed chunk":    {partial.Then(arenatest.RawChunk(`{"choices":[{"delta":{"content":"x"}}]`)), true, ": the stream holds a chunk that is not JSON"},
		"a web page":         {arenatest.RawSSE("<html>Sign in</html>"), false, ": the response is no chat completion, so check the base URL"},
	} {
		t.Run(name, func(t *testing.T) {
			srv := arenatest.NewModelServer(t, tc.reply)
			if tc.retried {
				srv.Script(arenatest.Say("Whole"), tc.reply, tc.reply, tc.reply)
				out := succeed(t, srv.Model(), ask())
				equal(t, "Whole", out.Message.Content)
				equal(t, 1, len(out.restarts))
				equal(t, true, strings.Contains(out.restarts[0], tc.want))
			}
			out := stream(t, srv.Model(), ask())
			wantError(t, out.err, arenaerr.Model, "Model request failed"+tc.want)
			equal(t, map[bool]int{true: 2}[tc.retried], len(out.restarts))
		})
	}
}

func TestRequestsAndStreamsCountTheirRetriesApart(t *testing.T) {
	refused, cut := arenatest.Status(500, "down"), arenatest.Say("Par").Then(arenatest.Cut())
	srv := arenatest.NewModelServer(t, refused, cut, refused, cut, arenatest.Say("Whole"))
	equal(t, 4, len(succeed(t, srv.Model(), ask()).restarts))
}

func TestWaitsBetweenAttempts(t *testing.T) {
	for retryAfter, want := range map[string]time.Duration{
		"7": 7 * time.Second, "0.5": 500 * time.Millisecond, "1e30": 30 * time.Second,
		"Sat, 01 Jan 2000 00:00:12 GMT": 12 * time.Second, "Fri, 01 Jan 1999 00:00:00 GMT": 0,
		"": -1, "soon": -1, "NaN": -1, // these back off
	} {
		synctest.Test(t, func(t *testing.T) {
			var times []time.Time
			m := client(t, model.Options{Transport: transport(func(*http.Request) (*http.Response, error) {
				times = append(times, time.Now())
				response := respond(http.StatusTooManyRequests, strings.NewReader("slow down"))
				response.Header.Set("Retry-After", retryAfter)
				return response, nil
			})})
			equal(t, "Model request failed (429 Too Many Requests): slow down", stream(t, m, ask()).err.Error())
			equal(t, 6, len(times))
			if want >= 0 {
				equal(t, want, times[1].Sub(times[0]))
				return
			}
			for n := range 5 {
				if wait := times[n+1].Sub(times[n]); wait <= 0 || wait >= time.Second<<n {
					t.Errorf("retry %d waited %v", n, wait)
				}
			}
		})
	}
}

// trickle is a server that waits before its headers and before each piece, and then stays silent.
func trickle(gap time.Duration, pieces ...string) transport {
	return func(r *http.Request) (*http.Response, error) {
		rest := pieces
		wait := func(d time.Duration) error {
			select {
			case <-time.After(d):
				return nil
			case <-r.Context().Done():
				return r.Context().Err()
			}
		}
		if err := wait(gap); err != nil {
			return nil, err
		}
		return respond(http.StatusOK, reader(func(p []byte) (n int, err error) {
			if len(rest) == 0 {
				return 0, wait(1000 * time.Hour)
			}
			if err = wait(gap); err == nil {
				n, rest = copy(p, rest[0]), rest[1:]
			}
			return n, err
		})), nil
	}
}

type reader func([]byte) (int, error)

func (f reader) Read(p []byte) (int, error) { return f(p) }

func TestIdleTimeout(t *testing.T) {
	const text = `data: {"choices":[{"delta":{"content":"a"}}]}` + "\n\n"
	for name, tc := range map[string]struct {
		server         transport
		idle, consumer time.Duration
		fails          bool
	}{
		"no headers":      {server: trickle(time.Hour, okStream), fails: true},
		"a silent stream": {server: trickle(time.Second, text), fails: true},
		"kept alive":      {server: trickle(4*time.Minute, ": ping\n", ": ping\n", okStream)},
		"a slow consumer": {server: trickle(time.Second, text, okStream), consumer: time.Hour},
		"turned off":      {server: trickle(100*time.Hour, okStream), idle: -1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := client(t, model.Options{Transport: tc.server, IdleTimeout: tc.idle})
				_, err := m.Stream(t.Context(), ask(), func(model.Delta) error { time.Sleep(tc.consumer); return nil })
				if !tc.fails {
					equal(t, nil, err)
					return
				}
				wantError(t, err, arenaerr.Model, "nothing for 5m0s")
				equal[any](t, 6, arenaerr.From(err, "").Context["attempts"])
				equal(t, false, errors.Is(err, context.Canceled))
			})
		})
	}
}

func TestAServerThatKeepsTheStreamOpenDoesNotHoldTheReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pieces := strings.SplitAfter(okStream+"|"+strings.Repeat(": ping\n|", 1000), "|")
		start := time.Now()
		succeed(t, client(t, model.Options{Transport: trickle(10*time.Millisecond, pieces...)}), ask())
		equal(t, 270*time.Millisecond, time.Since(start))
	})
	srv := arenatest.NewModelServer(t, arenatest.RawSSE(okStream).Then(arenatest.Hang()))
	equal(t, "ok", succeed(t, srv.Model(), ask()).Message.Content)
}

func TestStopping(t *testing.T) {
	for name, reply := range map[string]arenatest.Reply{
		"while it streams": arenatest.Say("a").Then(arenatest.Hang()),
		"while it waits":   arenatest.Header("Retry-After", "30").Then(arenatest.Status(503, "later")),
	} {
		t.Run(name, func(t *testing.T) {
			m := client(t, model.Options{BaseURL: arenatest.NewModelServer(t, reply, reply).URL})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			_, err := m.Stream(ctx, ask(), func(model.Delta) error { cancel(); return nil })
			wantError(t, err, arenaerr.Cancelled, "operation cancelled")

			_, err = m.Stream(t.Context(), ask(), func(model.Delta) error { return io.ErrShortWrite })
			equal(t, true, errors.Is(err, io.ErrShortWrite))

			ctx, cancel = context.WithTimeout(t.Context(), 0)
			defer cancel()
			_, err = m.Stream(ctx, ask(), discard)
			wantError(t, err, arenaerr.Timeout, "deadline")
		})
	}
}

func TestParallelStreamsReuseTheirConnections(t *testing.T) {
	const streams = 200
	var arrived sync.WaitGroup
	srv := arenatest.NewModelServer(t)
	srv.Otherwise(arenatest.Do(func() { arrived.Done(); arrived.Wait() }).Then(arenatest.Say("ok")))
	m := srv.Model()
	var reused atomic.Int64
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) {
		if c.Reused {
			reused.Add(1)
		}
	}})
	for range 2 {
		arrived.Add(streams)
		var round sync.WaitGroup
		for range streams {
			round.Go(func() {
				if _, err := m.Stream(ctx, ask("f"), discard); err != nil {
					t.Error(err)
				}
			})
		}
		round.Wait()
	}
	// A starved machine may miss the end of a stream here and there.
	if n := reused.Load(); n < streams/2 {
		t.Errorf("%d of %d connections were reused", n, streams)
	}
}

func TestTheKeyStaysSecret(t *testing.T) {
	const key = "sk-test-secret"
	elsewhere := arenatest.NewModelServer(t)
	srv := arenatest.NewModelServer(t,
		arenatest.Status(500, "bad key "+key), arenatest.Status(401, strings.Repeat("x", 1990)+key),
		arenatest.RawChunk(`{"error":"`+key+`"}`),
		arenatest.Header("Location", elsewhere.URL+"/chat/completions?key="+key).Then(arenatest.Status(307, "")),
		arenatest.Header("Location", "/v1/chat/completions").Then(arenatest.Status(308, "")), arenatest.Say("ok"))
	options := model.Options{BaseURL: srv.URL, APIKey: key, MaxRetries: 1, RetryMax: 1}
	m := client(t, options)
	options.BaseURL += "?token=sk-test-query"
	options.Transport = transport(func(*http.Request) (*http.Response, error) { return nil, errors.New("proxy refused " + key) })
	for i, m := range []model.Model{m, m, m, client(t, options)} {
		out := stream(t, m, ask())
		wantError(t, out.err, arenaerr.Model, []string{"x[key]", "[key]", "redirects to " + elsewhere.URL, "refused [key]"}[i])
		encoded, _ := json.Marshal(out.err)
		if shown := fmt.Sprint(string(encoded), out.restarts); strings.Contains(shown, "sk-test") {
			t.Errorf("the key shows in %s", shown)
		}
	}
	equal(t, 0, len(elsewhere.Requests()))
	succeed(t, m, ask())
	equal(t, "Bearer "+key, srv.Requests()[5].Header.Get("Authorization"))
}
