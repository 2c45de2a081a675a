package auth

import (
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/settings"
)

// isPublicHost reports whether a name is the one that the gateway is reached by from outside.
func (g *Guard) isPublicHost(r *http.Request, name string) bool {
	if g.Settings == nil || r.URL.Path != "/mcp" && r.URL.Path != "/healthz" {
		return false
	}
	if g.TunnelHost != nil && name != "" && name == g.TunnelHost() {
		return true
	}
	values, err := g.Settings.Read(r.Context())
	return err == nil && name != "" && hostName(values.Text(settings.PublicHost)) == name
}

// checkLocalAuth refuses a local request without a token, if the operator wants that.
func (g *Guard) checkLocalAuth(r *http.Request) error {
	if g.Settings == nil {
		return nil
	}
	values, err := g.Settings.Read(r.Context())
	if err != nil || !values.On(settings.LocalAuth) {
		return err
	}
	return g.refuse(r, Client, arenaerr.Unauthenticated.Errorf(
		"local requests need a token too (ARENA_LOCAL_AUTH): sign in as the operator, or set ARENA_TOKEN on the server and send it as a Bearer token"))
}
