package main_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/testing/arenabin"
)

type args = map[string]any

func encode(value any) string {
	data, _ := json.Marshal(value) // of maps, strings and numbers
	return string(data)
}

// send makes one request. Headers are names and values in turn.
func send(t *testing.T, method, url, token, body string, headers ...string) *http.Response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func exchange(t *testing.T, method, url, token, body string, headers ...string) (status int, reply string) {
	t.Helper()
	response := send(t, method, url, token, body, headers...)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(data)
}

func request(t *testing.T, method, url, token, body string) string {
	t.Helper()
	_, reply := exchange(t, method, url, token, body)
	return reply
}

const newSession = `{"currentDate":"2030-01-01","timezone":"UTC"}`

// chat is a session of a running server.
type chat struct {
	SessionID, PublicAccessToken, TenantID, Error string

	t      *testing.T
	server *arenabin.Process
}

func createChat(t *testing.T, server *arenabin.Process, token string) chat {
	t.Helper()
	created := decode[chat](t, request(t, http.MethodPost, server.URL+"/api/chat/trigger-session", token, newSession))
	created.t, created.server = t, server
	return created
}

func (c chat) request(method, path, body string, headers ...string) string {
	c.t.Helper()
	_, reply := exchange(c.t, method, c.server.URL+"/api/chat/sessions/"+c.SessionID+path, c.PublicAccessToken, body, headers...)
	return reply
}

const pending = `"status":"pending"`

// call runs a tool outside a turn. The same id fetches the result of one that was pending.
func (c chat) call(id, tool string, params args) string {
	c.t.Helper()
	return c.request(http.MethodPost, "/calls", encode(args{"callId": id, "name": tool, "params": params}))
}

func (c chat) result(id, tool string, params args) (reply string) {
	c.t.Helper()
	until(c.t, "the call has ended", func() bool {
		reply = c.call(id, tool, params)
		return !strings.Contains(reply, pending)
	})
	return reply
}

// onlyApproval returns the one call that waits.
func onlyApproval(t *testing.T, arena *arenabin.Installation) agent.Request {
	t.Helper()
	requests := decode[[]agent.Request](t, succeeded(t, arena.Run("approvals", "list", "--json")).Stdout)
	if len(requests) != 1 {
		t.Fatalf("these wait for approval: %+v", requests)
	}
	return requests[0]
}

func callTool(arena *arenabin.Installation, tool string, params args, flags ...string) arenabin.Result {
	return arena.Run(append([]string{"tools", "call", tool, encode(params)}, flags...)...)
}
