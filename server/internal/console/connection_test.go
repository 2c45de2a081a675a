//go:build unix

package console_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server"
	"github.com/arena/arena/testing/arenabin"
)

func TestTheConnectionIsAlwaysTheCurrentOne(t *testing.T) {
	s := newSite(t, nil)
	now := s.get("connection").is(200, "url", s.url+"/mcp", "source", "configured", "client.@fromstr.mcpServers.arena.headers.Authorization", "Bearer "+gatewayToken)
	if !strings.HasPrefix(now.at("prompt"), "SECRET") {
		t.Errorf("the prompt is not marked: %.80s", now.at("prompt"))
	}
	s.get("connection?address=public").says(409, "no public address")
	s.get("connection?address=moon").is(400)
	s.get("connection?workspace=none").is(404)

	s.do("PUT", "settings/ARENA_GATEWAY_PUBLIC_HOST", object{"value": "https://MCP.example.com/mcp"}).is(204)
	token, other := s.do("POST", "tokens/gateway/rotate", nil).at("token"), s.addWorkspace().ID
	s.get("connection?workspace="+other).is(200, "url", "https://mcp.example.com/mcp?workspace="+other, "token", token)
	s.get("connection?address=local").is(200, "url", s.url+"/mcp")
	s.send("POST", s.url+"/mcp", token, "mcp.example.com", toolCall("list_files", nil)).is(200)
	s.send("GET", s.url+"/api/operator/connection", s.token, "mcp.example.com", nil).is(403)
}

func TestThePromptsBridgeWorks(t *testing.T) {
	arenabin.Require(t, "python3", "bash")
	s, scratch := newSite(t, nil), t.TempDir()
	_, script, _ := strings.Cut(s.get("connection").at("prompt"), "```python\n")
	script, _, _ = strings.Cut(script, "```")
	write(scratch, "arena.py", script)
	bridge := func(status int, input string, args ...string) reply {
		t.Helper()
		// Without its site packages, Python has only the standard library.
		python := exec.CommandContext(t.Context(), "python3", append([]string{"-I", "-S", "arena.py"}, args...)...)
		python.Dir, python.Stdin = scratch, strings.NewReader(input)
		output, _ := python.CombinedOutput()
		return reply{t, python.ProcessState.ExitCode(), string(output)}.is(status)
	}
	bridge(0, "").says(0, "run_command\n")
	bridge(0, "", "get_task_briefing").is(0, "workspace", s.dir)
	bridge(0, `{"path": "a.txt", "content": "你好"}`, "write_file", "-")

	id := bridge(0, "", "run_command", `{"command": "cat a.txt"}`).is(0, "status", "approval_required").at("approval_id")
	s.do("POST", "sessions/"+s.get("requests").at("requests.0.sessionId")+"/requests/"+id, object{"decision": "allow"}).is(202)
	bridge(0, "", "run_command", `{"command": "cat a.txt", "approval_id": "`+id+`"}`).is(0, "output", "你好")

	bridge(1, "", "read_file", `{"path": "none.txt"}`).says(1, "none.txt")
	bridge(1, "", "read_file", "{").says(1, "not JSON")
	s.do("POST", "tokens/gateway/rotate", object{"immediately": true}).is(200)
	bridge(1, "", "get_task_briefing").says(1, "HTTP 401")
}

func TestAConsoleLinkIsOnlyForAServerOnTheSameStore(t *testing.T) {
	s := newSite(t, nil)
	address := must(url.Parse(s.url))
	link := must(server.ConsoleLink(t.Context(), s.host.Store(), address.Host))
	response := must(s.client.Transport.RoundTrip(must(http.NewRequest(http.MethodGet, link, nil)))) //nolint:bodyclose // it is, below
	defer response.Body.Close()
	if response.Header.Get("Location") != "/?page=console" || len(response.Cookies()) != 1 {
		t.Errorf("the link gave %v", response.Header)
	}

	relay := httputil.NewSingleHostReverseProxy(address)
	relay.Transport = s.client.Transport
	another := httptest.NewServer(relay)
	defer another.Close()
	_, relayed := server.ConsoleLink(t.Context(), s.host.Store(), another.Listener.Addr().String())
	_, foreign := server.ConsoleLink(t.Context(), store.NewMemory(), address.Host)
	if !errors.Is(relayed, arenaerr.NotFound) || !errors.Is(foreign, arenaerr.NotFound) {
		t.Errorf("another port gave %v, and another store %v", relayed, foreign)
	}
}
