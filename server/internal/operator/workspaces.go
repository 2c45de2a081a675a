package operator

import (
	"net/http"

	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/workspaces"
)

// Workspaces serves the operator's routes for the registry of workspaces.
type Workspaces struct{ Registry *workspaces.Registry }

// Routes returns the table. A {workspace} is an id or a percent-encoded path.
func (f Workspaces) Routes() []route.Route {
	const all, one = root + "/workspaces", root + "/workspaces/{workspace}"
	return []route.Route{
		{Method: http.MethodGet, Path: all, Credential: auth.Operator, Handle: f.list},
		{Method: http.MethodPost, Path: all, Credential: auth.Operator, Handle: f.add},
		{Method: http.MethodDelete, Path: one, Credential: auth.Operator, Handle: f.remove},
		{Method: http.MethodPut, Path: one + "/primary", Credential: auth.Operator, Handle: f.choose},
		{Method: http.MethodPut, Path: one + "/trust", Credential: auth.Operator, Handle: f.setTrust},
		{Method: http.MethodDelete, Path: one + "/trust", Credential: auth.Operator, Handle: f.setTrust},
	}
}

func (f Workspaces) list(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	all, err := f.Registry.List(r.Context())
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"workspaces": all})
}

func (f Workspaces) add(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	var body struct {
		Dir     string `json:"cwd"`
		Name    string `json:"displayName"`
		Trusted bool   `json:"trusted"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	}
	added, err := f.Registry.Add(r.Context(), body.Dir, workspaces.AddOptions{Name: body.Name})
	if err == nil && body.Trusted {
		added, err = f.Registry.SetTrust(r.Context(), added.ID, true)
	}
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusCreated, added)
}

func (f Workspaces) remove(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	return httpjson.Done(w, f.Registry.Remove(r.Context(), r.PathValue("workspace")))
}

func (f Workspaces) choose(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	chosen, err := f.Registry.SetPrimary(r.Context(), r.PathValue("workspace"))
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, chosen)
}

func (f Workspaces) setTrust(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	changed, err := f.Registry.SetTrust(r.Context(), r.PathValue("workspace"), r.Method == http.MethodPut)
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, changed)
}
