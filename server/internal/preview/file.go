package preview

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/server/internal/httpjson"
)

var errPathNotAllowed = arenaerr.Denied.Errorf("workspace path is not allowed")

// Resolve returns where a client's path leads in a workspace, "." for none. One
// that leads out, or to or through a hidden name, is Denied.
func Resolve(folder *workspace.Workspace, given string) (string, error) {
	if given == "" || given == "." {
		return ".", nil
	}
	resolved, err := folder.Resolve(given)
	// Both are checked, since a link with a plain name may lead to a hidden file.
	if err != nil || !workspace.Servable(given) || resolved != "." && !workspace.Servable(resolved) {
		return "", errPathNotAllowed
	}
	return resolved, nil
}

// EscapePath returns a workspace path as part of a URL.
func EscapePath(name string) string { return strings.ReplaceAll(url.PathEscape(name), "%2F", "/") }

// open opens a file that lies in or below a resolved folder, and says where it is.
func open(folder *workspace.Workspace, within, given string) (file *os.File, resolved string, err error) {
	if resolved, err = Resolve(folder, given); err != nil {
		return nil, "", err
	} else if within != "." && !strings.HasPrefix(resolved, within+"/") {
		return nil, "", errPathNotAllowed
	}
	switch file, err = folder.Open("./" + resolved); { // a folder may be called ~
	case errors.Is(err, arenaerr.Denied):
		err = errPathNotAllowed
	case errors.Is(err, arenaerr.NotFound), errors.Is(err, arenaerr.Validation):
		err = httpjson.ErrNotFound
	}
	return file, resolved, err
}

// Send answers with a file in or below a resolved folder, sandboxed and under a
// content security policy.
func Send(w http.ResponseWriter, r *http.Request, folder *workspace.Workspace, within, given, policy string) error {
	file, resolved, err := open(folder, within, given)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return arenaerr.Storage.Errorf("reading %s: %w", resolved, err)
	}
	mediaType := workspace.MediaType(given, nil)
	if mediaType != "application/pdf" { // browsers show none in a sandbox, and keep its scripts from the page anyway
		policy += "; sandbox allow-scripts"
	}
	if strings.HasPrefix(mediaType, "text/") || mediaType == "application/json" {
		mediaType += "; charset=utf-8"
	}
	header := w.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Content-Security-Policy", policy)
	header.Set("Cache-Control", "no-cache")
	// Last-Modified counts whole seconds, in which an agent can rewrite a file twice.
	header.Set("ETag", fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size()))
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}
