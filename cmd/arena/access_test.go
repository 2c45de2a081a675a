package main_test

import (
	"maps"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/testing/arenabin"
)

func rotate(t *testing.T, arena *arenabin.Installation, args ...string) string {
	t.Helper()
	return strings.TrimSpace(succeeded(t, arena.Run(append([]string{"token", "rotate"}, args...)...)).Stdout)
}

func wantStatus(t *testing.T, want int, method, url, token, body string, headers ...string) {
	t.Helper()
	if status, reply := exchange(t, method, url, token, body, headers...); status != want {
		t.Errorf("%s %s %q gave %d %s, want %d", method, url, headers, status, reply, want)
	}
}

func TestEachCredentialOpensOnlyItsOwnRoutes(t *testing.T) {
	arena := arenabin.New(t, "ARENA_TOKEN=api", "ARENA_GATEWAY_TOKEN=gateway", "ARENA_FAILED_SIGN_INS_PER_MINUTE=1000")
	server := arena.Serve()
	mine := createChat(t, server, "api")
	tokens := map[string]string{
		"none": "", "api": "api", "gateway": "gateway", "operator": rotate(t, arena, "operator"),
		"session": mine.PublicAccessToken, "another session": createChat(t, server, "api").PublicAccessToken,
	}
	paths := strings.NewReplacer(" S", " /api/chat/sessions/"+mine.SessionID, " RT", " /ai-proxy/realtime/v1/sessions/"+mine.SessionID, " O", " /api/operator")
	for _, group := range []struct {
		owners []string
		routes string
	}{
		{[]string{"api"}, "GET /query, POST /query, POST /api/ag-ui, POST /api/ag-ui/a/cancel, " +
			"POST /api/ai-sdk, GET /api/ai-sdk/a/stream, GET /api/ai-sdk/a/messages, POST /api/ai-sdk/a/cancel"},
		{[]string{"api"}, "GET /capabilities, POST /workspaces, GET /workspace/a/sessions, GET /workspaces/a/sessions, " +
			"GET /workspaces/a/session/a/transcript, POST /session, DELETE /session/a, GET /session/a/events, GET /session/a/status, " +
			"GET /session/a/transcript, POST /session/a/prompt, POST /session/a/continue, POST /session/a/cancel, POST /session/a/model, " +
			"POST /session/a/permission/a, POST /session/a/load, POST /session/a/resume, POST /permission/a, POST /standalone/sessions, " +
			"GET /standalone/sessions/a, POST /standalone/sessions/a/load, POST /standalone/sessions/a/resume, " +
			"GET /file, GET /file/bytes, GET /stat, GET /list, POST /file/write, POST /file/edit, GET /workspaces/a/file, " +
			"GET /workspaces/a/file/bytes, GET /workspaces/a/stat, GET /workspaces/a/list, POST /workspaces/a/file/write, POST /workspaces/a/file/edit"},
		{[]string{"gateway"}, "POST /mcp, GET /mcp, DELETE /mcp"},
		{[]string{"api", "operator"}, "POST /api/chat/trigger-session, GET /api/chat/sessions, POST /api/playground, POST S/open"},
		{[]string{"session"}, "GET S/messages, GET S/widgets, GET S/requests, GET S/tools, GET S/files, GET S/workspace/a, POST S/calls, " +
			"POST S/approvals/a, POST S/input-response, POST S/cancel, POST S/uploads, POST S/previews, POST RT/in/append, GET RT/out, " +
			"GET S/widgets/a, PUT S/widgets/a/state, PUT S/widgets/a/context, POST S/widgets/a/calls, DELETE S/widgets/a/grant, " +
			"GET S/status, POST S/queue, DELETE S/queue, DELETE S/queue/a, POST S/resume-queue, POST S/continue, POST S/compact, " +
			"POST S/widgets/a/view, POST S/widgets/a/resume, DELETE S/widgets/a, POST /api/chat/trigger-token"},
		// Starting a tunnel is left to the console's own tests, which have a stand-in for it.
		{[]string{"operator"}, "POST O/workspaces/a/calls, GET O/commands, GET O/commands/a/output, GET O/commands/a/download, POST O/commands/a/stop, " +
			"GET O/workspaces/a/todos, POST O/workspaces/a/todos, PATCH O/workspaces/a/todos/a, DELETE O/workspaces/a/todos/a, DELETE O/workspaces/a/notes, " +
			"GET O/workspaces/a/memories, POST O/workspaces/a/memories/a, PATCH O/workspaces/a/memories/a/a, DELETE O/workspaces/a/memories/a/a, " +
			"GET O/workspaces/a/skills, POST O/skills, GET O/skills/a, PATCH O/skills/a, DELETE O/skills/a, GET O/tools, POST O/tools/trust, " +
			"GET O/policy, POST O/workspaces/a/policy/check, GET O/settings, PUT O/settings/a, DELETE O/settings/a, GET O/connection, " +
			"GET O/tunnel, POST O/tunnel/stop, DELETE O/tunnel/token"},
		// From here on a route may end what it was opened with, so the order matters.
		{[]string{"session", "api", "operator"}, "PATCH S, DELETE S"},
		{[]string{"operator"}, "GET O/sessions, GET O/requests, POST O/sessions/a/requests/a, GET O/audit, GET O/rules, DELETE O/rules/a, " +
			"GET O/workspaces, POST O/workspaces, DELETE O/workspaces/a, PUT O/workspaces/a/primary, PUT O/workspaces/a/trust, DELETE O/workspaces/a/trust, " +
			"GET O/tokens/gateway, POST O/tokens/gateway/rotate, POST O/sign-out, POST O/tokens/operator/rotate"},
	} {
		strangers := slices.DeleteFunc(slices.Collect(maps.Keys(tokens)), func(name string) bool { return slices.Contains(group.owners, name) })
		for route := range strings.SplitSeq(paths.Replace(group.routes), ", ") {
			method, path, _ := strings.Cut(route, " ")
			for _, name := range slices.Concat(strangers, group.owners) {
				response := send(t, method, server.URL+path, tokens[name], encode(args{"sessionId": mine.SessionID}))
				response.Body.Close() // an event stream has no end to read to
				status := response.StatusCode
				if refused := status == http.StatusUnauthorized || status == http.StatusForbidden; refused == slices.Contains(group.owners, name) {
					t.Errorf("%s with the token %q gave %d", route, name, status)
				}
			}
		}
	}
}

