// Package server puts a host's sessions on HTTP: the chat and daemon protocols, AG-UI,
// the AI SDK's stream, /query, the operator's routes and the web app. With a [Gateway]
// it also serves MCP clients, and the console.
//
// A [Server] is an http.Handler that expects to be at the root of its origin. Rate
// limits aside it keeps no state: tokens, history and event ids are all in the store.
package server

import (
	"cmp"
	"log/slog"
	"net"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/console"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/pages"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/views"
	"github.com/arena/arena/server/internal/workspaces"
)

// Server is the handler of all routes. It is safe for concurrent use.
type Server struct {
	host    *agent.Host
	router  route.Router
	folders *workspaces.Registry

	maxConnections int

	views        *views.Face
	viewListener net.Listener // may be nil

	gateway         *gateway.Face // may be nil, and then so are the rest
	gatewayRouter   *route.Router
	gatewayListener net.Listener
	tunnel          *console.Tunnel
}

// New returns a server. Mistakes in the options have the code Configuration.
func New(options Options) (*Server, error) {
	options.Tenant = cmp.Or(options.Tenant, "local")
	if err := options.check(); err != nil {
		return nil, err
	}
	base, err := workspace.New(options.Workspace, workspace.Options{})
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("the base workspace: %w", err)
	}
	folders, err := workspaces.New(options.Host.Store(), options.Workspace, options.MoreWorkspaces...)
	if err != nil {
		return nil, err
	}
	guard, err := options.guard()
	if err != nil {
		return nil, err
	}
	viewOrigin, err := views.NewOrigin(options.ViewOrigin, options.ViewListener)
	if err != nil {
		return nil, err
	}
	logger := cmp.Or(options.Logger, slog.Default())
	site := pages.New(webFiles, "web/dist", viewOrigin.FrameSource)
	s := &Server{
		host: options.Host, folders: folders, maxConnections: cmp.Or(options.MaxConnections, defaultMaxConnections),
		router: route.Router{Pages: site, IsPage: site.Has, Guard: guard, Logger: logger},
		views:  &views.Face{Host: options.Host, Origin: viewOrigin, Logger: logger}, viewListener: options.ViewListener,
	}
	s.router.Routes = s.routes(options, base.Dir())
	if options.Gateway != nil {
		s.mountGateway(options)
		s.mountConsole(options)
	}
	return s, nil
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Views returns the handler of the views' origin, for a host that listens by itself.
// It belongs at the root of Options.ViewOrigin, with nothing else beside it.
func (s *Server) Views() http.Handler { return s.views }

// Guarded puts the server's checks of Host and Origin before pages that the host
// serves by itself, such as metrics. It passes on GET and HEAD, and asks for no credential.
func (s *Server) Guarded(own http.Handler) http.Handler {
	return &route.Router{Pages: own, IsPage: func(string) bool { return true }, Guard: s.router.Guard, Logger: s.router.Logger}
}
