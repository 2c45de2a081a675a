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
)

// Credential is what a route asks of its callers. The zero value admits nobody.
type Credential int

// The credentials.
const (
	None             Credential = iota + 1
	APIToken                    // or, if the server has none, a local request
	SessionToken                // a valid one, of the session named by the path's {session}
	RefreshableToken            // a session token that may have expired, of the body's sessionId
)

// Guard checks credentials.
type Guard struct {
	Host         *agent.Host
	APIToken     string
	RefreshLimit time.Duration // how long after its expiry a session token still refreshes
}

// Caller is what a request has proved.
type Caller struct {
	Session *agent.Session // set by a session's token
	token   string
}

// Admit holds a request to a credential.
func (g *Guard) Admit(r *http.Request, credential Credential) (Caller, error) {
	switch credential {
	case None:
		return Caller{}, nil
	case APIToken:
		return Caller{}, g.admitToAPI(r)
	case SessionToken:
		return g.admitToSession(r)
	case RefreshableToken:
		return g.admitToRefresh(r)
	}
	return Caller{}, arenaerr.Internal.Errorf("this route names no credential")
}

func (g *Guard) admitToAPI(r *http.Request) error {
	if g.APIToken == "" {
		if reason := whyNotLocal(r); reason != "" {
			return arenaerr.Denied.Errorf("only local requests are served, and %s: set ARENA_TOKEN on the server and send it as a Bearer token", reason)
		}
		return nil
	}
	if !sameHash(hashOf(bearer(r)), hashOf(g.APIToken)) {
		return arenaerr.Unauthenticated.Errorf("invalid or missing API token: send the server's ARENA_TOKEN as a Bearer token")
	}
	return nil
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
