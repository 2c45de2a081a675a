// Package server puts a host's sessions on HTTP: the chat protocol, /query, the
// operator's routes and the web app.
//
// A [Server] is an http.Handler that expects to be at the root of its origin. Rate
// limits aside it keeps no state: tokens, history and event ids are all in the store.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/about"
	"github.com/arena/arena/server/internal/chat"
	"github.com/arena/arena/server/internal/console"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/operator"
	"github.com/arena/arena/server/internal/query"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/sessions"
	"github.com/arena/arena/server/internal/views"
	"github.com/arena/arena/server/web"
	"github.com/arena/arena/server/workspaces"
)

// Server is the handler of all routes. It is safe for concurrent use.
type Server struct {
	host    *agent.Host
	router  route.Router
	folders *workspaces.Registry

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
	host, logger := options.Host, cmp.Or(options.Logger, slog.Default())
	viewFace := &views.Face{Host: host, Origin: viewOrigin, Logger: logger}
	chatFace := &chat.Face{Host: host, Guard: guard, Tenant: options.Tenant, CopyLimits: options.CopyLimits}
	if !options.EmptyWorkspaces {
		chatFace.CopyFrom = base.Dir()
	}
	s := &Server{host: host, folders: folders, views: viewFace, viewListener: options.ViewListener, router: route.Router{
		Pages: web.Handler(viewOrigin.FrameSource), IsPage: web.Serves,
		Routes: slices.Concat(
			(&about.Face{Host: host, Guard: guard, Sandboxed: options.Sandboxed}).Routes(),
			chatFace.Routes(),
			threadRoutes(chatFace),
			viewFace.Routes(),
			(&sessions.Face{Host: host, Guard: guard}).Routes(),
			(&query.Face{Host: host, Guard: guard, Workspaces: folders, Workspace: base.Dir()}).Routes(),
			daemonRoutes(options, guard, folders),
			operator.Workspaces{Registry: folders}.Routes(),
			(&operator.Face{Host: host, Guard: guard}).Routes(),
		),
		Guard:  guard,
		Logger: logger,
	}}
	return s.mountGateway(options), nil
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Workspaces returns the registry of the real folders that clients may name.
func (s *Server) Workspaces() *workspaces.Registry { return s.folders }

// Views returns the handler of the views' origin, for a host that listens by itself.
// It belongs at the root of Options.ViewOrigin, with nothing else beside it.
func (s *Server) Views() http.Handler { return s.views }

// SignInLink returns a link that signs a browser in as the operator, once and
// within ten minutes. Origin is where that browser finds the server, such as
// http://127.0.0.1:3000. The link is good for any server on the same store.
func (s *Server) SignInLink(ctx context.Context, origin string) (string, error) {
	link, err := url.Parse(origin)
	if err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" {
		return "", arenaerr.Configuration.Errorf("a sign-in link needs the server's origin, such as http://127.0.0.1:3000, not %.200q", origin)
	}
	code, err := s.router.Guard.Operator.NewCode(ctx)
	if err != nil {
		return "", err
	}
	link.Path, link.RawQuery = operator.SignInPath, "code="+code
	return link.String(), nil
}
