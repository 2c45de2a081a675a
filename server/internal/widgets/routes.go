// Package widgets puts a session's widgets on the chat protocol: their form on
// the wire, and the routes through which a view and its user act on one.
package widgets

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/workbench"
)

type object = map[string]any

// Routes returns the routes of single instances, below the path of a session.
func Routes(session string) []route.Route {
	on := func(method, suffix string, handle func(http.ResponseWriter, *http.Request, agent.Widget) error) route.Route {
		return route.Route{
			Method: method, Path: session + "/widgets/{widget}" + suffix, Credential: auth.SessionToken,
			Handle: workbench.WithSizeStatus(func(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
				return handle(w, r, caller.Session.Widget(r.PathValue("widget")))
			}),
		}
	}
	return []route.Route{
		on(http.MethodGet, "", inspect),
		on(http.MethodPut, "/state", setState),
		on(http.MethodPut, "/context", setContext),
		on(http.MethodPost, "/calls", call),
		on(http.MethodDelete, "", decision(func(target agent.Widget, ctx context.Context) error { return target.Unmount(ctx, "closed") })),
		on(http.MethodDelete, "/grant", decision(agent.Widget.Revoke)),
		on(http.MethodPost, "/resume", decision(agent.Widget.Resume)),
	}
}

func setState(w http.ResponseWriter, r *http.Request, target agent.Widget) error {
	var body struct {
		Revision *int64          `json:"revision"`
		State    json.RawMessage `json:"state"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	} else if body.Revision == nil || body.State == nil {
		return arenaerr.Validation.Errorf("state is required, with the revision that it is based on")
	}
	revision, err := target.SetState(r.Context(), *body.Revision, body.State)
	switch {
	case errors.Is(err, arenaerr.Validation):
		return httpjson.FailWith(w, http.StatusUnprocessableEntity, arenaerr.Validation.Errorf("%w", err))
	case errors.Is(err, arenaerr.Conflict):
		now, gone := target.Get(r.Context())
		if gone != nil {
			return gone
		}
		return httpjson.Reply(w, http.StatusConflict, object{"error": err.Error(), "code": arenaerr.Conflict, "widget": Whole(now)})
	case err != nil:
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"revision": revision})
}

func setContext(w http.ResponseWriter, r *http.Request, target agent.Widget) error {
	var body struct {
		Context json.RawMessage `json:"context"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	} else if body.Context == nil {
		return arenaerr.Validation.Errorf("context is required: any JSON, or null to take it back")
	}
	revision, err := target.SetContext(r.Context(), body.Context)
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"revision": revision})
}

func call(w http.ResponseWriter, r *http.Request, target agent.Widget) error {
	return workbench.ServeCall(w, r, func(ctx context.Context, c workbench.Call) (string, runtime.ToolResult) {
		return target.Call(ctx, c.ID, c.Name, c.Params)
	})
}

// decision serves what the user decides about an instance, which has no body either way.
func decision(apply func(agent.Widget, context.Context) error) func(http.ResponseWriter, *http.Request, agent.Widget) error {
	return func(w http.ResponseWriter, r *http.Request, target agent.Widget) error {
		return httpjson.Done(w, apply(target, r.Context()))
	}
}
