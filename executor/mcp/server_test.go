package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
)

func TestAProcessGetsACleanEnvironment(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "arena's own")
	w := newWorld(t)
	server := w.overStdio("f", newer)
	server.Env["OWN"], server.Dir = "its own", t.TempDir()
	env := w.connect(server).text("mcp_f_env", `{}`)
	w.contains(env, "OWN=its own", os.Getenv("PATH"), filepath.Base(filepath.Dir(server.Dir)))
	w.lacks(env, "arena's own")
	w.contains(w.status().Stderr, "Listening on stdio")
}

func TestACrashRestartsTheServerButNotTheCall(t *testing.T) {
	inBothGenerations(t, func(w *world, version string) {
		ledger := filepath.Join(w.TempDir(), "ledger")
		before := w.connect(w.overStdio("f", version)).names()
		w.fails(w.call("mcp_f_crash", encoded(map[string]string{"ledger": ledger})), arenaerr.Interrupted, "exit status 7", "may or may not")
		w.equal(w.names(), before)
		w.until("a restart", func() bool { return w.status().Restarts == 1 })
		w.fails(w.call("mcp_f_flood", `{}`), arenaerr.Interrupted, "16 MiB")
		w.equal(w.text("mcp_f_calendar.echo", `{"n":1}`), `{"n":1}`)
		runs, err := os.ReadFile(ledger)
		w.must(err)
		w.equal(string(runs), "ran\n")
	})
}

func TestAServerThatExitsOnDiscoveryStillConnects(t *testing.T) {
	w := newWorld(t)
	w.equal(w.connect(w.overStdio("f", older, "strict")).text("mcp_f_calendar.echo", `{"n":1}`), `{"n":1}`)
}

func TestABrokenStreamDoesNotRepeatTheCall(t *testing.T) {
	inBothGenerations(t, func(w *world, version string) {
		var sent atomic.Int32
		inner := handler(fixture(version), version)
		listener := w.listen(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(`"mirror"`)) {
				sent.Add(1)
				panic(http.ErrAbortHandler)
			}
			inner.ServeHTTP(out, r)
		}))
		w.connect(mcp.Server{Name: "f", URL: listener.URL + "/?key=in-the-address"})
		broken := w.call("mcp_f_mirror", `{}`)
		w.fails(broken, arenaerr.Interrupted, "may or may not")
		w.lacks(encoded(broken), "in-the-address")
		w.equal(w.text("mcp_f_calendar.echo", `{"n":1}`), `{"n":1}`)
		w.equal(sent.Load(), int32(1))
	})
}

func TestARestartedHTTPServerIsListedAgain(t *testing.T) {
	inBothGenerations(t, func(w *world, version string) {
		var current atomic.Value
		first, second := newServer(version), newServer(version)
		first.AddTool(tool("first"), saying("1"))
		second.AddTool(tool("second"), saying("2"))
		current.Store(handler(first, version))
		listener := w.listen(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) { current.Load().(http.Handler).ServeHTTP(out, r) }))
		w.connect(mcp.Server{Name: "f", URL: listener.URL})
		current.Store(handler(second, version))
		listener.CloseClientConnections()
		w.until("the new list", func() bool { return slices.Equal(w.names(), []string{"mcp_f_second"}) })
		for session := range first.Sessions() {
			session.Close()
		}
	})
}

func TestTheOldestHTTPTransport(t *testing.T) {
	w, s := newWorld(t), fixture(older)
	listener := w.listen(sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return s }, nil))
	w.equal(w.connect(mcp.Server{Name: "f", URL: listener.URL, SSE: true}).text("mcp_f_calendar.echo", `{"n":1}`), `{"n":1}`)
}

func TestBadServersSpoilNothingAndLeakNothing(t *testing.T) {
	w := newWorld(t)
	var elsewhere atomic.Int32
	other := w.listen(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	inner := handler(fixture(newer), newer)
	guarded := w.listen(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right-secret" {
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(out, r)
	}))
	broken := w.overStdio("broken", newer, "broken")
	broken.Env["KEY"] = "env-secret"
	w.connect(broken,
		mcp.Server{Name: "good", URL: guarded.URL, Headers: map[string]string{"Authorization": "Bearer right-secret"}},
		mcp.Server{Name: "locked", URL: guarded.URL, Headers: map[string]string{"Authorization": "Bearer wrong-secret"}},
		mcp.Server{Name: "moved", URL: w.listen(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect)).URL + "/path-secret"},
		mcp.Server{Name: "missing", Command: "arena-test-no-such-program"},
		mcp.Server{Name: "line", Command: "arena-test-no-such-program --key line-secret"},
		mcp.Server{Name: "empty"},
		mcp.Server{Name: "off", Command: "arena-test-no-such-program", Disabled: true})
	w.equal(w.text("mcp_good_calendar.echo", `{"n":1}`), `{"n":1}`)
	w.contains(w.diagnostics(), "exit status 3", "401", "redirects", "not found", `under "args"`, `"empty": it needs`)
	w.lacks(w.diagnostics(), `"good"`, `"off"`)
	w.contains(w.status().Stderr, "bad key [hidden]")
	w.equal([]any{len(w.status().Stderr) <= 16<<10, w.status().State, elsewhere.Load()}, []any{true, mcp.Failed, int32(0)})
	shown := encoded(w.client.Status())
	w.client.Close()
	w.contains(w.log.String(), "401")
	w.lacks(shown+w.log.String()+fmt.Sprintf("%v %+v", broken, broken), "-secret")
}

