package server

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/settings"
	"github.com/arena/arena/server/internal/workspaces"
)

// GatewayOptions configure a [Gateway]. Only Store is required.
type GatewayOptions struct {
	// Store is the host's. It keeps the settings, todos and memories.
	Store store.Settings
	// Getenv gives the settings that the operator has not changed, by the names in
	// docs/gateway.md. Nil leaves them at their defaults.
	Getenv func(name string) string
	// Sandbox confines commands and Git. It may be nil.
	Sandbox *sandbox.Sandbox

	Home         string   // a folder with the user's own AGENTS.md
	SkillFolders []string // the user's own skills
	SkillLibrary *skill.Library

	// Upstream returns the clients that give the host its MCP tools. Their servers'
	// results, resources and apps are then passed on as they are.
	Upstream func() []*mcp.Client
	Logger   *slog.Logger // nil is slog's default
}

// Gateway lets MCP clients use a host's tools in its real folders, with commands,
// todos, memories and skills. It is made before the host, which needs it:
//
//	gateway, err := server.NewGateway(server.GatewayOptions{Store: db})
//	defer gateway.Close()
//	rules := policy.Defaults(policy.Environment{Unasked: server.GatewayUnasked})
//	host, err := agent.NewHost(ctx, agent.Options{Store: db, Equip: gateway.Equip(nil), ...})
//	web, err := server.New(server.Options{Host: host, Gateway: gateway, ...})
//
// It serves either one [Server] or one [Gateway.ServeStream].
type Gateway struct {
	face        *gateway.Face
	closeTunnel func()
}

// NewGateway returns a gateway, which the caller closes after its host.
func NewGateway(options GatewayOptions) (*Gateway, error) {
	face, err := gateway.New(gateway.Options(options))
	if err != nil {
		return nil, err
	}
	face.BuiltinApp = mcpApp
	return &Gateway{face, func() {}}, nil
}

// Equip returns the host's Equip: the gateway's for its own sessions, and for the
// rest others, which may be nil.
func (g *Gateway) Equip(others func(context.Context, *agent.Session) (agent.Equipment, error)) func(context.Context, *agent.Session) (agent.Equipment, error) {
	return func(ctx context.Context, session *agent.Session) (agent.Equipment, error) {
		switch {
		case session.Setup().Profile == policy.Gateway:
			return g.face.Equip(ctx)
		case others != nil:
			return others(ctx, session)
		}
		return agent.Equipment{}, nil
	}
}

// GatewayUnasked is the [policy.Environment] Unasked that follows ARENA_REQUIRE_APPROVAL.
func GatewayUnasked(ctx context.Context) bool { return gateway.Unasked(ctx) }

// Address returns where the settings want Options.GatewayListener, or "" for nowhere.
func (g *Gateway) Address(ctx context.Context) (string, error) {
	values, err := g.face.Settings.Read(ctx)
	if err != nil {
		return "", err
	}
	host, port := values.Text(settings.GatewayHost), values.Text(settings.GatewayPort)
	if host == "" && port == "" {
		return "", nil
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), cmp.Or(port, "8789")), nil
}

// StreamOptions configure [Gateway.ServeStream]. Only MoreWorkspaces may be left out.
type StreamOptions struct {
	Host           *agent.Host
	Workspace      string   // the folder that the client works in
	MoreWorkspaces []string // as in [Options]
	In             io.ReadCloser
	Out            io.WriteCloser
}

// ServeStream serves one client over MCP's stdio transport, until it hangs up or
// ctx ends. It asks for no token.
func (g *Gateway) ServeStream(ctx context.Context, options StreamOptions) error {
	if options.Host == nil || options.Workspace == "" || options.In == nil || options.Out == nil {
		return arenaerr.Configuration.Errorf("server.StreamOptions.Host, Workspace, In and Out are required")
	}
	folders, err := workspaces.New(options.Host.Store(), options.Workspace, options.MoreWorkspaces...)
	if err != nil {
		return err
	}
	g.face.Attach(options.Host, folders)
	return g.face.ServeStream(ctx, options.In, options.Out)
}

// Close stops the tunnel, disconnects the clients and stops their commands.
func (g *Gateway) Close() error {
	g.closeTunnel()
	return g.face.Close()
}

// mountGateway adds /mcp to the server, and makes the router that has nothing else.
func (s *Server) mountGateway(options Options) {
	s.gateway, s.gatewayListener = options.Gateway.face, options.GatewayListener
	s.gateway.Attach(s.host, s.folders)
	s.router.Guard.Settings = s.gateway.Settings
	s.router.Routes = append(s.router.Routes, s.gateway.Routes()...)
	s.gatewayRouter = &route.Router{Routes: s.gateway.Routes(), Guard: s.router.Guard, Logger: s.router.Logger}
}
