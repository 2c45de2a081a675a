package workbench

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/preview"
)

const (
	maxListed  = 1000
	maxScanned = 20_000 // names of one folder, among which the first in order are listed
)

type file struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	Kind     string `json:"kind"`
	Size     int64  `json:"size"`
	Modified string `json:"modifiedAt"`
}

func listFiles(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	folder, err := caller.Session.Workspace()
	if err != nil {
		return err
	}
	dir, err := preview.Resolve(folder, r.URL.Query().Get("path"))
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(folder.Dir())
	if err != nil {
		return arenaerr.Storage.Errorf("opening the workspace: %w", err)
	}
	defer root.Close()
	names, err := namesIn(root, dir)
	if err != nil {
		return err
	}
	files := []file{}
	for _, name := range names[:min(len(names), maxScanned)] {
		if f, ok := describe(folder, root, path.Join(dir, name)); ok {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b file) int { // "directory" sorts before "file"
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	if dir == "." {
		dir = ""
	}
	return httpjson.Reply(w, http.StatusOK, object{
		"path": dir, "entries": files[:min(len(files), maxListed)], "truncated": len(files) > maxListed || len(names) > maxScanned,
	})
}

// namesIn returns one name more than maxScanned if there is one.
func namesIn(root *os.Root, dir string) ([]string, error) {
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	opened, err := root.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	var names []string
	if err == nil {
		defer opened.Close()
		names, err = opened.Readdirnames(maxScanned + 1)
	}
	switch {
	case err == nil, errors.Is(err, io.EOF):
		return names, nil
	case errors.Is(err, fs.ErrPermission):
		return nil, arenaerr.Denied.Errorf("the folder %.200q may not be read", dir)
	}
	return nil, arenaerr.NotFound.Errorf("the workspace has no folder %.200q", dir)
}

// describe returns what a client could go on to list or download, and nothing else.
func describe(folder *workspace.Workspace, root *os.Root, name string) (file, bool) {
	if !workspace.Servable(name) || !utf8.ValidString(name) || name == "~" { // that path is the workspace itself
		return file{}, false
	}
	info, err := root.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		var target string
		if target, err = preview.Resolve(folder, name); err == nil {
			info, err = root.Stat(target)
		}
	}
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return file{}, false
	}
	f := file{Name: path.Base(name), Path: name, Kind: "file", Size: info.Size(), Modified: httpjson.Time(info.ModTime())}
	if info.IsDir() {
		f.Kind, f.Size = "directory", 0
	}
	return f, true
}
