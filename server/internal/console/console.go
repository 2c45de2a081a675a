// Package console serves the web app's console: the operator's view of the gateway.
// What it does to files and commands is a tool call like any other.
package console

import (
	"net/http"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/credential"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/workbench"
	"github.com/arena/arena/server/internal/workspaces"
)

const root = "/api/operator"

type object = map[string]any

// Face serves the console's routes.
type Face struct {
	Host       *agent.Host
	Gateway    *gateway.Face
	Workspaces *workspaces.Registry
	Token      credential.Gateway
	Tunnel     *Tunnel

	Policy       *policy.Policy  // may be nil
	ToolProblems func() []string // may be nil

	sessions gateway.Sessions
}

// Routes returns the face's table, all of which is the operator's.
func (f *Face) Routes() []route.Route {
	const get, post, put, patch, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete
	const in = "/workspaces/{workspace}"
	routes := []route.Route{
		{Method: post, Path: in + "/calls", Handle: workbench.WithSizeStatus(f.callTool)},

		{Method: get, Path: "/commands", Handle: answer(f.listCommands)},
		{Method: get, Path: "/commands/{command}/output", Handle: answer(f.readOutput)},
		{Method: get, Path: "/commands/{command}/download", Handle: f.downloadOutput},
		{Method: post, Path: "/commands/{command}/stop", Handle: answer(f.stopCommand)},

		{Method: get, Path: in + "/todos", Handle: f.inFolder(f.showPlan)},
		{Method: post, Path: in + "/todos", Handle: f.inFolder(f.addTodo)},
		{Method: patch, Path: in + "/todos/{todo}", Handle: f.inFolder(f.changeTodo)},
		{Method: remove, Path: in + "/todos/{todo}", Handle: f.inFolder(f.changeTodo)},
		{Method: remove, Path: in + "/notes", Handle: f.inFolder(f.clearNotes)},
		{Method: get, Path: in + "/memories", Handle: f.inFolder(f.listMemories)},
		{Method: post, Path: in + "/memories/{scope}", Handle: f.inFolder(f.changeMemory)},
		{Method: patch, Path: in + "/memories/{scope}/{memory}", Handle: f.inFolder(f.changeMemory)},
		{Method: remove, Path: in + "/memories/{scope}/{memory}", Handle: f.inFolder(f.changeMemory)},

		{Method: get, Path: in + "/skills", Handle: f.inFolder(f.listSkills)},
		{Method: post, Path: "/skills", Handle: f.inLibrary(importSkills)},
		{Method: get, Path: "/skills/{skill}", Handle: f.inLibrary(reviewSkill)},
		{Method: patch, Path: "/skills/{skill}", Handle: f.inLibrary(changeSkill)},
		{Method: remove, Path: "/skills/{skill}", Handle: f.inLibrary(removeSkill)},

		{Method: get, Path: "/tools", Handle: answer(f.listTools)},
		{Method: post, Path: "/tools/trust", Handle: answer(f.trustChange)},
		{Method: get, Path: "/policy", Handle: answer(f.listRules)},
		{Method: post, Path: in + "/policy/check", Handle: f.inFolder(f.explain)},

		{Method: get, Path: "/settings", Handle: answer(f.listSettings)},
		{Method: put, Path: "/settings/{setting}", Handle: answer(f.changeSetting)},
		{Method: remove, Path: "/settings/{setting}", Handle: answer(f.resetSetting)},
		{Method: get, Path: "/connection", Handle: answer(f.describeConnection)},

		{Method: get, Path: "/tunnel", Handle: answer(f.Tunnel.describe)},
		{Method: post, Path: "/tunnel/start", Handle: answer(f.Tunnel.startAsAsked)},
		{Method: post, Path: "/tunnel/stop", Handle: answer(f.Tunnel.stopAsAsked)},
		{Method: remove, Path: "/tunnel/token", Handle: answer(f.Tunnel.forgetToken)},
	}
	for i := range routes {
		routes[i].Path, routes[i].Credential = root+routes[i].Path, auth.Operator
	}
	return routes
}

// answer replies with what a function returns, and with 204 for nil.
func answer(result func(*http.Request) (any, error)) route.Handler {
	return func(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
		value, err := result(r)
		if err != nil || value == nil {
			return httpjson.Done(w, err)
		}
		return httpjson.Reply(w, http.StatusOK, value)
	}
}

// inFolder is answer for a function that is about the path's {workspace}.
func (f *Face) inFolder(result func(r *http.Request, dir string) (any, error)) route.Handler {
	return answer(func(r *http.Request) (any, error) {
		folder, err := f.Workspaces.Find(r.Context(), r.PathValue("workspace"))
		if err != nil {
			return nil, err
		}
		return result(r, folder.Dir)
	})
}

// list makes JSON's [] of nil.
func list[T any](items []T) []T { return append([]T{}, items...) }
