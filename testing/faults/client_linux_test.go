package faults_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

const turnsPerSession = 8

// client uses one session through whichever node, and notes what it was told.
type client struct {
	*cluster
	ctx    context.Context
	pinned *node // nil is any
	token  atomic.Pointer[string]
	gone   atomic.Bool // the session no longer opens

	readers     []*atomic.Int64 // the last id that each has
	stopReading context.CancelFunc
	reading     context.Context

	mu sync.Mutex
	session
}

func (s *client) api() string      { return "/api/chat/sessions/" + s.id }
func (s *client) realtime() string { return "/ai-proxy/realtime/v1/sessions/" + s.id }

func (s *client) note(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (c *cluster) newSession() *client {
	s := &client{cluster: c, ctx: c.t.Context()}
	s.token.Store(new(""))
	created := s.insist("POST", "/api/chat/trigger-session", object{"currentDate": "2030-01-01", "timezone": "UTC"}, http.StatusOK)
	s.id = created.Get("sessionId").Str
	s.token.Store(new(created.Get("publicAccessToken").Str))
	return s
}

// newClient creates a session, and follows it.
func (c *cluster) newClient() *client {
	s := c.newSession()
	s.reading, s.stopReading = context.WithCancel(s.ctx)
	s.follow(func() {})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clients = append(c.clients, s)
	return s
}

// insist repeats a request until it has an answer, which must be one of those expected.
func (s *client) insist(method, path string, body any, expected ...int) (r reply) {
	await(s.ctx, func() bool {
		r = s.request(s.ctx, cmp.Or(s.pinned, s.anyNode()), *s.token.Load(), method, path, body)
		return r.definite()
	})
	switch {
	case slices.Contains(expected, r.status), s.ctx.Err() != nil:
	case r.status == http.StatusUnauthorized || r.status == http.StatusNotFound:
		if !s.gone.Swap(true) {
			s.complain(nothingLost, "session %s or its token is gone: %s", s.id, r.Raw)
		}
	default:
		s.complain(available, "%s %s got %d: %s", method, path, r.status, r.Raw)
	}
	return r
}

// follow adds a reader, which now and then hangs up and resumes on another node.
func (s *client) follow(connected func()) {
	last := new(atomic.Int64)
	s.readers = append(s.readers, last)
	var place int
	s.note(func() { place, s.delivered = len(s.delivered), append(s.delivered, nil) })
	s.running.Go(func() {
		for ; s.reading.Err() == nil; time.Sleep(20 * time.Millisecond) {
			s.stream(s.reading, s.anyNode(), last.Load(), connected, func(e event) bool {
				s.note(func() { s.delivered[place] = append(s.delivered[place], e) })
				last.Store(e.id)
				return rand.IntN(100) > 0
			})
		}
	})
}

// work uses one session after another until stop is closed.
func (c *cluster) work(random *rand.Rand, stop <-chan struct{}) {
	stopped := func() bool {
		select {
		case <-stop:
			return true
		case <-c.t.Context().Done():
			return true
		case <-time.After(time.Duration(random.IntN(40)) * time.Millisecond):
			return false
		}
	}
	for !stopped() {
		s := c.newClient()
		for len(s.messages) < turnsPerSession && !s.gone.Load() && !stopped() {
			s.act(random)
		}
		s.finish()
	}
}

func (s *client) act(random *rand.Rand) {
	switch n := random.IntN(24); {
	case n < 8:
		steps := []string{stepRun, stepRun, stepGuarded, stepGuarded, stepAsk, stepShow, stepShow, stepUnmount}
		random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
		s.send(steps[:random.IntN(4)]...)
	case n < 16:
		s.answerAll()
	case n < 20:
		s.touchWidget(random)
	case n < 22:
		s.callTool([]string{stepRun, stepGuarded}[random.IntN(2)])
	case n < 23:
		s.insist("POST", s.api()+"/cancel", nil, http.StatusOK, http.StatusAccepted)
	default:
		if r := s.insist("POST", "/api/chat/trigger-token", object{"sessionId": s.id}, http.StatusOK); r.status == http.StatusOK {
			s.token.Store(new(r.Get("token").Str))
		}
	}
}

func (s *client) send(plan ...string) {
	id, text := uuid.NewString(), fmt.Sprintf("plan(%s)", strings.Join(plan, " "))
	message := object{"kind": "message", "payload": object{"messageId": id, "message": object{"parts": []object{{"type": "text", "text": text}}}}}
	if s.insist("POST", s.realtime()+"/in/append", message, http.StatusAccepted, http.StatusConflict).status == http.StatusAccepted {
		s.note(func() { s.messages = append(s.messages, id) })
		s.turns.Add(1)
	}
}

// answerAll gives each request several answers at once, and reports whether there was any.
func (s *client) answerAll() bool {
	requests := s.insist("GET", s.api()+"/requests", nil, http.StatusOK).Get("requests").Array()
	var racing sync.WaitGroup
	for _, request := range requests {
		for _, option := range []string{"deny", "allow", "allow"} {
			racing.Go(func() {
				id := request.Get("requestId").Str
				body := object{"requestId": id, "answers": []object{{"questionId": request.Get("questions.0.id").Str, "optionId": option}}}
				if s.insist("POST", s.api()+"/input-response", body, http.StatusAccepted, http.StatusConflict).status == http.StatusAccepted {
					s.note(func() { s.answers = append(s.answers, answer{id, option}) })
				}
			})
		}
	}
	racing.Wait()
	return len(requests) > 0
}

func (s *client) touchWidget(random *rand.Rand) {
	table := s.insist("GET", s.api()+"/widgets", nil, http.StatusOK).Get(`widgets.#(widgetType=="table")`)
	id, filter := table.Get("widgetId").Str, uuid.NewString()
	path := s.api() + "/widgets/" + id
	switch {
	case !table.Exists():
	case random.IntN(5) == 0:
		if s.insist("DELETE", path, nil, http.StatusNoContent, http.StatusNotFound).status == http.StatusNoContent {
			s.note(func() { s.closed = append(s.closed, widgetWrite{id: id, revision: table.Get("revision").Int()}) })
		}
	default:
		body := object{"revision": table.Get("revision").Int(), "state": object{"filter": filter}}
		if r := s.insist("PUT", path+"/state", body, http.StatusOK, http.StatusConflict, http.StatusNotFound); r.status == http.StatusOK {
			s.note(func() { s.writes = append(s.writes, widgetWrite{id, r.Get("revision").Int(), filter}) })
		}
	}
}

// callTool makes a call outside the turn, and makes it again until it has had its result twice.
func (s *client) callTool(kind string) {
	call, results := object{"name": "bash", "params": s.model.command(kind), "callId": uuid.NewString()}, 0
	if !await(s.ctx, func() bool {
		switch r := s.insist("POST", s.api()+"/calls", call, http.StatusOK, http.StatusAccepted); r.status {
		case http.StatusAccepted:
			s.answerAll()
		case http.StatusOK:
			results++
			s.note(func() { s.results = append(s.results, result{r.Get("toolCallId").Str, r.Get("success").Bool()}) })
		default:
			return true
		}
		return results == 2
	}) {
		s.complain(available, "a call in session %s gets no result", s.id)
	}
}

// settle returns the id of the session's last event, once nothing runs or waits in it.
func (s *client) settle() (last int64) {
	if !await(s.ctx, func() bool {
		waited := s.answerAll()
		history := s.insist("GET", s.api()+"/messages", nil, http.StatusOK)
		last = history.Get("lastEventId").Int()
		return s.gone.Load() || !waited && history.Get("activePrompt").Str == ""
	}) {
		s.complain(oneEnd, "the turn of session %s does not end", s.id)
	}
	return last
}

// finish lets the session settle and its readers catch up, and stops them.
func (s *client) finish() {
	defer s.stopReading()
	last := s.settle()
	for _, reader := range s.readers {
		if !await(s.ctx, func() bool { return s.gone.Load() || reader.Load() >= last }) {
			s.complain(available, "a reader of session %s stays at %d, short of %d", s.id, reader.Load(), last)
		}
	}
}
