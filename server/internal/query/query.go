// Package query is the face that runs one prompt in the base workspace, and
// answers with stream-json.
package query

import (
	"cmp"
	"encoding/hex"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/workspaces"
	"github.com/arena/arena/server/streamjson"
)

// Face serves /query.
type Face struct {
	Host       *agent.Host
	Guard      *auth.Guard
	Workspaces *workspaces.Registry
	Workspace  string
}

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	return []route.Route{
		{Method: http.MethodGet, Path: "/query", Credential: auth.FolderClient, Handle: f.run},
		{Method: http.MethodPost, Path: "/query", Credential: auth.FolderClient, Handle: f.run},
	}
}

func (f *Face) run(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	prompt, err := readPrompt(r)
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(prompt) == "":
		return arenaerr.Validation.Errorf("a prompt is required: send it as ?q=, as the text of a POST, or as the JSON field prompt")
	case !utf8.ValidString(prompt):
		return arenaerr.Validation.Errorf("the prompt is not UTF-8 text")
	}
	base, err := f.Workspaces.Find(r.Context(), f.Workspace)
	if err = cmp.Or(err, base.CheckTrust()); err != nil {
		return err
	}
	if err := f.Guard.SpendCreation(r, caller); err != nil {
		return err
	}
	id := uuid.New()
	session, err := f.Host.Create(r.Context(), agent.SessionOptions{
		ID: hex.EncodeToString(id[:]), User: caller.User, Hidden: true,
		Setup: agent.Setup{Workspace: f.Workspace, Virtual: true, Profile: policy.Headless, Unattended: true, WithoutTools: []string{"ask_user"}},
	})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	_ = streamjson.Run(r.Context(), session, agent.Prompt{Text: prompt}, w, streamjson.Options{}) // its last line has the error
	return nil
}

func readPrompt(r *http.Request) (string, error) {
	if r.Method == http.MethodGet {
		values, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return "", arenaerr.Validation.Errorf("the query string must be percent-encoded: %w", err)
		}
		return cmp.Or(values.Get("q"), values.Get("prompt")), nil
	}
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		text, err := httpjson.Body(r)
		return string(text), err
	}
	var body struct {
		Prompt string `json:"prompt"`
		Query  string `json:"query"`
	}
	err := httpjson.Read(r, &body)
	return cmp.Or(body.Prompt, body.Query), err
}
