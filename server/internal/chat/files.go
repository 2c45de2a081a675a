package chat

import (
	"errors"
	"net/http"
	"net/url"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/preview"
)

const filePolicy = "default-src 'none'; img-src data: blob:; media-src data: blob:; font-src data:; " +
	"style-src 'unsafe-inline'; script-src 'unsafe-inline'"

func fileURL(session, path string) string {
	return sessionsPath + session + "/workspace/" + preview.EscapePath(path)
}

func upload(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	if r.URL.Query().Get("duringTurn") != "true" {
		if err := requireIdle(r.Context(), caller.Session); err != nil {
			return err
		}
	}
	name, err := url.PathUnescape(r.Header.Get("X-File-Name"))
	if err != nil || name == "" || !utf8.ValidString(name) {
		return arenaerr.Validation.Errorf("x-file-name is required and must be URI encoded")
	}
	if r.ContentLength > workspace.MaxUploadBytes {
		return httpjson.TooLarge(workspace.MaxUploadBytes)
	}
	folder, err := caller.Session.Workspace()
	if err != nil {
		return err
	}
	stored, err := folder.Upload(name, r.Header.Get("Content-Type"), r.Body)
	if errors.Is(err, arenaerr.Limit) {
		return httpjson.TooLarge(workspace.MaxUploadBytes)
	} else if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusCreated, object{"attachment": struct {
		workspace.Attachment
		URL string `json:"url"`
	}{stored, fileURL(caller.Session.ID(), stored.Path)}})
}

func download(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	folder, err := caller.Session.Workspace()
	if err != nil {
		return err
	}
	return preview.Send(w, r, folder, ".", r.PathValue("path"), filePolicy)
}
