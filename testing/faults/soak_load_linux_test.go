package faults_test

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// round uses every face at once, and returns when nothing runs.
func (s *soak) round() {
	s.rounds++
	var using sync.WaitGroup
	for _, use := range []func(){s.chat, s.cancelled, s.widget, s.gateway, []func(){s.daemon, s.agUI, s.aiSDK}[s.rounds%3]} {
		using.Go(use)
	}
	using.Wait()
}

// until follows a session from one event to the next that has this text, and hangs up there.
func (s *client) until(after int64, wanted string) (found event) {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	s.stream(ctx, s.nodes[0], after, func() {}, func(e event) bool {
		if gjson.Get(e.data, "output.status").Str == "error" {
			s.complain(available, "a call failed: %s", e.data)
		}
		found = e
		return !strings.Contains(e.data, wanted)
	})
	if !strings.Contains(found.data, wanted) {
		s.complain(available, "a stream ended at %s, before %s", found.data, wanted)
	}
	return found
}

func (s *client) succeed(route, tool string) {
	if r := s.insist("POST", s.api()+route, object{"name": tool, "params": object{}}, http.StatusOK); !r.Get("success").Bool() {
		s.complain(available, "%s failed: %s", tool, r.Raw)
	}
}

// chat leaves its session idle, or now and then waiting for an approval.
func (s *soak) chat() {
	c := s.newSession()
	c.send([][]string{{"write", "edit", "read", "approved"}, {"script", "stdio", "http", "read", "approved", stepShow}}[s.rounds%2]...)
	at := c.until(0, "text-delta")
	if at = c.until(at.id, "data-user-input-request"); s.rounds%10 == 0 {
		return
	}
	c.insist("POST", c.api()+"/approvals/"+gjson.Get(at.data, "data.requestId").Str, object{"decision": "allow"}, http.StatusAccepted)
	if end := c.until(at.id, "trigger:turn-complete"); gjson.Get(end.data, "status").Str != "success" {
		s.complain(available, "a turn failed: %s", end.data)
	}
	c.insist("GET", c.api()+"/workspace/out.txt", nil, http.StatusOK)
}

// cancelled stops a turn in a reply, a question or a command, and deletes its session.
func (s *soak) cancelled() {
	c := s.newSession()
	stop := [][2]string{{stepHold, "text-delta"}, {stepAsk, "waiting-for-input"}, {"sleep", "tool-running"}}[s.rounds%3]
	c.send(stop[0])
	at := c.until(0, stop[1])
	if s.rounds%2 == 0 { // else deleting must stop it
		c.insist("POST", c.api()+"/cancel", nil, http.StatusAccepted)
		c.until(at.id, "trigger:turn-complete")
	}
	c.insist("DELETE", c.api(), nil, http.StatusNoContent)
}

// widget works in the session that lasts, and whose stream stays open.
func (s *soak) widget() {
	const route = "/widgets/clicks"
	revision := s.insist("GET", s.api()+"/widgets", nil, http.StatusOK).Get(`widgets.#(widgetId=="clicks").revision`).Int()
	s.insist("PUT", s.api()+route+"/state", object{"revision": revision, "state": object{"round": s.rounds}}, http.StatusOK)
	s.succeed(route+"/calls", "counter")
	if s.rounds%5 == 0 {
		s.insist("DELETE", s.api()+route, nil, http.StatusNoContent)
		s.succeed("/calls", "counter")
	}
}

func (s *soak) rpc(method string, params object, wanted string) {
	s.fetch(s.nodes[0], bearer(soakGatewayToken), "POST", "/mcp", object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, wanted)
}

type gatewayAuthorization struct{ http.RoundTripper }

func (g gatewayAuthorization) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+soakGatewayToken)
	return g.RoundTripper.RoundTrip(r)
}

// gateway has one client that says goodbye, and others that leave a connection or an approval behind.
func (s *soak) gateway() {
	s.rpc("initialize", object{"protocolVersion": "2025-11-25", "capabilities": object{}, "clientInfo": object{"name": "gone", "version": "1"}}, "serverInfo")
	s.rpc("tools/call", object{"name": "run_command", "arguments": object{"command": "touch " + uuid.NewString()}}, "approval_required")
	transport := &mcp.StreamableClientTransport{Endpoint: *s.nodes[0].url.Load() + "/mcp", HTTPClient: &http.Client{Transport: gatewayAuthorization{s.http.Transport}}}
	connection, err := mcp.NewClient(&mcp.Implementation{Name: "polite"}, nil).Connect(s.ctx, transport, nil)
	if err != nil {
		s.complain(available, "connecting to the gateway: %v", err)
		return
	}
	defer connection.Close()
	for name, arguments := range map[string]object{"run_command": {"command": "echo hello"}, "mcp_http_ping": {}} {
		if result, err := connection.CallTool(s.ctx, &mcp.CallToolParams{Name: name, Arguments: arguments}); err != nil || result.IsError {
			s.complain(available, "%s through the gateway: %+v, %v", name, result, err)
		}
	}
}

const threadPlan = "plan(read show)"

// daemon closes every other session.
func (s *soak) daemon() {
	n := s.nodes[0]
	path := "/session/" + gjson.Get(s.fetch(n, nil, "POST", "/session", object{"sessionScope": "thread"}, "sessionId"), "sessionId").Str
	s.fetch(n, nil, "POST", path+"/prompt", object{"prompt": []object{{"type": "text", "text": threadPlan}}}, "promptId")
	s.fetch(n, http.Header{"Last-Event-Id": {"0"}}, "GET", path+"/events", nil, "turn_complete")
	if s.rounds%2 == 0 {
		s.fetch(n, nil, "DELETE", path, nil, "")
	}
}

func (s *soak) agUI() {
	message := object{"id": "1", "role": "user", "content": threadPlan}
	s.fetch(s.nodes[0], nil, "POST", "/api/ag-ui", object{"threadId": uuid.NewString(), "runId": "1", "messages": []object{message}}, "RUN_FINISHED")
}

func (s *soak) aiSDK() {
	message := object{"id": "1", "role": "user", "parts": []object{{"type": "text", "text": threadPlan}}}
	s.fetch(s.nodes[0], nil, "POST", "/api/ai-sdk", object{"id": uuid.NewString(), "message": message}, `"finishReason":"stop"`)
}

// hoard leaves streams open and a command running.
func (s *soak) hoard() {
	for range 8 {
		s.listen(s.client)
	}
	s.rpc("tools/call", object{"name": "run_command", "arguments": object{"command": "sleep 60", "background": true}}, "command_id")
}
