// Package sessions lists, opens, renames and deletes sessions for their owners.
package sessions

import (
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

const maxTitleRunes = 200

// Face serves the catalog of sessions.
type Face struct {
	Host  *agent.Host
	Guard *auth.Guard
}

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	const session = auth.SessionsPath + "/{session}"
	return []route.Route{
		{Method: http.MethodGet, Path: auth.SessionsPath, Credential: auth.APIToken, Handle: f.list(false)},
		{Method: http.MethodGet, Path: "/api/operator/sessions", Credential: auth.Operator, Handle: f.list(true)},
		{Method: http.MethodPost, Path: session + "/open", Credential: auth.Owner, Handle: f.open},
		{Method: http.MethodPatch, Path: session, Credential: auth.OwnerOrToken, Handle: rename},
		{Method: http.MethodDelete, Path: session, Credential: auth.OwnerOrToken, Handle: remove},
	}
}

func (f *Face) open(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	return f.Guard.Open(w, r, caller.Session)
}

func rename(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	var body struct {
		Title string `json:"title"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	}
	title := strings.Join(strings.Fields(body.Title), " ")
	if title == "" || utf8.RuneCountInString(title) > maxTitleRunes || strings.ContainsFunc(title, unicode.IsControl) {
		return arenaerr.Validation.Errorf("title must be 1 to %d characters, none of them a control character", maxTitleRunes)
	}
	var renamed row
	err := caller.Session.Update(r.Context(), func(info *store.Session) error {
		info.Title = title
		renamed = rowOf(*info)
		return nil
	})
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, renamed)
}

func remove(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	return httpjson.Done(w, caller.Session.Delete(r.Context()))
}
