package main_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
	"github.com/arena/arena/testing/pgtest"
)

// eventuallyGets polls an address until its reply has a text.
func eventuallyGets(t *testing.T, url, text string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if reply := request(t, http.MethodGet, url, "", ""); strings.Contains(reply, text) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("%s gives %.2000s", url, reply)
		}
	}
}

func TestMetricsSpansAndLogsTellOfATurnAndNoSecret(t *testing.T) {
	const secret = "made-up-secret"
	exports := make(chan string, 100)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // what is missing fails the test
		exports <- r.URL.Path + " " + r.Header.Get("X-Key") + " " + string(body)
	}))
	defer collector.Close()
	arena, _ := scripted(t, arenatest.Call("write_file", map[string]string{"path": "a", "content": secret}), arenatest.Say("Done."))
	arena.Env = append(arena.Env, "ARENA_METRICS_PORT=0", "ARENA_LOG_FORMAT=json", "ARENA_DEBUG=true", "SOME_TOKEN="+secret,
		"OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_EXPORTER_OTLP_HEADERS=x-key=a%20b")
	server := arena.Serve()
	contains(t, request(t, http.MethodGet, server.URL+"/query?q="+secret, "", ""), "Done.")
	metrics := regexp.MustCompile(`http://\S+/metrics`).FindString(server.Stderr())
	eventuallyGets(t, metrics, `arena_turn_duration_seconds_count{outcome="success"} 1`)
	eventuallyGets(t, metrics, `arena_tool_call_duration_seconds_count{tool="write_file",outcome="success"} 1`)
	wantStatus(t, http.StatusForbidden, http.MethodGet, metrics, "", "", "Host", "other.example")
	wantStatus(t, http.StatusForbidden, http.MethodGet, metrics, "", "", "Origin", "https://other.example")

	log, spans := succeeded(t, server.Stop(os.Interrupt)).Stderr, ""
	for len(exports) > 0 {
		spans += <-exports
	}
	contains(t, spans, "/v1/traces a b {", `"invoke_agent"`, `"execute_tool write_file"`, `"chat`)
	if line := regexp.MustCompile(`.*"turn\.end".*`).FindString(log); gjson.Get(line, "outcome").Str != "success" {
		t.Errorf("the turn's end is not in the log:\n%s", log)
	}
	if strings.Contains(log+spans, secret) || strings.Contains(log, "code=") {
		t.Errorf("a secret is in:\n%s\n%s", log, spans)
	}
}

func TestSIGTERMDrains(t *testing.T) {
	begun, gate := make(chan struct{}), make(chan struct{})
	arena, _ := scripted(t, arenatest.Do(func() { close(begun) }).Then(arenatest.WaitFor(gate), arenatest.Say("Finished.")))
	arena.Env = append(arena.Env, "ARENA_DRAIN=1m")
	server := arena.Serve()
	eventuallyGets(t, server.URL+"/readyz", `"ready"`)
	reply, err := http.Get(server.URL + "/query?q=Hi")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	<-begun
	ended := make(chan arenabin.Result)
	go func() { ended <- server.Stop(syscall.SIGTERM) }()
	eventuallyGets(t, server.URL+"/readyz", "shutting down")
	eventuallyGets(t, server.URL+"/health", `"ok"`)
	close(gate)
	lines, _ := io.ReadAll(reply.Body) // what is missing fails the test
	contains(t, string(lines), "Finished.", `"status":"success"`)
	succeeded(t, <-ended)
}

func TestAnOutageIsA503ThatPasses(t *testing.T) {
	database := pgtest.Start(t)
	server := arenabin.New(t, "ARENA_DATABASE_URL="+database.NewDatabase(t)).Serve()
	created := createChat(t, server, "")
	messages := "/api/chat/sessions/" + created.SessionID + "/messages"
	database.Stop()
	for _, path := range []string{"/readyz", messages} {
		reply, err := http.Get(server.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(reply.Body) // what is missing fails the test
		reply.Body.Close()
		if reply.StatusCode != http.StatusServiceUnavailable || reply.Header.Get("Retry-After") == "" || strings.Contains(string(body), "127.0.0.1") {
			t.Errorf("%s gave a stranger %s with %v: %s", path, reply.Status, reply.Header, body)
		}
	}
	eventuallyGets(t, server.URL+"/health", `"ok"`)
	database.Resume()
	eventuallyGets(t, server.URL+"/readyz", `"ready"`)
	contains(t, request(t, http.MethodGet, server.URL+messages, created.PublicAccessToken, ""), `"messages"`)
	contains(t, server.Stderr(), "cannot use the database 127.0.0.1")
}
