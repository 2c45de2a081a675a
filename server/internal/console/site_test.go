//go:build unix

package console_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/git"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store/sqlite"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/internal/workspaces"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const gatewayToken = `it's-"a"\token{url}`

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a server with a gateway, a real store and the default policy.
type site struct {
	*testing.T
	host    *agent.Host
	gateway *server.Gateway
	server  *server.Server
	folders *workspaces.Registry
	client  *http.Client

	url, token string // the operator's
	dir, in    string // the primary workspace, and the path of its routes
}

func newSite(t *testing.T, env map[string]string, adjust ...func(*server.Options)) *site {
	home := t.TempDir()
	db := must(sqlite.Open(t.Context(), filepath.Join(home, "arena.db"), sqlite.Options{}))
	s := &site{T: t, client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}}
	s.gateway = must(server.NewGateway(server.GatewayOptions{
		Store: db, Getenv: func(name string) string { return env[name] }, SkillLibrary: skill.NewLibrary(filepath.Join(home, "skills"), db),
	}))
	own := must(policy.Parse("policy.yaml", []byte("rules:\n  - {name: locked, effect: deny, tools: [write_file], paths: [locked.txt]}\n")))
	rules := must(policy.New(policy.Options{Rules: append(own, policy.Defaults(policy.Environment{Unasked: server.GatewayUnasked})...), Settings: db}))
	s.host = must(agent.NewHost(t.Context(), agent.Options{
		Model: must(model.FromEnv("", func(string) string { return "" })), Store: db, SessionsDir: filepath.Join(home, "sessions"), Equip: s.gateway.Equip(nil),
		Runtime: runtime.Options{
			ToolExecutor: must(executor.NewMux(append(builtin.Tools(builtin.Options{}), git.Tools(git.Options{})...)...)),
			WidgetTypes:  builtin.WidgetTypes(), Policy: rules,
		},
	}))
	options := server.Options{
		Host: s.host, Workspace: t.TempDir(), Gateway: s.gateway, GatewayToken: gatewayToken,
		Console: server.ConsoleOptions{Policy: rules, Cloudflared: must(filepath.Abs("testdata/stand-in"))},
	}
	for _, change := range adjust {
		change(&options)
	}
	s.server = must(server.New(options))
	s.folders = must(workspaces.New(db, options.Workspace))
	primary, listener := must(s.folders.Primary(t.Context())), listen()
	s.url, s.token = "http://"+listener.Addr().String(), must(server.RotateOperatorToken(t.Context(), db))
	s.dir, s.in = primary.Dir, "workspaces/"+primary.ID
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.server.Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		if err := errors.Join(<-served, s.gateway.Close(), db.Close()); err != nil {
			t.Error(err)
		}
	})
	return s
}

func listen() net.Listener { return must(net.Listen("tcp", "127.0.0.1:0")) }

func (s *site) addWorkspace() workspaces.Workspace {
	return must(s.folders.Add(s.Context(), s.TempDir(), workspaces.AddOptions{}))
}

type reply struct {
	t      *testing.T
	status int
	body   string
}

func (s *site) send(method, url, token, host string, body any) reply {
	var content io.Reader
	if body != nil {
		content = strings.NewReader(string(must(json.Marshal(body))))
	}
	r := must(http.NewRequest(method, url, content))
	r.Host, r.Header = host, http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	response := must(s.client.Do(r)) //nolint:bodyclose // it is, below
	defer response.Body.Close()
	return reply{s.T, response.StatusCode, string(must(io.ReadAll(response.Body)))}
}

// do is the operator's request.
func (s *site) do(method, path string, body any) reply {
	return s.send(method, s.url+"/api/operator/"+path, s.token, "", body)
}

func (s *site) get(path string) reply { return s.do("GET", path, nil) }

func (s *site) call(name string, params object) reply {
	return s.do("POST", s.in+"/calls", object{"name": name, "params": params})
}

func toolCall(name string, arguments object) object {
	return object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": name, "arguments": arguments}}
}

// mcp is a client's call, and returns its data.
func (s *site) mcp(name string, arguments object) reply {
	s.Helper()
	r := s.send("POST", s.url+"/mcp", gatewayToken, "", toolCall(name, arguments)).is(200)
	r.body = r.at("result.structuredContent")
	return r
}

// until asks again until a path has a value.
func (s *site) until(ask func() reply, path, value string) reply {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if r := ask(); r.at(path) == value || time.Now().After(deadline) {
			return r.is(200, path, value)
		}
	}
}

func (r reply) at(path string) string { return gjson.Get(r.body, path).String() }

// is requires a status, and values at paths, given in turn.
func (r reply) is(status int, fields ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("status %d, want %d: %.1000s", r.status, status, r.body)
	}
	for i := 0; i < len(fields); i += 2 {
		if got := r.at(fields[i]); got != fields[i+1] {
			r.t.Fatalf("%s is %.300q, want %q, in %.2000s", fields[i], got, fields[i+1], r.body)
		}
	}
	return r
}

func (r reply) says(status int, passage string) reply {
	r.t.Helper()
	if !strings.Contains(r.is(status).body, passage) {
		r.t.Fatalf("no %q in %.2000s", passage, r.body)
	}
	return r
}

func write(dir, name, content string) {
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		panic(err)
	}
}
