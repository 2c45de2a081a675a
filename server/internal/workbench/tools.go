package workbench

import (
	"context"
	"encoding/json"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

// playgroundID is the id in the origin of the user's own calls, and starts their ids.
const playgroundID = "playground"

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	Source      string          `json:"source"`
	Hints       registry.Hints  `json:"hints"`
}

func listTools(w http.ResponseWriter, _ *http.Request, caller auth.Caller) error {
	tools := []tool{}
	for _, d := range caller.Session.Tools() {
		if d.Parameters == nil {
			d.Parameters = json.RawMessage(`{"type":"object"}`)
		}
		tools = append(tools, tool{d.Name, d.Description, d.Parameters, d.Source, d.Hints})
	}
	return httpjson.Reply(w, http.StatusOK, object{"tools": tools})
}

func (b *Bench) callTool(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	return ServeCall(w, r, func(ctx context.Context, call Call) (string, runtime.ToolResult) {
		// The pipeline lets the host call these, and so would let a client around a grant.
		if route, _ := b.Host.Tools().Route(call.Name); route.Tool != nil && route.Tool.Hints.WidgetOnly {
			refusal := arenaerr.Denied.Errorf("%s serves widgets: call it through one that is granted it", call.Name)
			return "", executor.Normalize(nil, refusal.With("rule", runtime.GrantRule))
		}
		id := playgroundID + ":" + call.ID
		return id, caller.Session.Call(ctx, runtime.Call{
			ID: id, Name: call.Name, Params: call.Params, Origin: executor.Origin{Kind: executor.FromHost, ID: playgroundID},
		})
	})
}
