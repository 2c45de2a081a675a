package faults_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/arena/arena/testing/arenabin"
)

const soakGatewayToken = "gateway-token-of-the-soak"

const soakPolicy = `rules:
  - {effect: ask, tools: bash, args: {command: "*approved*"}}
  - {effect: allow, tools: run_command, commands: ["echo *", "sleep *"]}
  - {effect: allow, sources: "mcp:*"}
`

const counterScript = `
export const descriptor = {
  description: "Shows a counter.",
  widgets: [{name: "counter", props: {type: "object"}, state: {type: "object"}, tools: ["counter"], view: "<p>"}],
};
export default async function () {
  await tools.list_files({});
  return arena.widget("clicks", "counter", {at: Date.now()});
}`

var soakSteps = map[string]toolCall{
	"write":    {"write_file", object{"path": "notes.txt", "content": "one\ntwo\n"}},
	"edit":     {"edit_file", object{"path": "notes.txt", "old_text": "two", "new_text": "three"}},
	"read":     {"read_file", object{"path": "long.txt"}},
	"approved": {"bash", object{"command": "echo approved > out.txt"}},
	"sleep":    {"bash", object{"command": "sleep 60"}},
	"script":   {"counter", object{}},
	"stdio":    {"mcp_stdio_list_files", object{}},
	"http":     {"mcp_http_ping", object{}},
}

// soak is one server with the default store, sandbox and limits.
type soak struct {
	*client // of a session that lasts throughout
	metrics *node
	scraped string
	rounds  int
}

func newSoak(t *testing.T, length time.Duration) *soak {
	arenabin.Require(t, "bash")
	c := &cluster{t: t, model: &scriptedModel{further: soakSteps}, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4}}}
	c.model.expectHold() // which is never released
	provider := httptest.NewServer(c.model)
	t.Cleanup(provider.Close)
	arena := arenabin.New(t, "ARENA_MODEL=openai/scripted", "ARENA_API_BASE="+provider.URL, "ARENA_API_KEY=key-of-the-test",
		"ARENA_GATEWAY_TOKEN="+soakGatewayToken, "ARENA_METRICS_PORT=0")
	arena.Lifetime += length
	servers, err := json.Marshal(object{"mcpServers": object{
		"http":  object{"url": serveMCP(t)},
		"stdio": object{"command": arenabin.Path(t), "args": []string{"mcp", "--workspace", t.TempDir()}, "env": object{"ARENA_HOME": t.TempDir()}},
	}})
	c.must(err)
	for path, content := range map[string]string{
		filepath.Join(arena.Home, "mcp.json"):            string(servers),
		filepath.Join(arena.Home, "policy.yaml"):         soakPolicy,
		filepath.Join(arena.Home, "tools", "counter.js"): counterScript,
		// Sessions that have read this fill the cache of 32 MB early in the warm-up.
		filepath.Join(arena.Workspace, "long.txt"): strings.Repeat(strings.Repeat("word ", 20)+"\n", 1200),
	} {
		c.must(os.MkdirAll(filepath.Dir(path), 0o700))
		c.must(os.WriteFile(path, []byte(content), 0o600))
	}
	c.nodes = []*node{{installation: arena}}
	c.nodes[0].start()
	t.Cleanup(c.running.Wait)

	s := &soak{client: c.newSession(), metrics: new(node)}
	s.metrics.url.Store(&regexp.MustCompile(`metrics are at (\S+)/metrics`).FindStringSubmatch(c.nodes[0].process.Stderr())[1])
	if !await(s.ctx, func() bool {
		tools := s.insist("GET", s.api()+"/tools", nil, http.StatusOK).Raw
		return strings.Contains(tools, "mcp_http_") && strings.Contains(tools, "mcp_stdio_") && strings.Contains(tools, `"counter"`)
	}) {
		t.Fatalf("tools are missing: %s", c.nodes[0].process.Stderr())
	}
	s.listen(s.client)
	s.succeed("/calls", "counter")
	return s
}

func serveMCP(t *testing.T) (url string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "http"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ping"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return nil, object{"pong": true}, nil
	})
	listening := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(listening.Close)
	return listening.URL
}

// listen opens a stream that stays until the test ends.
func (s *soak) listen(to *client) {
	connected := make(chan struct{})
	s.running.Go(func() { to.stream(s.ctx, s.nodes[0], 0, func() { close(connected) }, func(event) bool { return true }) })
	select {
	case <-connected:
	case <-time.After(patience):
		s.t.Fatal("a stream does not open")
	}
}

// fetch reads a reply until it has said what is wanted, and hangs up if that is a stream.
func (s *soak) fetch(n *node, header http.Header, method, path string, body any, wanted string) string {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	if header == nil {
		header = http.Header{}
	}
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	response, err := s.open(ctx, n, header, method, path, body)
	if err != nil {
		s.complain(available, "%s %s: %v", method, path, err)
		return ""
	}
	defer response.Body.Close()
	var text strings.Builder
	streams, piece := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream"), make([]byte, 32<<10)
	for err == nil && (!streams || !strings.Contains(text.String(), wanted)) {
		var size int
		size, err = response.Body.Read(piece)
		text.Write(piece[:size])
	}
	if !strings.Contains(text.String(), wanted) || err != nil && err != io.EOF { //nolint:errorlint // Read returns it bare
		s.complain(available, "%s %s ended with %v, and without %s: %s", method, path, err, wanted, text.String())
	}
	return text.String()
}

// stopAtComplaints keeps a load that does not do its work from passing for a flat one.
func (s *soak) stopAtComplaints() {
	s.cluster.mu.Lock()
	defer s.cluster.mu.Unlock()
	if s.failAt(s.complaints); s.t.Failed() {
		s.t.FailNow()
	}
}
