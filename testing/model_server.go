package arenatest

import (
	"encoding/json"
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

// ModelServer is an endpoint on loopback that answers each request with the next
// [Reply] of its script, as OpenAI's chat completions or as Anthropic's Messages.
//
//	srv := arenatest.NewModelServer(t, arenatest.Call("add", `{"a":1,"b":2}`), arenatest.Say("It is ", "3."))
//
// It is as strict as a provider. It answers 400, and fails the test, when the
// script has run out or when a request has a call without its result or a
// result without its call, a repeated call id, an empty assistant message,
// arguments that are no JSON object, or a tool name that is not portable. On
// Anthropic's wire it also refuses empty content, roles that do not alternate,
// thinking that was changed or lost its signature, and settings out of range.
type ModelServer struct {
	// URL is the base URL, as ARENA_API_BASE takes it.
	URL string

	t     testing.TB
	calls atomic.Int64 // numbers the ids of Call

	mu       sync.Mutex
	models   []string
	script   []Reply
	fallback *Reply
	requests []ModelRequest
}

// NewModelServer starts a server that stops when the test ends.
func NewModelServer(t testing.TB, script ...Reply) *ModelServer {
	s := &ModelServer{t: t, script: slices.Clone(script), models: []string{"scripted"}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.answer(parseModelRequest))
	mux.HandleFunc("POST /v1/messages", s.answer(parseMessagesRequest))
	mux.HandleFunc("GET /v1/models", s.list)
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

// List sets the ids in the server's list of models, which at first is "scripted"
// alone. With none, the server has no list and answers 404.
func (s *ModelServer) List(ids ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models = slices.Clone(ids)
}

// Requests returns the requests so far, oldest first.
func (s *ModelServer) Requests() []ModelRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Model returns a real client for the server, named openai/scripted. It retries
// twice, after a millisecond at most, and each attempt takes a reply.
func (s *ModelServer) Model() model.Model { return s.client(model.NewOpenAI, "openai/scripted") }

// Anthropic is [ModelServer.Model] on Anthropic's wire, named anthropic/scripted.
func (s *ModelServer) Anthropic() model.Model {
	return s.client(model.NewAnthropic, "anthropic/scripted")
}

func (s *ModelServer) client(connect func(model.Options) (model.Model, error), name string) model.Model {
	client, err := connect(model.Options{
		BaseURL: s.URL, Model: "scripted", Name: name,
		MaxRetries: 2, RetryBase: time.Millisecond, RetryMax: time.Millisecond,
	})
	if err != nil {
		s.t.Fatalf("model server: %v", err)
	}
	return client
}

func (s *ModelServer) list(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	ids := s.models
	s.mu.Unlock()
	if len(ids) == 0 {
		http.NotFound(w, r)
		return
	}
	var data []jsonObject
	for _, id := range ids {
		data = append(data, jsonObject{"id": id, "object": "model", "type": "model"})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(jsonObject{"object": "list", "data": data, "has_more": false}) // a client may hang up
}

func (s *ModelServer) answer(parse func(http.Header, []byte) (ModelRequest, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(io.LimitReader(r.Body, maxModelRequest))
		if err != nil {
			return // the client hung up
		}
		request, err := parse(r.Header, body)
		w.Header().Set("Content-Type", "text/event-stream")
		x := &modelExchange{server: s, request: request, w: w, gone: r.Context().Done(), prompt: 10, completion: 5}
		if request.Anthropic {
			x.blocks = &blockWriter{x: x}
		}
		x.play(s.next(request, err))
		x.end()
	}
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
