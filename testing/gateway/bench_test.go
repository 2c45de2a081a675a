package gateway_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store/sqlite"
	"github.com/arena/arena/server"
)

type echo struct {
	Text string `json:"text"`
}

// BenchmarkCall times a tool that does nothing: behind the SDK's own server, through
// Arena's pipeline and SQLite log alone, and through the gateway, which has both.
func BenchmarkCall(b *testing.B) {
	ctx, folder := b.Context(), b.TempDir()
	db, err := sqlite.Open(ctx, filepath.Join(b.TempDir(), "arena.db"), sqlite.Options{})
	must(b, err)
	defer db.Close()
	gateway, err := server.NewGateway(server.GatewayOptions{Store: db})
	must(b, err)
	defer gateway.Close()
	rules, err := policy.New(policy.Options{Rules: policy.Defaults(policy.Environment{Unasked: server.GatewayUnasked})})
	must(b, err)
	host, err := agent.NewHost(ctx, agent.Options{Store: db, Equip: gateway.Equip(nil), Runtime: runtime.Options{
		Policy: rules, ToolExecutor: executor.Func("echo", "Echoes.", func(_ context.Context, in echo) (echo, error) { return in, nil }),
	}})
	must(b, err)
	defer host.Close(ctx)
	arena, err := server.New(server.Options{Host: host, Workspace: folder, Gateway: gateway, GatewayToken: token})
	must(b, err)

	bare := sdk.NewServer(&sdk.Implementation{Name: "bare"}, nil)
	sdk.AddTool(bare, &sdk.Tool{Name: "echo"}, func(_ context.Context, _ *sdk.CallToolRequest, in echo) (*sdk.CallToolResult, echo, error) {
		return nil, in, nil
	})
	b.Run("bare-server", func(b *testing.B) {
		callOverHTTP(b, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return bare }, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	})
	b.Run("pipeline-and-log", func(b *testing.B) {
		session, err := host.Create(ctx, agent.SessionOptions{Setup: agent.Setup{Workspace: folder}})
		must(b, err)
		for b.Loop() {
			must(b, session.Call(ctx, runtime.Call{Name: "echo", Params: json.RawMessage(`{"text":"hello"}`)}).Err())
		}
	})
	b.Run("gateway", func(b *testing.B) { callOverHTTP(b, arena) })
}

func callOverHTTP(b *testing.B, handler http.Handler) {
	site := httptest.NewServer(handler)
	defer site.Close()
	const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"hello"},"_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	header := http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"echo"},
	}
	for b.Loop() {
		request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, site.URL+"/mcp", strings.NewReader(body))
		must(b, err)
		request.Header = header
		reply, err := site.Client().Do(request)
		must(b, err)
		text, err := io.ReadAll(reply.Body)
		if reply.Body.Close(); err != nil || !strings.Contains(string(text), `"structuredContent":{"text":"hello"}`) {
			b.Fatalf("%s, %v", text, err)
		}
	}
}
