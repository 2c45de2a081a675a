package mcp_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/store"
)

const (
	older = "2025-11-25"
	newer = "2026-07-28"
)

func TestMain(m *testing.M) {
	if version := os.Getenv("FIXTURE_VERSION"); version != "" {
		serveStdio(version)
		return
	}
	goleak.VerifyTestMain(m)
}

// world is a runtime with MCP servers, and a user who answers as the test says.
type world struct {
	*testing.T
	ctx    context.Context
	rt     *runtime.Runtime
	data   *store.Memory
	pins   *trust.Pins
	client *mcp.Client

	mu     sync.Mutex
	asked  [][]executor.Question
	answer func([]executor.Question) executor.Answers // nil is nobody
	log    strings.Builder
}

func newWorld(t *testing.T, changes ...func(*runtime.Options)) *world {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	t.Cleanup(cancel)
	w := &world{T: t, ctx: ctx, data: store.NewMemory()}
	w.pins = trust.New(w.data)
	options := runtime.Options{ToolExecutor: new(executor.Mux), Asker: w.ask}
	for _, change := range changes {
		change(&options)
	}
	var err error
	w.rt, err = runtime.New(options)
	w.must(err)
	return w
}

func (w *world) ask(_ context.Context, _ runtime.Consultation, questions []executor.Question) (executor.Answers, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.asked = append(w.asked, questions); w.answer == nil {
		return executor.Skipped(), nil
	}
	return w.answer(questions), nil
}

// replies has the user give these answers in order: "#id" picks an option.
func (w *world) replies(script ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asked, w.answer = nil, func(questions []executor.Question) (given executor.Answers) {
		if len(script) < len(questions) {
			return executor.Skipped()
		}
		for i, q := range questions {
			answer := executor.Answer{QuestionID: q.ID, CustomResponse: script[i]}
			if id, ok := strings.CutPrefix(script[i], "#"); ok {
				if answer = (executor.Answer{QuestionID: q.ID, OptionID: id}); !slices.ContainsFunc(q.Options, func(o executor.Option) bool { return o.ID == id }) {
					w.Errorf("%+v has no option %s", q, id)
				}
			}
			given.Answers = append(given.Answers, answer)
		}
		script = script[len(questions):]
		return given
	}
}

func (w *world) questions() [][]executor.Question {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.asked
}

func (w *world) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

func (w *world) options(servers ...mcp.Server) mcp.Options {
	return mcp.Options{
		Servers: servers, Tools: w.rt.Tools(), Widgets: w.rt.WidgetTypes(), Pins: w.pins, Logger: slog.New(slog.NewTextHandler(w, nil)),
	}
}

func (w *world) start(options mcp.Options) {
	var err error
	w.client, err = mcp.Connect(w.ctx, options)
	w.must(err)
	client := w.client
	w.Cleanup(func() { client.Close() })
}

func (w *world) connect(servers ...mcp.Server) *world {
	w.start(w.options(servers...))
	w.must(w.client.Ready(w.ctx))
	return w
}

func handler(server *sdk.Server, version string) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: version == newer, PropagateRequestCancellation: true,
	})
}

func (w *world) listen(h http.Handler) *httptest.Server {
	listener := httptest.NewServer(h)
	w.Cleanup(listener.Close)
	return listener
}

func (w *world) overHTTP(name string, server *sdk.Server, version string) mcp.Server {
	w.Cleanup(func() {
		for session := range server.Sessions() {
			session.Close()
		}
	})
	return mcp.Server{Name: name, URL: w.listen(handler(server, version)).URL}
}

func (w *world) overStdio(name, version string, args ...string) mcp.Server {
	self, err := os.Executable()
	w.must(err)
	return mcp.Server{Name: name, Command: self, Args: args, Env: map[string]string{"FIXTURE_VERSION": version, "GORACE": "atexit_sleep_ms=0"}}
}

func inBothGenerations(t *testing.T, test func(w *world, version string)) {
	for _, version := range []string{older, newer} {
		t.Run(version, func(t *testing.T) { test(newWorld(t), version) })
	}
}

// everyWay runs a test against the fixture, as the server "f".
func everyWay(t *testing.T, test func(w *world)) {
	for _, version := range []string{older, newer} {
		for _, transport := range []string{"http", "stdio"} {
			t.Run(transport+"/"+version, func(t *testing.T) {
				w := newWorld(t)
				if transport == "http" {
					w.connect(w.overHTTP("f", fixture(version), version))
				} else {
					w.connect(w.overStdio("f", version))
				}
				w.equal([]any{w.status().Protocol, w.diagnostics()}, []any{version, ""})
				test(w)
			})
		}
	}
}

func (w *world) callAs(origin executor.Origin, name, params string) runtime.ToolResult {
	return w.rt.ExecuteCall(w.ctx, runtime.Call{Name: name, Params: json.RawMessage(params), Origin: origin})
}

func (w *world) call(name, params string) runtime.ToolResult {
	return w.callAs(executor.Origin{Kind: executor.FromModel}, name, params)
}

// text returns what the model reads of a call that succeeds.
func (w *world) text(name, params string) (text string) {
	w.Helper()
	result := w.call(name, params)
	w.must(result.Err())
	w.must(json.Unmarshal(result.Data, &text))
	return text
}

func (w *world) status() mcp.Status { return w.client.Status()[0] }

func (w *world) diagnostics() (lines string) {
	for _, status := range w.client.Status() {
		for _, d := range status.Diagnostics {
			lines += d.String() + "\n"
		}
	}
	return lines
}

func (w *world) names() (names []string) {
	for _, tool := range w.rt.Tools().List() {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return names
}

// until polls, since neither a Mux nor a Status announces its changes.
func (w *world) until(what string, reached func() bool) {
	w.Helper()
	for !reached() {
		select {
		case <-time.After(5 * time.Millisecond):
		case <-w.ctx.Done():
			w.Fatalf("never happened: %s\n%s", what, w.diagnostics())
		}
	}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) fails(result runtime.ToolResult, code arenaerr.Code, parts ...string) {
	w.Helper()
	if result.Error == nil || result.Error.Code != code {
		w.Fatalf("got %s and the error %#v, want the code %s", result.Data, result.Error, code)
	}
	w.contains(result.Error.Message, parts...)
}

func (w *world) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("(-want +got)\n%.4000s", diff)
	}
}

func (w *world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%.2000q lacks %q", text, part)
		}
	}
}

func (w *world) lacks(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Fatalf("%.2000q has %q", text, part)
		}
	}
}

func encoded(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
