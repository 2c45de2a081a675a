// Package operator is the face for whoever runs the server: what waits for a
// person, what has been done, and the tokens.
package operator

import (
	"net/http"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/route"
)

const root = "/api/operator"

// SignInPath is where a sign-in link leads, with its secret as ?code=.
const SignInPath = root + "/sign-in"

// Face serves the operator's routes.
type Face struct {
	Host  *agent.Host
	Guard *auth.Guard
}

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	const get, post = http.MethodGet, http.MethodPost
	return []route.Route{
		{Method: get, Path: proofPath, Credential: auth.None, Handle: f.prove},
		{Method: get, Path: SignInPath, Credential: auth.Ticket, Handle: f.signIn},
		{Method: post, Path: root + "/sign-out", Credential: auth.Operator, Handle: f.signOut},
		{Method: post, Path: root + "/tokens/operator/rotate", Credential: auth.Operator, Handle: f.rotateOperator},
		{Method: get, Path: root + "/tokens/gateway", Credential: auth.Operator, Handle: f.showGateway},
		{Method: post, Path: root + "/tokens/gateway/rotate", Credential: auth.Operator, Handle: f.rotateGateway},
		{Method: get, Path: root + "/requests", Credential: auth.Operator, Handle: f.listRequests},
		{Method: post, Path: root + "/sessions/{session}/requests/{request}", Credential: auth.Operator, Handle: f.settle},
		{Method: get, Path: root + "/audit", Credential: auth.Operator, Handle: f.audit},
		{Method: get, Path: root + "/rules", Credential: auth.Operator, Handle: f.listRules},
		{Method: http.MethodDelete, Path: root + "/rules/{name}", Credential: auth.Operator, Handle: f.forgetRule},
	}
}

type object = map[string]any
