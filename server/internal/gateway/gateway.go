// Package gateway is the face for MCP clients. Each call goes through the pipeline
// and the log of a session without a conversation, one for each workspace.
package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/memory"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/settings"
	"github.com/arena/arena/server/internal/workspaces"
)

const (
	appsExtension = "io.modelcontextprotocol/ui"
	appMediaType  = "text/html;profile=mcp-app"
	logLevelKey   = "io.modelcontextprotocol/logLevel"
	// firstStatelessVersion is the oldest revision that has no handshake.
	firstStatelessVersion = "2026-07-28"

	instructions = "Arena lets you work on the user's own machine. Call get_task_briefing first: it names the workspace, the shell and the rules."
)

// Options are server.GatewayOptions, and are described there.
type Options struct {
	Store        store.Settings
	Getenv       func(name string) string
	Sandbox      *sandbox.Sandbox
	Home         string
	SkillFolders []string
	SkillLibrary *skill.Library
	Upstream     func() []*mcp.Client
	Logger       *slog.Logger
}

// Face serves MCP. It is safe for concurrent use once it is attached.
type Face struct {
	Options
	Settings *settings.Settings
	Commands *command.Manager // a command's owner is its workspace's folder
	Todos    *todo.Board      // a scope is a workspace's folder
	Memories *memory.Bank     // and so is a project

	BuiltinApp string // the page that draws the built-in widgets

	host    *agent.Host
	folders *workspaces.Registry

	open    context.Context // ends at Disconnect
	end     context.CancelFunc
	work    sync.WaitGroup
	started func() *transports // nothing is built until a client comes

	own      ownTools
	catalog  catalog
	sessions Sessions
	watches  watches
	peers    sync.Map // of *peer, by the id of a running call
	parked   sync.Map // of *peer, by the state that its client will send back
}

// New returns a face, which is attached before use and closed after it.
func New(options Options) (_ *Face, err error) {
	if options.Store == nil {
		return nil, arenaerr.Configuration.Errorf("server.GatewayOptions.Store is required")
	}
	if options.Getenv == nil {
		options.Getenv = func(string) string { return "" }
	}
	if options.Upstream == nil {
		options.Upstream = func() []*mcp.Client { return nil }
	}
	options.Logger = cmp.Or(options.Logger, slog.Default())
	f := &Face{Options: options, Todos: todo.New(options.Store), Memories: memory.New(options.Store)}
	if f.Settings, err = settings.New(options.Store, options.Getenv); err != nil {
		return nil, err
	}
	if f.Commands, err = command.NewManager(command.Options{Sandbox: options.Sandbox, OfferUnsandboxed: true}); err != nil {
		return nil, err
	}
	f.open, f.end = context.WithCancel(context.Background())
	f.started = sync.OnceValue(f.start)
	return f, nil
}

// Attach gives the face the host whose sessions it equips, and its workspaces.
func (f *Face) Attach(host *agent.Host, folders *workspaces.Registry) {
	f.host, f.folders = host, folders
}

func (f *Face) start() *transports {
	capabilities := &sdk.ServerCapabilities{
		Tools:     &sdk.ToolCapabilities{ListChanged: true},
		Resources: &sdk.ResourceCapabilities{Subscribe: true},
		Prompts:   &sdk.PromptCapabilities{},
		Logging:   &sdk.LoggingCapabilities{}, //nolint:staticcheck // upstream servers still log
	}
	capabilities.AddExtension(appsExtension, map[string]any{})
	server := sdk.NewServer(&sdk.Implementation{Name: "arena", Title: "Arena", Version: runtime.Version()}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: capabilities,
		SubscribeHandler: f.subscribe, UnsubscribeHandler: f.unsubscribe,
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { *c = private },
	})
	server.AddReceivingMiddleware(f.intercept)
	f.catalog.mu.Lock()
	defer f.catalog.mu.Unlock()
	if f.catalog.server = server; f.open.Err() == nil {
		f.work.Go(f.announceChanges)
	}
	return newTransports(server)
}

// private keeps answers out of shared caches, since a token was needed for them.
var private = sdk.Cacheable{CacheScope: "private"}

// intercept answers what the SDK's own fixed lists cannot.
func (f *Face) intercept(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		switch r := request.(type) {
		case *sdk.ListToolsRequest:
			return f.listTools(ctx, r, func() (sdk.Result, error) { return next(ctx, method, r) })
		case *sdk.CallToolRequest:
			if err := f.resolveName(ctx, r.Params); err != nil {
				return nil, err
			}
		case *sdk.ListPromptsRequest:
			return f.listPrompts(ctx, r)
		case *sdk.GetPromptRequest:
			return f.getPrompt(ctx, r)
		case *sdk.ListResourcesRequest:
			return f.listResources(ctx, r)
		case *sdk.ListResourceTemplatesRequest:
			return f.listTemplates(ctx, r)
		case *sdk.ReadResourceRequest:
			return f.readResource(ctx, r)
		}
		return next(ctx, method, request)
	}
}

// complete marks a result as final, in a field that the SDK does not export.
func complete[Result any](version string) *Result {
	result := new(Result)
	if version >= firstStatelessVersion {
		_ = json.Unmarshal([]byte(`{"resultType": "complete"}`), result)
	}
	return result
}

type unaskedKey struct{}

// Equip returns what a session of the Gateway profile has beyond its host's own.
func (f *Face) Equip(ctx context.Context) (agent.Equipment, error) {
	values, err := f.Settings.Read(ctx)
	if err != nil {
		return agent.Equipment{}, err
	}
	tools, err := f.ownTools(values)
	return agent.Equipment{Tools: tools, Context: func(ctx context.Context) context.Context {
		return context.WithValue(mcp.WithPeers(ctx, f.peerOf), unaskedKey{}, !values.On(settings.RequireApproval))
	}}, err
}

// Unasked reports whether a call was equipped while approval was not required.
func Unasked(ctx context.Context) bool { return ctx.Value(unaskedKey{}) == true }

// ownTools are those that only the gateway offers. They describe the shell.
type ownTools struct {
	mu    sync.Mutex
	shell string
	mux   *executor.Mux
}

func (f *Face) ownTools(values settings.Values) (_ *executor.Mux, err error) {
	f.own.mu.Lock()
	defer f.own.mu.Unlock()
	shell := values.Text(settings.Shell)
	if f.own.mux != nil && f.own.shell == shell {
		return f.own.mux, nil
	}
	if err := f.Commands.SetShell(shell); err != nil {
		return nil, arenaerr.Configuration.Errorf("the setting %s: %w", settings.Shell, err)
	}
	tools := append(f.Commands.Tools(), f.briefingTool(), skill.Tool(f.skills))
	tools = append(append(tools, f.Todos.Tools()...), f.Memories.Tools()...)
	if values.On(settings.AllowSelfApproval) {
		tools = append(tools, f.approveTool())
	}
	f.own.shell = shell
	f.own.mux, err = executor.NewMux(tools...)
	return f.own.mux, err
}

// Disconnect ends every client's connection, and the calls that wait for a client.
func (f *Face) Disconnect() {
	f.catalog.mu.Lock()
	f.end()
	server := f.catalog.server
	f.catalog.mu.Unlock()
	if server != nil {
		for session := range server.Sessions() {
			_ = session.Close() // it repeats why the connection ended
		}
	}
}

// Close disconnects, and stops all commands.
func (f *Face) Close() error {
	f.Disconnect()
	f.work.Wait()
	return f.Commands.Close()
}
