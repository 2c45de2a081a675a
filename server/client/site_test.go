package client_test

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store/sqlite"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/client"
	arenatest "github.com/arena/arena/testing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func want[T comparable](t *testing.T, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("got %v, want %v", got, wanted)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// site is a real server on SQLite, which keeps its address across a restart and asks before each write.
type site struct {
	t       *testing.T
	ctx     context.Context
	home    string
	address string
	model   *arenatest.ModelServer
	stop    func()
}

func newSite(t *testing.T, script ...arenatest.Reply) *site {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	s := &site{t: t, ctx: ctx, home: t.TempDir(), address: "127.0.0.1:0", model: arenatest.NewModelServer(t, script...)}
	s.start()
	return s
}

func (s *site) start() {
	logger := slog.New(slog.NewTextHandler(s.t.Output(), nil))
	askToWrite := runtime.PolicyFunc(func(_ context.Context, request runtime.Request) runtime.Decision {
		if request.Tool.Name == "write_file" {
			return runtime.Decision{Effect: runtime.Ask}
		}
		return runtime.Decision{Effect: runtime.Allow}
	})
	db := must(sqlite.Open(s.ctx, filepath.Join(s.home, "arena.db"), sqlite.Options{}))
	host := must(agent.NewHost(s.ctx, agent.Options{
		Model: s.model.Model(), Store: db, SessionsDir: filepath.Join(s.home, "sessions"),
		Runtime: runtime.Options{
			ToolExecutor: must(executor.NewMux(builtin.Tools(builtin.Options{})...)),
			WidgetTypes:  builtin.WidgetTypes(), Policy: askToWrite, Logger: logger,
		},
	}))
	handler := must(server.New(server.Options{Host: host, Workspace: s.t.TempDir(), APIToken: "secret", Logger: logger}))
	listener := must(net.Listen("tcp", s.address))
	s.address = listener.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- handler.Serve(ctx, listener) }()
	s.stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		if err := cmp.Or(<-served, db.Close()); err != nil {
			s.t.Errorf("stopping: %v", err)
		}
	})
	s.t.Cleanup(s.stop)
}

func (s *site) restart() {
	s.stop()
	s.start()
}

func (s *site) client(options client.Options) *client.Client {
	options.APIToken = cmp.Or(options.APIToken, "secret")
	return must(client.New("http://"+s.address+"/", options))
}

func (s *site) session() *client.Session { return s.sessionThrough(http.DefaultTransport.RoundTrip) }

func (s *site) sessionThrough(transport roundTripper) *client.Session {
	return must(s.client(client.Options{HTTPClient: &http.Client{Transport: transport}}).Create(s.ctx, client.SessionOptions{}))
}

type greeter struct{}

func (greeter) Name() string { return "greeter" }

func (greeter) Stream(_ context.Context, _ model.Request, emit func(model.Delta) error) (model.Reply, error) {
	const words = "Hello yourself."
	return model.Reply{Message: model.Message{Content: words}}, emit(model.Delta{Kind: model.TextDelta, Text: words})
}

// demoServer is a server for an example, which has no testing.T.
func demoServer() (address string, stop func()) {
	ctx, folder := context.Background(), must(os.MkdirTemp("", "arena-example"))
	host := must(agent.NewHost(ctx, agent.Options{Model: greeter{}, Runtime: runtime.Options{ToolExecutor: must(executor.NewMux())}}))
	listening := httptest.NewServer(must(server.New(server.Options{Host: host, Workspace: folder, EmptyWorkspaces: true})))
	return listening.URL, func() {
		must(0, cmp.Or(host.Close(ctx), os.Remove(folder)))
		listening.Close()
	}
}
