package chat

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

const filePolicy = "default-src 'none'; img-src data: blob:; media-src data: blob:; font-src data:; " +
	"style-src 'unsafe-inline'; script-src 'unsafe-inline'"

var errPathNotAllowed = arenaerr.Denied.Errorf("workspace path is not allowed")

func fileURL(session, path string) string {
	return sessionsPath + session + "/workspace/" + strings.ReplaceAll(url.PathEscape(path), "%2F", "/")
}

func upload(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	if err := requireIdle(r.Context(), caller.Session); err != nil {
		return err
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
	given := r.PathValue("path")
	path, err := folder.Resolve(given)
	// Both are checked, since a link with a plain name may lead to a hidden file.
	if err != nil || !workspace.Servable(given) || path != "." && !workspace.Servable(path) {
		return errPathNotAllowed
	}
	file, err := folder.Open("./" + path) // a folder may be called ~
	switch {
	case errors.Is(err, arenaerr.Denied):
		return errPathNotAllowed
	case errors.Is(err, arenaerr.NotFound), errors.Is(err, arenaerr.Validation):
		return httpjson.ErrNotFound
	case err != nil:
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return arenaerr.Storage.Errorf("reading %s: %w", path, err)
	}
	describeFile(w.Header(), workspace.MediaType(given, nil))
	// Last-Modified counts whole seconds, in which an agent can rewrite a file twice.
	w.Header().Set("ETag", fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size()))
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}

func describeFile(header http.Header, mediaType string) {
	policy := filePolicy
	if mediaType != "application/pdf" { // browsers show none in a sandbox, and keep its scripts from the page anyway
		policy += "; sandbox allow-scripts"
	}
	if strings.HasPrefix(mediaType, "text/") || mediaType == "application/json" {
		mediaType += "; charset=utf-8"
	}
	header.Set("Content-Type", mediaType)
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-cache")
}