func TestSignInLinkAndRotation(t *testing.T) {
	arena := arenabin.New(t, "ARENA_GATEWAY_TOKEN=configured-one")
	server := arena.Serve()
	link := regexp.MustCompile(regexp.QuoteMeta(server.URL) + `/\S+`).FindString(server.Stderr())
	wantStatus(t, http.StatusSeeOther, http.MethodGet, link, "", "")
	wantStatus(t, http.StatusUnauthorized, http.MethodGet, link, "", "")

	gateway := server.URL + "/api/operator/tokens/gateway"
	first := rotate(t, arena, "operator")
	contains(t, request(t, http.MethodGet, gateway, first, ""), "configured-one")
	second := decode[struct{ Token string }](t, rotate(t, arena, "operator", "--json")).Token
	wantStatus(t, http.StatusUnauthorized, http.MethodGet, gateway, first, "")
	rotated := rotate(t, arena, "gateway", "--now")
	contains(t, request(t, http.MethodGet, gateway, second, ""), `"`+rotated+`"`, "rotated")
}

func TestAllowListsAndRateLimits(t *testing.T) {
	server := arenabin.New(t, "ARENA_ALLOWED_ORIGINS=https://a.example, https://b.example", "ARENA_ALLOWED_HOSTS=arena.example",
		"ARENA_LOCAL_SESSIONS_PER_MINUTE=1").Serve()
	health, create := server.URL+"/health", "/api/chat/trigger-session"
	wantStatus(t, http.StatusOK, http.MethodGet, health, "", "", "Origin", "https://b.example")
	wantStatus(t, http.StatusForbidden, http.MethodGet, health, "", "", "Origin", "https://c.example")
	wantStatus(t, http.StatusOK, http.MethodGet, health, "", "", "Host", "arena.example")
	wantStatus(t, http.StatusForbidden, http.MethodGet, health, "", "", "Host", "other.example")
	wantStatus(t, http.StatusOK, http.MethodPost, server.URL+create, "", newSession)
	wantStatus(t, http.StatusTooManyRequests, http.MethodPost, server.URL+create, "", newSession)

	server = arenabin.New(t, "ARENA_TOKEN=api", "ARENA_REMOTE_SESSIONS_PER_MINUTE=1", "ARENA_FAILED_SIGN_INS_PER_MINUTE=1").Serve()
	for token, first := range map[string]int{"api": http.StatusOK, "wrong": http.StatusUnauthorized} {
		wantStatus(t, first, http.MethodPost, server.URL+create, token, newSession, "Via", "proxy")
		wantStatus(t, http.StatusTooManyRequests, http.MethodPost, server.URL+create, token, newSession, "Via", "proxy")
	}
}

func TestConnectionsAreLimited(t *testing.T) {
	server := arenabin.New(t, "ARENA_MAX_CONNECTIONS=1").Serve()
	held, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	wantStatus(t, http.StatusServiceUnavailable, http.MethodPost, server.URL+"/api/chat/trigger-session", "", newSession)
	contains(t, server.Stop(os.Kill).Stderr, "ARENA_MAX_CONNECTIONS")
}
