package daemon

import (
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/workspaces"
)

const maxListed = 2000

func (f *Face) fileRoutes(prefix string) []route.Route {
	return []route.Route{
		{Method: http.MethodGet, Path: prefix + "/file", Handle: f.reading(readText)},
		{Method: http.MethodGet, Path: prefix + "/file/bytes", Handle: f.reading(readBytes)},
		{Method: http.MethodGet, Path: prefix + "/stat", Handle: f.reading(stat)},
		{Method: http.MethodGet, Path: prefix + "/list", Handle: f.reading(listFolder)},
		{Method: http.MethodPost, Path: prefix + "/file/write", Handle: f.writing(writeFile)},
		{Method: http.MethodPost, Path: prefix + "/file/edit", Handle: f.writing(editFile)},
	}
}

// target is a resolved path in a workspace.
type target struct {
	*workspace.Workspace
	path string
}

// fileError is the file routes' form of an error.
func fileError(status int, kind, message string) error {
	return refuse(status, "", message, "errorKind", kind, "status", status)
}

func badParameter(message string) error {
	return fileError(http.StatusBadRequest, "parse_error", message)
}

// asFileError puts what the workspace says in that form.
func asFileError(err error) error {
	switch {
	case errors.As(err, new(refusal)):
		return err
	case errors.Is(err, arenaerr.NotFound):
		return fileError(http.StatusNotFound, "path_not_found", err.Error())
	case errors.Is(err, arenaerr.Conflict):
		return fileError(http.StatusConflict, "file_already_exists", err.Error())
	case errors.Is(err, arenaerr.Denied):
		return fileError(http.StatusForbidden, "permission_denied", err.Error())
	case errors.Is(err, arenaerr.Validation):
		return badParameter(err.Error())
	}
	return fileError(http.StatusServiceUnavailable, "io_error", err.Error())
}

func (f *Face) reading(serve func(*http.Request, target) (object, error)) route.Handler {
	return func(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
		place, err := f.named(r)
		if err != nil {
			return err
		}
		t, err := f.locate(place, r.URL.Query().Get("path"))
		if err != nil {
			return asFileError(err)
		}
		reply, err := serve(r, t)
		if err != nil {
			return asFileError(err)
		}
		reply["path"] = t.path
		return httpjson.Reply(w, http.StatusOK, reply)
	}
}

func (f *Face) locate(place workspaces.Workspace, given string) (t target, err error) {
	if t.Workspace, err = workspace.New(place.Dir, workspace.Options{}); err != nil {
		return t, err
	}
	if t.path, err = t.Resolve(given); errors.Is(err, arenaerr.Denied) {
		kind := "path_outside_workspace"
		if filepath.IsLocal(given) || filepath.IsAbs(given) && workspace.Contains(place.Dir, given) {
			kind = "symlink_escape"
		}
		return t, fileError(http.StatusBadRequest, kind, err.Error())
	} else if err != nil {
		return t, err
	}
	whole := filepath.Join(t.Dir(), t.path)
	// Any client can register any folder, and these are where keys and the server's own environment lie.
	if !place.Trusted && (!workspace.Servable(whole) || workspace.Contains("/proc", whole)) {
		return t, arenaerr.Denied.Errorf("%s is hidden, or the system's, and so is read only in a trusted workspace", given)
	}
	for _, dir := range f.Private {
		private, err := workspace.New(dir, workspace.Options{})
		if err != nil { // it does not exist
			continue
		}
		// The user may keep a project in there, and say so by trusting it.
		project := place.Trusted && !workspace.Contains(place.Dir, private.Dir())
		if !project && workspace.Contains(private.Dir(), whole) {
			return t, arenaerr.Denied.Errorf("%s is in Arena's home, with its tokens and every session", given)
		}
	}
	return t, nil
}

// matchedIgnore says whether Git ignores the target as a file, or by a folder.
func (t target) matchedIgnore(isFolder bool) any {
	switch by := t.IgnoredBy(t.path, isFolder); {
	case by == "":
		return nil
	case by == t.path && !isFolder:
		return "file"
	}
	return "directory"
}

func typeOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "directory"
	case mode&fs.ModeSymlink != 0:
		return "symlink"
	}
	return "file"
}

func stat(_ *http.Request, t target) (object, error) {
	info, err := t.Stat(t.literal())
	if err != nil {
		return nil, err
	}
	return object{"kind": "stat", "type": typeOf(info.Mode()), "sizeBytes": info.Size(), "modifiedMs": info.ModTime().UnixMilli()}, nil
}

// literal spells the path so that a name such as ~ is not read as the workspace again.
func (t target) literal() string {
	if strings.HasPrefix(t.path, "~") {
		return "./" + t.path
	}
	return t.path
}

func listFolder(_ *http.Request, t target) (object, error) {
	children, err := t.List(t.literal(), maxListed+1)
	if err != nil {
		return nil, err
	}
	entries := []object{}
	for _, child := range children[:min(len(children), maxListed)] {
		entries = append(entries, object{"name": child.Name(), "kind": typeOf(child.Type()), "ignored": child.Ignored})
	}
	return object{"kind": "list", "entries": entries, "truncated": len(children) > maxListed, "matchedIgnore": t.matchedIgnore(true)}, nil
}
