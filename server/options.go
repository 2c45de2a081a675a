package server

import (
	"cmp"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/credential"
)

// Options configure a Server. Host and Workspace are required.
type Options struct {
	// Host runs the sessions. It needs a SessionsDir for their workspaces.
	Host *agent.Host
	// Workspace is the base folder, which must exist. Each chat session starts with
	// a copy of it, and /query works in it.
	Workspace string
	// MoreWorkspaces are other folders, which must exist, that clients may name. Like
	// Workspace they are trusted until the user revokes that.
	MoreWorkspaces  []string
	EmptyWorkspaces bool // chat sessions start with no files
	CopyLimits      workspace.CopyLimits
	Tenant          string // told to clients; empty is "local"
	Sandboxed       bool   // told to clients: the Host's commands run in a sandbox

	// APIToken opens the routes that create and list sessions. Without it or an
	// Authenticator they are open to local requests, and to no others.
	APIToken string
	// Authenticator takes the APIToken's place, for a host with users of its own. It
	// returns the id, of at most 256 bytes, of the user who made a request; that
	// user's sessions are nobody else's. An empty id or a plain error is a 401, and an
	// *arenaerr.Error is sent as it is. It is called concurrently, and must not read
	// the body.
	Authenticator func(*http.Request) (user string, err error)
	// SharedFolders lets the Authenticator's users use /query and the daemon protocol.
	// Those work in the real folders, where each can read and change the others' files.
	SharedFolders bool
	// Gateway, if set, is served at /mcp. Serve also answers on GatewayListener, if set,
	// with /mcp and /healthz alone.
	Gateway         *Gateway
	GatewayListener net.Listener
	Console         ConsoleOptions
	// GatewayToken is the token of MCP clients until it is first rotated. Empty
	// generates one.
	GatewayToken string
	// TokenRefreshLimit is how long after its expiry a session's token can still be
	// exchanged for a new one. Zero is 90 days.
	TokenRefreshLimit time.Duration

	// AllowedHosts are the names that the server is reached by, beyond localhost and
	// IP addresses.
	AllowedHosts []string
	// AllowedOrigins are the exact origins of other pages that may call the server,
	// such as https://app.example or chrome-extension://id.
	AllowedOrigins []string
	RateLimits     RateLimits
	// MaxConnections is how many [Server.Serve] keeps open on each listener. One more
	// gets a 503. Zero is 20,000.
	MaxConnections int

	// ViewListener is where Serve answers for the views of widgets, which need an
	// origin of their own. Browsers are sent to its port, on the host that they used.
	ViewListener net.Listener
	// ViewOrigin, such as https://views.example, sends them there instead: to a proxy
	// before ViewListener, or to wherever the host serves [Server.Views]. With
	// neither, a widget that has a view shows its text.
	ViewOrigin string

	Logger *slog.Logger // nil is slog's default
}

// RateLimits say how often a minute one caller may do a thing, all at once if it
// likes. A caller is an address or, for a user's new sessions, that user.
type RateLimits struct {
	LocalSessions  int // new sessions and queries by local requests; zero is 10,000
	RemoteSessions int // by all others; zero is 120
	FailedSignIns  int // with each kind of credential; zero is 60
}

func (o Options) check() error {
	unfitForHeader := func(r rune) bool { return r <= ' ' || r > '~' }
	switch limits := o.RateLimits; {
	case o.Host == nil || o.Workspace == "":
		return arenaerr.Configuration.Errorf("server.Options.Host and Workspace are required")
	case !regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`).MatchString(o.Tenant):
		return arenaerr.Configuration.Errorf("the tenant (ARENA_TENANT_ID) is 1 to 64 letters, digits, hyphens and underscores, not %.200q", o.Tenant)
	case strings.ContainsFunc(o.APIToken, unfitForHeader):
		return arenaerr.Configuration.Errorf("the API token (ARENA_TOKEN) goes in a header, so it must be printable ASCII without spaces")
	case strings.ContainsFunc(o.GatewayToken, unfitForHeader):
		return arenaerr.Configuration.Errorf("the gateway token (ARENA_GATEWAY_TOKEN) goes in a header, so it must be printable ASCII without spaces")
	case o.APIToken != "" && o.APIToken == o.GatewayToken:
		return arenaerr.Configuration.Errorf("ARENA_TOKEN and ARENA_GATEWAY_TOKEN must differ, or each would open the other's routes")
	case o.GatewayListener != nil && o.Gateway == nil:
		return arenaerr.Configuration.Errorf("server.Options.GatewayListener needs a Gateway")
	case o.APIToken != "" && o.Authenticator != nil:
		return arenaerr.Configuration.Errorf("server.Options.Authenticator takes the place of APIToken: set only one")
	case o.TokenRefreshLimit < 0 || min(o.MaxConnections, limits.LocalSessions, limits.RemoteSessions, limits.FailedSignIns) < 0:
		return arenaerr.Configuration.Errorf("server.Options.TokenRefreshLimit, MaxConnections and RateLimits must not be negative")
	}
	return nil
}

func (o Options) guard() (*auth.Guard, error) {
	hosts, err := auth.Hosts(o.AllowedHosts)
	if err != nil {
		return nil, err
	}
	origins, err := auth.Origins(o.AllowedOrigins)
	if err != nil {
		return nil, err
	}
	return &auth.Guard{
		Host: o.Host, APIToken: o.APIToken, Authenticator: o.Authenticator, SharedFolders: o.SharedFolders, Hosts: hosts, Origins: origins,
		Gateway:         credential.Gateway{Settings: o.Host.Store(), Configured: o.GatewayToken},
		Operator:        credential.Operator{Settings: o.Host.Store()},
		RefreshLimit:    cmp.Or(o.TokenRefreshLimit, 90*24*time.Hour),
		LocalCreations:  auth.NewLimiter(cmp.Or(o.RateLimits.LocalSessions, 10_000)),
		RemoteCreations: auth.NewLimiter(cmp.Or(o.RateLimits.RemoteSessions, 120)),
		Failures:        auth.NewLimiter(cmp.Or(o.RateLimits.FailedSignIns, 60)),
	}, nil
}
