package auth

import (
	"errors"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
)

const maxUserBytes = 256

var errNoUser = arenaerr.Unauthenticated.Errorf("this request names no user: sign in first")

func (g *Guard) admitClient(r *http.Request) (Caller, error) {
	switch {
	case g.Authenticator != nil:
		return g.admitUser(r)
	case g.APIToken == "":
		if reason := g.whyNotLocal(r); reason != "" {
			return Caller{}, arenaerr.Denied.Errorf("only local requests are served, and %s: set ARENA_TOKEN on the server and send it as a Bearer token", reason)
		}
		return Caller{}, g.checkLocalAuth(r)
	case !sameHash(hashOf(bearer(r)), hashOf(g.APIToken)):
		return Caller{}, g.refuse(r, Client, arenaerr.Unauthenticated.Errorf("invalid or missing API token: send the server's ARENA_TOKEN as a Bearer token"))
	}
	return Caller{}, nil
}

func (g *Guard) admitUser(r *http.Request) (Caller, error) {
	// The host may go by a cookie, which a link or an image on any page would send.
	if fromAnotherSite(r) && !g.listedOrigin(r) {
		return Caller{}, arenaerr.Denied.Errorf("another site's page made this request: add its origin to ARENA_ALLOWED_ORIGINS, and use fetch")
	}
	user, err := g.Authenticator(r)
	_, coded := errors.AsType[*arenaerr.Error](err)
	switch {
	case coded && errors.Is(err, arenaerr.Unauthenticated):
		return Caller{}, g.refuse(r, Client, err)
	case coded:
		return Caller{}, err
	case err != nil || user == "": // its text was not written for strangers
		return Caller{}, g.refuse(r, Client, errNoUser)
	case len(user) > maxUserBytes:
		return Caller{}, arenaerr.Configuration.Errorf("the authenticator returned a user id of more than %d bytes", maxUserBytes)
	}
	return Caller{User: user}, nil
}

func (g *Guard) admitClientOrOperator(r *http.Request) (Caller, error) {
	if caller, err := g.asOperator(r); caller.Operator || err != nil {
		return caller, err
	}
	return g.admitClient(r)
}

func (g *Guard) admitOwner(r *http.Request) (Caller, error) {
	caller, err := g.admitClientOrOperator(r)
	if err != nil {
		return Caller{}, err
	}
	if caller.Session, err = g.open(r, r.PathValue("session")); err != nil {
		return Caller{}, err
	}
	if !caller.Owns(caller.Session.Info()) {
		return Caller{}, errNoSession
	}
	return caller, nil
}

func (g *Guard) admitOwnerOrToken(r *http.Request) (Caller, error) {
	if session, err := g.open(r, r.PathValue("session")); err == nil && keyringOf(session.Info().Attributes).index(bearer(r)) >= 0 {
		return g.admitToSession(r)
	}
	return g.admitOwner(r)
}

// Owns reports whether a caller that was admitted with [APIToken] may list, open,
// rename and delete a session.
func (c Caller) Owns(session store.Session) bool {
	return c.Operator || session.User == c.User && !session.Hidden && !InRealFolder(session)
}

// InRealFolder reports whether a session works anywhere but in a workspace of its
// own. One whose settings cannot be read counts as such, and so does one of the npm
// command line, which has no session.json.
func InRealFolder(session store.Session) bool {
	if string(session.Attributes[agent.NPMAttribute]) == "{}" {
		return true
	}
	setup, err := agent.SetupOf(session)
	return err != nil || setup.Workspace != ""
}
