package gateway_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/testing/arenabin"
)

const token = "token-of-the-test"

// node22 returns a Node that the suite runs on: node itself, or else node22.
func node22(t *testing.T) string {
	if exec.CommandContext(t.Context(), "node", "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)").Run() == nil {
		return "node"
	}
	arenabin.Require(t, "node22")
	return "node22"
}

// serveFixture starts the Go SDK's fixture server on loopback, and returns its URL.
func serveFixture(t *testing.T, program string, stateless bool) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().String()
	must(t, free.Close())
	fixture := exec.CommandContext(t.Context(), program, "-http="+address, fmt.Sprint("-stateless=", stateless))
	must(t, fixture.Start())
	t.Cleanup(func() { _ = fixture.Wait() })
	// It announces its address before it listens, so there is no event to wait for.
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			must(t, connection.Close())
			return "http://" + address + "/mcp"
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// withToken stands in for a client's settings, since the suite sends no token. Host and Origin pass as they are.
func withToken(t *testing.T, server string) string {
	target, err := url.Parse(server)
	must(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		// Read ahead: once a reply starts, net/http closes the request's body, and a
		// proxy that is still at it then breaks the reply off.
		if body, err := io.ReadAll(r.In.Body); err == nil && len(body) > 0 {
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL + "/mcp"
}

func failedChecks(t *testing.T, reports string) string {
	files, err := filepath.Glob(filepath.Join(reports, "*", "checks.json"))
	must(t, err)
	var lines strings.Builder
	for _, file := range files {
		checks, err := os.ReadFile(file)
		must(t, err)
		for _, check := range gjson.ParseBytes(checks).Array() {
			if status := check.Get("status").Str; status == "FAILURE" || status == "WARNING" {
				fmt.Fprintf(&lines, "%s %s: %s\n", status, check.Get("id"), check.Get("errorMessage"))
			}
		}
	}
	return lines.String()
}

func TestConformance(t *testing.T) {
	node := node22(t)
	arenabin.InstallPackages(t, ".")
	fixture := filepath.Join(t.TempDir(), "fixture.exe")
	run(t, exec.CommandContext(t.Context(), "go", "build", "-o", fixture, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server"))
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel() // most scenarios wait rather than work
			arena := arenabin.New(t, "ARENA_GATEWAY_TOKEN="+token, "ARENA_REQUIRE_APPROVAL=false", "ARENA_GATEWAY_PLAIN_NAMES=true")
			config := fmt.Sprintf(`{"mcpServers": {"fixture": {"url": %q}}}`, serveFixture(t, fixture, version == "2026-07-28"))
			must(t, os.WriteFile(filepath.Join(arena.Home, "mcp.json"), []byte(config), 0o600))
			address := withToken(t, arena.Serve().URL)
			awaitTool(t, address, "test_simple_text")
			reports := t.TempDir()
			suite := exec.CommandContext(t.Context(), node, "node_modules/@modelcontextprotocol/conformance/dist/index.js", "server",
				"-o", reports, "--url", address, "--requirements", version, "--expected-failures", "testdata/expected-failures-"+version+".yaml")
			suite.Env = append(arenabin.SystemEnv(), "NO_COLOR=1")
			output, err := suite.CombinedOutput()
			if _, summary, _ := strings.Cut(string(output), "=== SUMMARY ==="); err != nil || summary == "" {
				t.Errorf("%v\n%s\n%s", err, cmp.Or(summary, string(output)), failedChecks(t, reports))
			} else {
				t.Log(summary, failedChecks(t, reports))
			}
		})
	}
}
