// Package workbench serves what a user does in a session beside talking to its
// model: calling tools, settling approvals and looking through the files.
package workbench

import (
	"errors"
	"net/http"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

type object = map[string]any

// Bench serves the routes.
type Bench struct {
	Host  *agent.Host
	Guard *auth.Guard
	// Template is what a playground is made from: the options of a chat session.
	Template agent.SessionOptions

	playgrounds sync.Map // of *playground, one for each user
}

// Routes returns the table, given the path of a session.
func (b *Bench) Routes(session string) []route.Route {
	const get, post = http.MethodGet, http.MethodPost
	return []route.Route{
		{Method: post, Path: "/api/playground", Credential: auth.APIToken, Handle: b.openPlayground},
		{Method: get, Path: session + "/requests", Credential: auth.SessionToken, Handle: listRequests},
		{Method: post, Path: session + "/approvals/{request}", Credential: auth.SessionToken, Handle: settleApproval},
		{Method: get, Path: session + "/tools", Credential: auth.SessionToken, Handle: listTools},
		{Method: post, Path: session + "/calls", Credential: auth.SessionToken, Handle: WithSizeStatus(b.callTool)},
		{Method: get, Path: session + "/files", Credential: auth.SessionToken, Handle: listFiles},
	}
}

// WithSizeStatus answers what is too large with 413, where the routes of the npm
// server say 400.
func WithSizeStatus(handle route.Handler) route.Handler {
	return func(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
		err := handle(w, r, caller)
		if !errors.Is(err, arenaerr.Limit) {
			return err
		}
		httpjson.Drain(r)
		return httpjson.FailWith(w, http.StatusRequestEntityTooLarge, arenaerr.Limit.Errorf("%w", err))
	}
}
