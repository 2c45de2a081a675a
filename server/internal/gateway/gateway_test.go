package gateway_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/settings"
	"github.com/arena/arena/server/internal/workspaces"
	"github.com/arena/arena/widget"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type world struct {
	*testing.T
	*gateway.Face
	host     *agent.Host
	upstream map[string]*sdk.Server
	client   *sdk.ClientSession
	updated  chan string
	relisted chan bool
}

// newUpstream has the resource note://today, and a tool that asks for a name.
func newUpstream(name string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: name}, &sdk.ServerOptions{
		SubscribeHandler:   func(context.Context, *sdk.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *sdk.UnsubscribeRequest) error { return nil },
	})
	server.AddResource(&sdk.Resource{URI: "note://today", Name: "today"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: name}}}, nil
	})
	server.AddTool(&sdk.Tool{Name: "greet", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		answer, err := r.Session.Elicit(ctx, &sdk.ElicitParams{Message: "Who?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`)})
		if err != nil {
			return nil, err
		}
		return &sdk.CallToolResult{StructuredContent: answer.Content, Content: []sdk.Content{&sdk.ResourceLink{URI: "note://today", Name: "today"}}}, nil
	})
	return server
}

// newWorld has two upstream servers with a handshake, and a client of some version.
func newWorld(t *testing.T, version string, ttl time.Duration) *world {
	t.Parallel()
	w := &world{T: t, upstream: map[string]*sdk.Server{}, updated: make(chan string, 1), relisted: make(chan bool, 100)}
	kept, ctx := store.NewMemory(), t.Context()
	var servers []mcp.Server
	for _, name := range []string{"east", "west"} {
		server := newUpstream(name)
		site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
		t.Cleanup(site.Close)
		w.upstream[name], servers = server, append(servers, mcp.Server{Name: name, URL: site.URL})
	}
	var connected *mcp.Client
	var err error
	w.Face, err = gateway.New(gateway.Options{Store: kept, Upstream: func() []*mcp.Client { return []*mcp.Client{connected} }})
	must(t, err)
	rules, err := policy.New(policy.Options{Rules: policy.Defaults(policy.Environment{Unasked: gateway.Unasked})})
	must(t, err)
	w.host, err = agent.NewHost(ctx, agent.Options{
		Store: kept, ApprovalTTL: ttl, Runtime: runtime.Options{ToolExecutor: new(executor.Mux), Policy: rules},
		Equip: func(ctx context.Context, _ *agent.Session) (agent.Equipment, error) { return w.Equip(ctx) },
	})
	must(t, err)
	connected, err = mcp.Connect(context.WithoutCancel(ctx), mcp.Options{Servers: servers, Tools: w.host.Tools(), Pins: trust.New(kept)})
	must(t, err)
	t.Cleanup(func() { connected.Close() })
	must(t, connected.Ready(ctx))
	folders, err := workspaces.New(kept, t.TempDir())
	must(t, err)
	w.Attach(w.host, folders)
	site := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) { _ = w.Routes()[1].Handle(reply, r, auth.Caller{}) }))
	t.Cleanup(func() {
		_ = w.client.Close()
		must(t, w.host.Close(context.Background()))
		must(t, w.Close())
		site.Close()
	})
	w.client, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"name": "Ada"}}, nil
		},
		ResourceUpdatedHandler: func(_ context.Context, r *sdk.ResourceUpdatedNotificationRequest) { w.updated <- r.Params.URI },
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { w.relisted <- true },
	}).Connect(ctx, &sdk.StreamableClientTransport{Endpoint: site.URL}, &sdk.ClientSessionOptions{ProtocolVersion: version})
	must(t, err)
	return w
}

// expect checks a reply's JSON for some parts.
func (w *world) expect(reply any, parts ...string) {
	w.Helper()
	text, err := json.Marshal(reply)
	must(w.T, err)
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			w.Errorf("got %s, want %s", text, part)
		}
	}
}

func (w *world) call(name string, arguments map[string]any) *sdk.CallToolResult {
	w.Helper()
	result, err := w.client.CallTool(w.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	must(w.T, err)
	return result
}

// approve returns the arguments that repeat the one waiting call.
func (w *world) approve() (map[string]any, *agent.Session) {
	w.Helper()
	pending, err := w.host.Pending(w.Context())
	if err != nil || len(pending) != 1 {
		w.Fatal(pending, err)
	}
	session, err := w.host.Open(w.Context(), pending[0].Session)
	must(w.T, err)
	must(w.T, session.Approve(w.Context(), pending[0].RequestID, true, "operator"))
	return map[string]any{"approval_id": pending[0].RequestID}, session
}

func TestAnUpstreamQuestionReachesAClientOfEitherGeneration(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			w := newWorld(t, version, 0)
			w.expect(w.call("mcp_west_greet", nil), "approval_required")
			again, _ := w.approve()
			w.expect(w.call("mcp_west_greet", again), `"structuredContent":{"name":"Ada"}`, `"uri":"arena://west/note://today"`)

			must(t, w.Settings.Set(t.Context(), settings.RequireApproval, "false"))
			w.expect(w.call("mcp_east_greet", nil), "Ada")
		})
	}
}

