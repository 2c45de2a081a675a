// Package about tells anyone that the server is up, and a client how it is set up.
package about

import (
	"errors"
	"net/http"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

const protocol = "arena-trigger-realtime-v1"

// Face serves /health, /readyz and /api/config.
type Face struct {
	Host      *agent.Host
	Guard     *auth.Guard
	Sandboxed bool
}

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	return []route.Route{
		{Method: http.MethodGet, Path: "/health", Credential: auth.None, Handle: f.health},
		{Method: http.MethodGet, Path: "/readyz", Credential: auth.None, Handle: f.ready},
		{Method: http.MethodGet, Path: "/api/config", Credential: auth.None, Handle: f.config},
	}
}

func (f *Face) health(w http.ResponseWriter, _ *http.Request, _ auth.Caller) error {
	return httpjson.Reply(w, http.StatusOK, map[string]any{"status": "ok", "sessions": f.Host.Loaded(), "protocol": protocol})
}

func (f *Face) ready(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	if err := f.Host.Ready(r.Context()); errors.Is(err, arenaerr.Closed) {
		return err
	} else if err != nil {
		return arenaerr.Storage.Errorf("%w", err)
	}
	return httpjson.Reply(w, http.StatusOK, map[string]string{"status": "ready"})
}

func (f *Face) config(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	m := f.Host.Model()
	caller, refusal := f.Guard.Admit(r, auth.APIToken)
	config := map[string]any{"model": m.Name(), "protocol": protocol, "tokenRequired": refusal != nil}
	if _, name, prefixed := strings.Cut(m.Name(), "/"); prefixed {
		config["model"] = name
	}
	if refusal == nil { // a stranger is not told how well the machine is guarded
		config["scripted"], config["sandbox"], config["operator"] = model.Scripted(m), f.Sandboxed, caller.Operator
		if err := model.Ready(m); err != nil {
			config["setup"] = err.Error()
		}
	}
	return httpjson.Reply(w, http.StatusOK, config)
}
