// Package auth decides who may use a route.
package auth

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/credential"
	"github.com/arena/arena/server/internal/settings"
)

// Credential is what a route asks of its callers. The zero value admits nobody.
type Credential int

// The credentials.
const (
	None             Credential = iota + 1
	Client                      // the API token; in its place a user of the host's or, with neither, a local request
	FolderClient                // a Client, on a route that works in real folders: a host's users need its leave
	APIToken                    // a Client, or the Operator
	Owner                       // APIToken, of a caller that owns the path's {session}
	OwnerOrToken                // Owner, or SessionToken
	SessionToken                // a valid one, of the session named by the path's {session}
	RefreshableToken            // a session token that may have expired, of the body's sessionId
	GatewayToken                // of MCP clients
	Operator                    // the operator's token, or a signed-in browser on this server's own page
	// Ticket is for a route whose URL is the secret, which its handler checks. A
	// sandboxed frame may use it. The handler's Unauthenticated is a failed sign-in.
	Ticket
)

// Guard checks where requests come from, and their credentials.
type Guard struct {
	Host          *agent.Host
	APIToken      string
	Authenticator func(*http.Request) (user string, err error)
	SharedFolders bool // the Authenticator's users may work in real folders
	Gateway       credential.Gateway
	Operator      credential.Operator
	RefreshLimit  time.Duration // how long after its expiry a session token still refreshes

	Settings   *settings.Settings // may be nil
	TunnelHost func() string      // the public host of a tunnel that runs, or ""; may be nil

	Hosts, Origins Names // allowed beyond the server's own

	LocalCreations, RemoteCreations, Failures *Limiter
}

// Caller is what a request has proved.
type Caller struct {
	Session  *agent.Session // set by a credential that is about one session
	User     string         // the host's id of the caller, or of the user of the token's session
	Operator bool

	token        string // of the session
	operatorsOwn bool   // that token was given to the operator
	signIn       string // the secret of the operator's browser
}

// Name says who the caller is, for the audit trail.
func (c Caller) Name() string {
	switch {
	case c.Operator || c.operatorsOwn:
		return "operator"
	case c.User != "":
		return "user:" + c.User // so that no user's id reads as the operator
	}
	return "user"
}

// Admit holds a request to a credential. CheckSource has seen it already.
func (g *Guard) Admit(r *http.Request, credential Credential) (Caller, error) {
	switch credential {
	case None, Ticket:
		return Caller{}, nil
	case Client:
		return g.admitClient(r)
	case FolderClient:
		return g.admitToFolders(r)
	case APIToken:
		return g.admitClientOrOperator(r)
	case Owner:
		return g.admitOwner(r)
	case OwnerOrToken:
		return g.admitOwnerOrToken(r)
	case SessionToken:
		return g.admitToSession(r)
	case RefreshableToken:
		return g.admitToRefresh(r)
	case GatewayToken:
		return Caller{}, g.admitToGateway(r)
	case Operator:
		return g.admitOperator(r)
	}
	return Caller{}, arenaerr.Internal.Errorf("this route names no credential")
}

func (g *Guard) admitToFolders(r *http.Request) (Caller, error) {
	caller, err := g.admitClient(r)
	if err == nil && g.Authenticator != nil && !g.SharedFolders {
		return Caller{}, arenaerr.Denied.Errorf("this route works in the server's real folders, which its users would share: the host allows that with server.Options.SharedFolders")
	}
	return caller, err
}

func (g *Guard) admitToGateway(r *http.Request) error {
	if ok, err := g.Gateway.Accepts(r.Context(), bearer(r)); ok || err != nil {
		return err
	}
	return g.refuse(r, GatewayToken, arenaerr.Unauthenticated.Errorf("invalid or missing gateway token: send it as a Bearer token"))
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func hashOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func sameHash(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