func TestResourcesOfSeveralServersStayApart(t *testing.T) {
	w := newWorld(t, "2025-11-25", 0)
	const address = "arena://west/note://today"
	list, err := w.client.ListResources(t.Context(), nil)
	must(t, err)
	w.expect(list, "arena://east/note://today", address)
	read, err := w.client.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: address})
	must(t, err)
	w.expect(read, `"text":"west"`, address)
	for _, absent := range []string{"note://today", "arena://west/note://never", "ui://west/absent"} {
		if _, err := w.client.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: absent}); err == nil || !strings.Contains(err.Error(), "not found") {
			t.Errorf("%s: got %v", absent, err)
		}
	}
	must(t, w.client.Subscribe(t.Context(), &sdk.SubscribeParams{URI: address}))
	must(t, w.upstream["west"].ResourceUpdated(t.Context(), &sdk.ResourceUpdatedNotificationParams{URI: "note://today"}))
	w.expect(<-w.updated, address)
}

func TestASubscriptionOutlivesItsServersConnection(t *testing.T) {
	w := newWorld(t, "2025-11-25", 0)
	const address = "arena://west/note://today"
	must(t, w.client.Subscribe(t.Context(), &sdk.SubscribeParams{URI: address}))
	for session := range w.upstream["west"].Sessions() {
		must(t, session.Close())
	}
	w.expect(<-w.updated, address) // a change may have been missed
	must(t, w.upstream["west"].ResourceUpdated(t.Context(), &sdk.ResourceUpdatedNotificationParams{URI: "note://today"}))
	w.expect(<-w.updated, address)
}

// addPanel adds the tool show, whose widget may call the tool poll.
func (w *world) addPanel() {
	w.Helper()
	show := executor.Func("show", "", func(context.Context, struct{}) (widget.Config, error) {
		return widget.NewConfig("p", "panel", struct{}{})
	})
	poll := executor.Func("poll", "", func(context.Context, struct{}) (string, error) { return "polled", nil })
	poll.Hints.WidgetOnly = true
	must(w.T, w.host.WidgetTypes().Declare(widget.Type{Name: "panel", Tools: []string{"poll"}}))
	must(w.T, w.host.Tools().Add(show))
	must(w.T, w.host.Tools().Add(poll))
}

func TestAFullSessionIsSucceededAndKeepsItsApprovalsAndViews(t *testing.T) {
	w := newWorld(t, "2026-07-28", 0)
	w.RenewSessionsAfter(3)
	w.addPanel()
	w.call("mcp_west_greet", nil)
	again, first := w.approve()
	w.expect(w.call("poll", nil), "serves a view")
	w.expect(w.call("show", nil), "panel")

	asked, err := json.Marshal(w.call("mcp_east_greet", nil))
	if must(t, err); !strings.Contains(string(asked), "approval_required") || strings.Contains(string(asked), first.ID()) {
		t.Errorf("got %s, want a request in another session than %s", asked, first.ID())
	}
	w.expect(w.call("mcp_west_greet", again), "Ada")
	w.expect(w.call("mcp_west_greet", again), "has been used")
	w.expect(w.call("poll", nil), "polled")
}

func TestAStoredShellReachesConnectedClients(t *testing.T) {
	w := newWorld(t, "2025-11-25", 0)
	w.call("get_task_briefing", nil)
	<-w.relisted // the first list
	must(t, w.Settings.Set(t.Context(), settings.Shell, "sh"))
	<-w.relisted
	tools, err := w.client.ListTools(t.Context(), nil)
	must(t, err)
	w.expect(tools, "Commands run in sh.")
}

func TestAnApprovalThatIsNotUsedExpires(t *testing.T) {
	w := newWorld(t, "2026-07-28", 2*time.Second)
	w.call("mcp_west_greet", nil)
	again, session := w.approve()
	for _, err := range session.Follow(t.Context(), 0) {
		must(t, err)
		for audited, err := range w.host.Audit(t.Context(), agent.AuditQuery{Session: session.ID()}) {
			must(t, err)
			w.expect(audited, `"outcome":"denied"`)
			w.expect(w.call("mcp_west_greet", again), "expired", `"isError":true`)
			return
		}
	}
}