func TestConnectReturnsAtOnceAndSilenceTimesOut(t *testing.T) {
	w := newWorld(t)
	hanging := func(version string, hangs func(*http.Request) bool) string {
		inner := handler(fixture(version), version)
		return w.listen(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if !hangs(r) {
				inner.ServeHTTP(out, r)
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		})).URL
	}
	options := w.options(w.overStdio("mute", newer, "mute"),
		mcp.Server{Name: "get", URL: hanging(older, func(r *http.Request) bool { return r.Method == http.MethodGet })},
		mcp.Server{Name: "listen", URL: hanging(newer, func(r *http.Request) bool { return r.Header.Get("Mcp-Method") == "subscriptions/listen" })})
	options.StartTimeout = 300 * time.Millisecond
	w.start(options)
	over, cancel := context.WithCancel(w.ctx)
	cancel()
	w.equal([]any{w.status().State, errors.Is(w.client.Ready(over), arenaerr.Cancelled)}, []any{mcp.Connecting, true})
	w.must(w.client.Ready(w.ctx))
	w.equal(strings.Count(w.diagnostics(), "did not answer within 300ms"), 3)
}

// listing makes a server list whatever page says.
func listing(s *sdk.Server, page func(cursor string) *sdk.ListToolsResult) *sdk.Server {
	s.AddTool(tool("good"), saying("fine"))
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
			if params, ok := r.GetParams().(*sdk.ListToolsParams); ok {
				return page(params.Cursor), nil
			}
			return next(ctx, method, r)
		}
	})
	return s
}

func TestBadToolsSpoilNothing(t *testing.T) {
	inBothGenerations(t, func(w *world, version string) {
		var fetched atomic.Int32
		remote := w.listen(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
		with := func(name, schema string) *sdk.Tool {
			return &sdk.Tool{Name: name, InputSchema: json.RawMessage(schema)}
		}
		tools := []*sdk.Tool{
			with("loop", `{"$ref":"#"}`), with("remote", `{"$ref":"`+remote.URL+`"}`), with("odd", `{"type":7}`), nil, tool(""),
			with("header", `{"type":"object","properties":{"a":{"type":"object","x-mcp-header":"A B"}}}`),
			{Name: "huge", Description: strings.Repeat("x", 300<<10)}, tool("good"), tool("good"), {Name: "bare"},
			with("tree", `{"properties":{"child":{"$ref":"#"}}}`),
		}
		w.connect(w.overHTTP("f", listing(newServer(version), func(string) *sdk.ListToolsResult { return &sdk.ListToolsResult{Tools: tools} }), version))
		w.equal(w.names(), []string{"mcp_f_bare", "mcp_f_good", "mcp_f_tree"})
		w.contains(w.diagnostics(), `"loop"`, `"remote"`, `"odd"`, "no name", "x-mcp-header", "256 KiB", "earlier tool")
		w.equal([]any{w.text("mcp_f_good", `{}`), fetched.Load()}, []any{"fine", int32(0)})
	})
}

func TestEndlessListsAreCut(t *testing.T) {
	for size, want := range map[int]int{1: 100, 300: 1000} {
		w := newWorld(t)
		w.connect(w.overHTTP("f", listing(newServer(newer), func(cursor string) *sdk.ListToolsResult {
			page := &sdk.ListToolsResult{NextCursor: cursor + "x"}
			for i := range size {
				page.Tools = append(page.Tools, tool(fmt.Sprint(len(cursor), "-", i)))
			}
			return page
		}), newer))
		w.equal(len(w.names()), want)
		w.contains(w.diagnostics(), fmt.Sprint("first ", want))
	}
}

func TestNamesAreUniqueAndStable(t *testing.T) {
	offered := map[string][]string{"a": {"b_c", "host", "resources", strings.Repeat("x", 127) + "1", strings.Repeat("x", 127) + "2"}, "a_b": {"c"}, "Web Search (beta)": {"go"}}
	var earlier []string
	for _, order := range [][]string{{"a", "a_b", "Web Search (beta)"}, {"Web Search (beta)", "a_b", "a"}} {
		w := newWorld(t)
		w.must(w.rt.Tools().Add(executor.Func("mcp_a_host", "", func(context.Context, struct{}) (string, error) { return "the host's", nil })))
		var servers []mcp.Server
		for _, name := range order {
			s := newServer(newer)
			addResource(s, &sdk.ResourceContents{URI: "note://one", Text: "A note."})
			for _, original := range offered[name] {
				s.AddTool(tool(original), saying(name+"/"+original))
			}
			servers = append(servers, w.overHTTP(name, s, newer))
		}
		w.equal(w.connect(servers...).diagnostics(), "")
		for _, status := range w.client.Status() {
			var got, want []string
			for i, tool := range status.Tools {
				got, want = append(got, w.text(tool.Name, `{}`)), append(want, status.Name+"/"+offered[status.Name][i])
			}
			w.equal(got, want)
		}
		w.equal([]any{len(w.names()), w.text("mcp_a_b_c", `{}`)}, []any{11, "a_b/c"})
		if earlier != nil {
			w.equal(w.names(), earlier)
		}
		earlier = w.names()
		w.client.Close()
		w.equal(w.text("mcp_a_host", `{}`), "the host's")
	}
}
