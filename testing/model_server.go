package arenatest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/arena/arena/runtime/model"
)

// maxModelRequest is where a request is cut off, and so refused.
const maxModelRequest = 256 << 20

// ModelServer is an OpenAI-compatible endpoint on loopback that answers each
// request with the next [Reply] of its script.
//
//	srv := arenatest.NewModelServer(t, arenatest.Call("add", `{"a":1,"b":2}`), arenatest.Say("It is ", "3."))
//
// It is as strict as a provider. It answers 400, and fails the test, when the
// script has run out or when a request has a call without its result or a
// result without its call, a repeated call id, an empty assistant message,
// arguments that are no JSON object, or a tool name that is not portable.
type ModelServer struct {
	// URL is the base URL, as ARENA_API_BASE takes it.
	URL string

	t     testing.TB
	calls atomic.Int64 // numbers the ids of Call

	mu       sync.Mutex
	script   []Reply
	fallback *Reply
	requests []ModelRequest
}

// NewModelServer starts a server that stops when the test ends.
func NewModelServer(t testing.TB, script ...Reply) *ModelServer {
	s := &ModelServer{t: t, script: slices.Clone(script)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		_ = server.Config.Close() // ends the replies that hang, which server.Close waits for
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Script adds replies to the end of the script, one for each request.
func (s *ModelServer) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, replies...)
}

// Otherwise sets the reply to every request for which the script has none left.
func (s *ModelServer) Otherwise(reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fallback = &reply
}

// Requests returns the requests so far, oldest first.
func (s *ModelServer) Requests() []ModelRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Model returns a real client for the server, named openai/scripted. It retries
// twice, after a millisecond at most, and each attempt takes a reply.
func (s *ModelServer) Model() model.Model {
	client, err := model.NewOpenAI(model.OpenAIOptions{
		BaseURL: s.URL, Model: "scripted", Name: "openai/scripted",
		MaxRetries: 2, RetryBase: time.Millisecond, RetryMax: time.Millisecond,
	})
	if err != nil {
		s.t.Fatalf("model server: %v", err)
	}
	return client
}

func (s *ModelServer) complete(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxModelRequest))
	if err != nil {
		return // the client hung up
	}
	request, err := parseModelRequest(r.Header, body)
	w.Header().Set("Content-Type", "text/event-stream")
	x := &modelExchange{server: s, request: request, w: w, gone: r.Context().Done(), prompt: 10, completion: 5}
	x.play(s.next(request, err))
	x.end()
}

// next records a request and chooses its reply. A refused request takes none from the script.
func (s *ModelServer) next(request ModelRequest, refusal error) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	reason := "the script has no reply left"
	switch {
	case refusal != nil:
		reason = refusal.Error()
	case len(s.script) > 0:
		reply := s.script[0]
		s.script = s.script[1:]
		return reply
	case s.fallback != nil:
		return *s.fallback
	}
	s.t.Errorf("model server: request %d: %s", len(s.requests), reason)
	return Status(http.StatusBadRequest, reason)
}
