package server_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	createPath  = "/api/chat/trigger-session"
	refreshPath = "/api/chat/trigger-token"
	locale      = `{"currentDate":"2026-03-01","timezone":"Asia/Kolkata"}`
	complete    = "trigger:turn-complete"
)

// chat is a client of one session.
type chat struct {
	*site
	id, token string
}

func (s *site) open() *chat {
	created := s.do("POST", createPath, locale, "Authorization", "Bearer "+s.options.APIToken).is(s.t, 200)
	return &chat{s, created.get("sessionId"), created.get("publicAccessToken")}
}

func (c *chat) with(token string) *chat { return &chat{c.site, c.id, token} }

func (c *chat) path(suffix string) string {
	if strings.HasPrefix(suffix, "out") || strings.HasPrefix(suffix, "in/") {
		return "/ai-proxy/realtime/v1/sessions/" + c.id + "/" + suffix
	}
	return "/api/chat/sessions/" + c.id + "/" + suffix
}

func (c *chat) file(name string) string {
	return filepath.Join(c.home, "sessions", c.id, "workspace", name)
}

func (c *chat) call(method, suffix, body string, headers ...string) reply {
	return c.do(method, c.path(suffix), body, append(headers, "Authorization", "Bearer "+c.token)...)
}

func (c *chat) refresh() reply {
	return c.do("POST", refreshPath, `{"sessionId":"`+c.id+`"}`, "Authorization", "Bearer "+c.token)
}

func message(id, parts string) string {
	return `{"kind":"message","payload":{"messageId":` + quote(id) + `,"message":{"role":"user","parts":[` + parts + `]}}}`
}

// send uses the text as the message's id too.
func (c *chat) send(text string) reply {
	return c.call("POST", "in/append", message(text, `{"type":"text","text":`+quote(text)+`}`))
}

func (c *chat) answer(request, answers string) reply {
	return c.call("POST", "input-response", `{"requestId":`+quote(request)+`,"answers":`+answers+`}`)
}

type stream struct {
	t      reporter
	header http.Header
	lines  *bufio.Reader
	io.Closer
}

func (c *chat) listen(cursor string) *stream { return c.listenAt(c.t, "out", cursor) }

func (c *chat) listenAt(t reporter, suffix, cursor string) *stream {
	t.Helper()
	response := c.request("GET", c.path(suffix), nil, "Authorization", "Bearer "+c.token, "Last-Event-ID", cursor)
	c.t.Cleanup(func() { _ = response.Body.Close() })
	s := &stream{t, response.Header, bufio.NewReader(response.Body), response.Body}
	if opening, err := s.block(); opening != ": connected\n\n" {
		t.Fatalf("the stream opens with %d %q, %v", response.StatusCode, opening, err)
	}
	return s
}

// block reads up to an empty line.
func (s *stream) block() (text string, err error) {
	for line := ""; line != "\n" && err == nil; text += line {
		line, err = s.lines.ReadString('\n')
	}
	return text, err
}

type event struct {
	ID   int64
	Data string
}

func (e event) get(path string) string { return gjson.Get(e.Data, path).String() }
func (e event) cursor() string         { return strconv.FormatInt(e.ID, 10) }

// name is the type, or for a status its phase in brackets.
func (e event) name() string {
	if e.get("type") == "data-agent-status" {
		return "[" + e.get("data.phase") + "]"
	}
	return e.get("type")
}

func (s *stream) next() event {
	s.t.Helper()
	block, err := s.block()
	for block == ": heartbeat\n\n" {
		block, err = s.block()
	}
	id, data, _ := strings.Cut(strings.TrimPrefix(strings.TrimSuffix(block, "\n\n"), "id: "), "\ndata: ")
	number, _ := strconv.ParseInt(id, 10, 64)
	if err != nil || number <= 0 || strings.Contains(data, "\n") || !json.Valid([]byte(data)) {
		s.t.Fatalf("no event: %.500q, %v", block, err)
	}
	return event{number, data}
}

type events []event

// until reads up to the next event of a name.
func (s *stream) until(name string) (all events) {
	s.t.Helper()
	for len(all) == 0 || all.last().name() != name {
		all = append(all, s.next())
	}
	return all
}

func (all events) last() event { return all[len(all)-1] }

func (all events) named(name string) events {
	return slices.DeleteFunc(slices.Clone(all), func(e event) bool { return e.name() != name })
}

func (all events) join(name, path string) (text string) {
	for _, e := range all.named(name) {
		text += e.get(path)
	}
	return text
}

// are requires rising ids and an order of names, in which a run of deltas counts once.
func (all events) are(t reporter, order string) {
	t.Helper()
	var names []string
	for i, e := range all {
		if i > 0 && e.ID <= all[i-1].ID {
			t.Fatalf("the id %d follows %d", e.ID, all[i-1].ID)
		}
		if i == 0 || e.name() != all[i-1].name() || !strings.HasSuffix(e.name(), "-delta") {
			names = append(names, e.name())
		}
	}
	if want := strings.Fields(order); !slices.Equal(names, want) {
		t.Fatalf("events\n got %s\nwant %s", names, want)
	}
}
