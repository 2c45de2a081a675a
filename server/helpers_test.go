package server_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store/sqlite"
	"github.com/arena/arena/server"
	arenatest "github.com/arena/arena/testing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// reporter is what testing.T and rapid.T have in common.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a server with real parts, whose home outlives a restart.
type site struct {
	t       testing.TB
	home    string
	options server.Options
	policy  runtime.Policy
	model   model.Model
	script  *arenatest.ModelServer
	equip   func(context.Context, *agent.Session) (agent.Equipment, error)
	// equipped gives the sessions a kit.
	equipped bool
	// pipes, if set, takes the place of the loopback socket.
	pipes *pipeListener

	host    *agent.Host
	handler *server.Server
	url     string
	client  *http.Client
	stop    func()
}

func newSite(t testing.TB, adjust ...func(*site)) *site {
	s := &site{t: t, home: t.TempDir(), options: server.Options{Workspace: t.TempDir()}}
	for _, change := range adjust {
		change(s)
	}
	if s.model == nil {
		s.script = arenatest.NewModelServer(t)
		s.model = s.script.Model()
	}
	s.start()
	return s
}

func withMock(name string) func(*site) {
	return func(s *site) { s.model = must(model.FromEnv(name, func(string) string { return "" })) }
}

func askBeforeWriting(s *site) {
	s.policy = runtime.PolicyFunc(func(_ context.Context, request runtime.Request) runtime.Decision {
		if request.Tool.Name == "write_file" {
			return runtime.Decision{Effect: runtime.Ask, Rule: "writes", Reason: "It changes a file."}
		}
		return runtime.Decision{Effect: runtime.Allow}
	})
}

func (s *site) start() {
	logger := slog.New(slog.NewTextHandler(s.t.Output(), nil))
	db := must(sqlite.Open(s.t.Context(), filepath.Join(s.home, "arena.db"), sqlite.Options{}))
	core := agent.Options{
		Model: s.model, Store: db, SessionsDir: filepath.Join(s.home, "sessions"), MaxSteps: 8, Equip: s.equip,
		Runtime: runtime.Options{
			ToolExecutor: must(executor.NewMux(builtin.Tools(builtin.Options{})...)),
			WidgetTypes:  builtin.WidgetTypes(), Policy: s.policy, Logger: logger,
		},
	}
	closeKit := func(context.Context) error { return nil }
	if s.equipped {
		k := must(kit.New(s.t.Context(), core, kit.Options{}))
		s.host, closeKit = k.Host(), k.Close
	} else {
		s.host = must(agent.NewHost(s.t.Context(), core))
	}
	s.options.Host, s.options.Logger = s.host, logger
	s.handler = must(server.New(s.options))

	transport := &http.Transport{}
	var listener net.Listener = s.pipes
	if s.pipes == nil {
		listener = must(net.Listen("tcp", "127.0.0.1:0"))
	} else {
		transport.DialContext = s.pipes.dial
	}
	s.url = "http://" + listener.Addr().String()
	s.client = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if s.pipes == nil {
		s.client.Timeout = time.Minute
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.handler.Serve(ctx, listener) }()
	s.stop = sync.OnceFunc(func() {
		transport.CloseIdleConnections()
		cancel()
		if err := cmp.Or(<-served, closeKit(context.Background()), db.Close()); err != nil {
			s.t.Errorf("stopping: %v", err)
		}
	})
	s.t.Cleanup(s.stop)
}

func (s *site) restart() {
	s.stop()
	s.start()
}

// downFor lets a long time pass for a site in memory, without its store's polling.
func (s *site) downFor(d time.Duration) {
	s.stop()
	time.Sleep(d)
	s.pipes = newPipeListener(s.pipes.address)
	s.start()
}

// request sends headers that are given as names and values in turn.
func (s *site) request(method, path string, body io.Reader, headers ...string) *http.Response {
	r := must(http.NewRequest(method, s.url+path, body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	return must(s.client.Do(r))
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (s *site) do(method, path, body string, headers ...string) reply {
	return read(s.request(method, path, strings.NewReader(body), headers...)) //nolint:bodyclose // read closes it
}

func read(response *http.Response) reply {
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (r reply) get(path string) string { return gjson.Get(r.body, path).String() }

// is requires a status, and values at paths, given in turn.
func (r reply) is(t reporter, status int, fields ...string) reply {
	t.Helper()
	if r.status != status {
		t.Fatalf("status %d, want %d: %.500s", r.status, status, r.body)
	}
	has(t, r.body, fields...)
	return r
}

// fails requires an error reply whose text contains a passage.
func (r reply) fails(t reporter, status int, code, passage string) {
	t.Helper()
	r.is(t, status, "code", code)
	if !strings.Contains(r.get("error"), passage) || r.header.Get("Content-Type") != "application/json; charset=utf-8" {
		t.Fatalf("got %s as %q, want an error with %q", r.body, r.header.Get("Content-Type"), passage)
	}
}

// has requires values at paths of a JSON text. "null" is null, and "" may be absent.
func has(t reporter, text string, fields ...string) {
	t.Helper()
	for i := 0; i < len(fields); i += 2 {
		value := gjson.Get(text, fields[i])
		if got := cmp.Or(value.String(), strings.Trim(value.Raw, `"`)); got != fields[i+1] {
			t.Fatalf("%s is %q, want %q, in %.2000s", fields[i], got, fields[i+1], text)
		}
	}
}

func quote(text string) string { return string(must(json.Marshal(text))) }

func writeFile(path, content string) {
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		panic(err)
	}
}

// pipeListener connects in memory, which a synctest bubble can wait on.
type pipeListener struct {
	address string
	conns   chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

func newPipeListener(address string) *pipeListener {
	return &pipeListener{address: address, conns: make(chan net.Conn), closed: make(chan struct{})}
}

func inMemory(s *site) {
	withMock("mock/landing-page")(s)
	s.pipes = newPipeListener("127.0.0.1:3000")
}

func (l *pipeListener) Addr() net.Addr { return must(net.ResolveTCPAddr("tcp", l.address)) }

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- pipeConn{far, l.Addr()}:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

type pipeConn struct {
	net.Conn
	peer net.Addr
}

func (c pipeConn) RemoteAddr() net.Addr { return c.peer }
