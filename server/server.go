// Package server puts a host's sessions on HTTP: the chat protocol and /query.
//
// A [Server] is an http.Handler that expects to be at the root of its origin. It
// keeps no state of its own: tokens, history and event ids are all in the store.
package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/chat"
	"github.com/arena/arena/server/internal/query"
	"github.com/arena/arena/server/internal/route"
)

const defaultRefreshLimit = 90 * 24 * time.Hour

// Options configure a Server. Host and Workspace are required.
type Options struct {
	// Host runs the sessions. It needs a SessionsDir for their workspaces.
	Host *agent.Host
	// Workspace is the base folder, which must exist. Each chat session starts with
	// a copy of it, and /query works in it.
	Workspace       string
	EmptyWorkspaces bool // chat sessions start with no files
	CopyLimits      workspace.CopyLimits
	Tenant          string // told to clients; empty is "local"
	// APIToken opens the routes that create sessions. Without one they are open to
	// local requests, and to no others.
	APIToken string
	// TokenRefreshLimit is how long after its expiry a session's token can still be
	// exchanged for a new one. Zero is 90 days.
	TokenRefreshLimit time.Duration
	Logger            *slog.Logger // nil is slog's default
}

// Server is the handler of all routes. It is safe for concurrent use.
type Server struct {
	host   *agent.Host
	router route.Router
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
	guard := &auth.Guard{Host: options.Host, APIToken: options.APIToken, RefreshLimit: cmp.Or(options.TokenRefreshLimit, defaultRefreshLimit)}
	chatFace := &chat.Face{Host: options.Host, Guard: guard, Tenant: options.Tenant, CopyLimits: options.CopyLimits}
	if !options.EmptyWorkspaces {
		chatFace.CopyFrom = base.Dir()
	}
	queryFace := &query.Face{Host: options.Host, Workspace: base.Dir()}
	return &Server{host: options.Host, router: route.Router{
		Routes: slices.Concat(chatFace.Routes(), queryFace.Routes()),
		Guard:  guard,
		Logger: cmp.Or(options.Logger, slog.Default()),
	}}, nil
}

func (o Options) check() error {
	switch {
	case o.Host == nil || o.Workspace == "":
		return arenaerr.Configuration.Errorf("server.Options.Host and Workspace are required")
	case !regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`).MatchString(o.Tenant):
		return arenaerr.Configuration.Errorf("the tenant (ARENA_TENANT_ID) is 1 to 64 letters, digits, hyphens and underscores, not %.200q", o.Tenant)
	case strings.ContainsFunc(o.APIToken, func(r rune) bool { return r <= ' ' || r > '~' }):
		return arenaerr.Configuration.Errorf("the API token (ARENA_TOKEN) goes in a header, so it must be printable ASCII without spaces")
	case o.TokenRefreshLimit < 0:
		return arenaerr.Configuration.Errorf("server.Options.TokenRefreshLimit must not be negative")
	}
	return nil
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }
