package model_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/model"
)

const (
	unusedURL = "http://127.0.0.1:1/v1" // for clients whose transport is a function
	okStream  = `data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
)

// reporter is what testing.T and rapid.T share.
type reporter interface {
	Helper()
	Fatalf(string, ...any)
}

func ask(tools ...string) model.Request {
	request := model.Request{Messages: []model.Message{{Role: model.User, Content: "Hi"}}}
	for _, name := range tools {
		request.Tools = append(request.Tools, registry.Descriptor{Name: name})
	}
	return request
}

func discard(model.Delta) error { return nil }

func client(t reporter, options model.Options) model.Model {
	t.Helper()
	if options.BaseURL == "" {
		options.BaseURL = unusedURL
	}
	options.Model = "scripted"
	m, err := model.NewOpenAI(options)
	if err != nil {
		t.Fatalf("NewOpenAI: %v", err)
	}
	return m
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func respond(status int, body io.Reader) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(body)}
}

// replaying is a client that makes one attempt and reads this body.
func replaying(t reporter, body func() io.Reader) model.Model {
	return client(t, model.Options{MaxRetries: -1, Transport: transport(func(*http.Request) (*http.Response, error) {
		return respond(http.StatusOK, body()), nil
	})})
}

type outcome struct {
	model.Reply
	err      error
	deltas   []model.Delta // since the last restart
	restarts []string
}

// stream runs a request and checks what every Model promises of its deltas.
func stream(t reporter, m model.Model, request model.Request) outcome {
	t.Helper()
	var out outcome
	var sum model.Message
	out.Reply, out.err = m.Stream(context.Background(), request, func(d model.Delta) error {
		if !utf8.ValidString(d.Text) || (d.Text == "" && d.Kind != model.CallDelta) {
			t.Fatalf("bad delta %+v", d)
		}
		out.deltas = append(out.deltas, d)
		switch d.Kind {
		case model.Restart:
			sum, out.deltas, out.restarts = model.Message{}, nil, append(out.restarts, d.Text)
		case model.TextDelta:
			sum.Content += d.Text
		case model.ReasoningDelta:
			sum.Reasoning += d.Text
		case model.CallDelta:
			if d.Call == len(sum.ToolCalls) {
				sum.ToolCalls = append(sum.ToolCalls, model.ToolCall{})
			}
			call := &sum.ToolCalls[d.Call]
			call.ID, call.Name, call.Arguments = d.CallID, d.Name, call.Arguments+d.Text
		}
		return nil
	})
	if out.err != nil {
		equal(t, model.Reply{}, out.Reply)
		return out
	}
	sum.Role, sum.Usage = model.Assistant, out.Message.Usage
	sum.Origin, sum.ReasoningDetails = out.Message.Origin, out.Message.ReasoningDetails
	equal(t, sum, out.Message, cmpopts.IgnoreFields(model.ToolCall{}, "Extra"))
	return out
}

func succeed(t reporter, m model.Model, request model.Request) outcome {
	t.Helper()
	out := stream(t, m, request)
	if out.err != nil {
		t.Fatalf("Stream: %v", out.err)
	}
	return out
}

func equal[T any](t reporter, want, got T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func wantError(t testing.TB, err error, code arenaerr.Code, text string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %.300v, want code %s and %q", err, code, text)
	}
}
