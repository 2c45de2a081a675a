package promises_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/postgres"
	"github.com/arena/arena/runtime/store/sqlite"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

type object = map[string]any

func TestMain(m *testing.M) {
	script.Main()
	arenabin.Main(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.1000s", part, text)
		}
	}
}

// credentials are those that a fixture's server gave out. They open nothing else.
type credentials struct {
	Operator string
	Chats    map[string]chat // by the part that each has in the story
}

type chat struct{ ID, Token string }

func (c chat) api() string      { return "/api/chat/sessions/" + c.ID }
func (c chat) realtime() string { return "/ai-proxy/realtime/v1/sessions/" + c.ID }

// home is an ARENA_HOME with its store, and a server on it.
type home struct {
	*arenabin.Installation
	credentials
	t        *testing.T
	ctx      context.Context
	database string // a URL; empty with SQLite
	model    *arenatest.ModelServer
	server   *arenabin.Process
}

func newHome(t *testing.T, database string) *home {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	scripted := arenatest.NewModelServer(t)
	return &home{
		t: t, ctx: ctx, database: database, model: scripted, credentials: credentials{Chats: map[string]chat{}},
		Installation: arenabin.New(t, "ARENA_API_BASE="+scripted.URL, "ARENA_API_KEY=key-of-the-test", "ARENA_DATABASE_URL="+database),
	}
}

func newScriptedHome(t *testing.T) *home {
	h := newHome(t, "")
	h.Env = append(h.Env, "ARENA_MODEL=openai/scripted")
	return h
}

// serve starts the server, and returns a new session on it.
func (h *home) serve() chat {
	h.Operator = h.command("token", "rotate", "operator")
	h.server = h.Serve()
	return h.newChat("first")
}

func (h *home) storePath() string { return filepath.Join(h.Home, "tenants", "local", "arena.db") }

// asGuest opens the store as a program of its own would, beside the server.
func (h *home) asGuest(use func(*agent.Host)) {
	var db store.Store
	var err error
	if h.database != "" {
		db, err = postgres.Open(h.ctx, h.database, postgres.Options{})
	} else {
		db, err = sqlite.Open(h.ctx, h.storePath(), sqlite.Options{})
	}
	must(h.t, err)
	defer db.Close()
	host, err := agent.NewHost(h.ctx, agent.Options{
		Store: db, Guest: true, Runtime: runtime.Options{ToolExecutor: new(executor.Mux)},
		Model: h.model.Model(), Models: func(string) (model.Model, error) { return h.model.Model(), nil },
	})
	must(h.t, err)
	defer host.Close(h.ctx)
	use(host)
}

func (h *home) command(args ...string) string {
	h.t.Helper()
	result := h.Run(args...)
	if result.Code != 0 {
		h.t.Fatalf("arena %q: %+v", args, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// open makes a request that must succeed. A body of bytes is an upload.
func (h *home) open(token, method, path string, body any) io.ReadCloser {
	h.t.Helper()
	encoded, upload := body.([]byte)
	if body != nil && !upload {
		encoded, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(h.ctx, method, h.server.URL+path, bytes.NewReader(encoded))
	must(h.t, err)
	request.Header = http.Header{"Accept": {"*/*"}, "Content-Type": {"application/json"}, "X-File-Name": {"dot.png"}}
	if method == "GET" {
		request.Header.Set("Last-Event-ID", "0")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	must(h.t, err)
	if response.StatusCode >= 300 {
		text, _ := io.ReadAll(response.Body)
		h.t.Fatalf("%s %s: %s: %s", method, path, response.Status, text)
	}
	return response.Body
}

func (h *home) download(token, method, path string, body any) []byte {
	h.t.Helper()
	reply := h.open(token, method, path, body)
	defer reply.Close()
	text, err := io.ReadAll(reply)
	must(h.t, err)
	return text
}

func (h *home) request(token, method, path string, body any) gjson.Result {
	h.t.Helper()
	return gjson.ParseBytes(h.download(token, method, path, body))
}

func (h *home) operator(method, path string, body any) gjson.Result {
	h.t.Helper()
	return h.request(h.Operator, method, "/api/operator"+path, body)
}

// replay returns a stream's events by id, from the first to the one that is the last.
func (h *home) replay(token, path string, last func(id, data string) bool) map[string]json.RawMessage {
	h.t.Helper()
	stream := h.open(token, "GET", path, nil)
	defer stream.Close()
	events, id := map[string]json.RawMessage{}, ""
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			h.t.Fatalf("%s ended after event %s, %.300s: %v", path, id, events[id], err)
		}
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field {
		case "id":
			id = value
		case "data":
			if events[id] = json.RawMessage(value); last(id, value) {
				return events
			}
		}
	}
}

// await returns the first event with this text that follows the one with that.
func (h *home) await(c chat, after, wanted string) (found gjson.Result) {
	h.t.Helper()
	passed := false
	h.replay(c.Token, c.realtime()+"/out?messages=false", func(_, data string) bool {
		found, passed = gjson.Parse(data), passed || strings.Contains(data, after)
		return passed && strings.Contains(data, wanted)
	})
	return found
}

func (h *home) send(c chat, text string, more ...object) {
	h.t.Helper()
	parts := append([]object{{"type": "text", "text": text}}, more...)
	h.request(c.Token, "POST", c.realtime()+"/in/append", object{"kind": "message", "payload": object{"message": object{"parts": parts}}})
}

// ends waits for the end of the turn in which something was said.
func (h *home) ends(c chat, said, outcome string) {
	h.t.Helper()
	if end := h.await(c, said, "trigger:turn-complete"); end.Get("status").Str != outcome && end.Get("code").Str != outcome {
		h.t.Fatalf("the turn with %q ended with %s", said, end.Raw)
	}
}

func (h *home) turn(c chat, text string, replies ...arenatest.Reply) {
	h.t.Helper()
	h.model.Script(replies...)
	h.send(c, text)
	h.ends(c, text, "success")
}
