// Package workspace confines file access to one folder.
//
// A path is first resolved, links included, and must lie inside. The access
// itself then goes through [os.Root], so a link that a command swaps in between
// the two steps cannot lead out either.
package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	arenaerr "github.com/arena/arena/errors"
)

const virtualHome = "/home/user"

// Options configure a [Workspace].
type Options struct {
	// Virtual makes the model see the folder as /home/user.
	Virtual bool
}

// Workspace is a folder that tools work in. It holds no descriptor, needs no
// closing and is safe for concurrent use.
type Workspace struct {
	dir     string
	virtual bool
}

// New returns the workspace in dir, which must exist.
func New(dir string, options Options) (*Workspace, error) {
	resolved, err := existingFolder(dir)
	if err != nil {
		return nil, err
	}
	return &Workspace{dir: resolved, virtual: options.Virtual}, nil
}

// Dir returns the folder's absolute path, free of links.
func (w *Workspace) Dir() string { return w.dir }

// Home returns the folder's path as the model sees it.
func (w *Workspace) Home() string {
	if w.virtual {
		return virtualHome
	}
	return w.dir
}

// Open opens a regular file for reading. Anything else, be it absent, a folder
// or a pipe, is NotFound.
func (w *Workspace) Open(given string) (*os.File, error) {
	root, rel, err := w.enter(given)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return openRegular(root, rel, given)
}

// enter resolves given and opens the root through which to reach it.
func (w *Workspace) enter(given string) (root *os.Root, rel string, err error) {
	if rel, err = w.Resolve(given); err != nil {
		return nil, "", err
	}
	if root, err = os.OpenRoot(w.dir); err != nil {
		return nil, "", failure("open", w.Home(), err)
	}
	return root, rel, nil
}

func openRegular(root *os.Root, rel, given string) (*os.File, error) {
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	file, err := root.OpenFile(rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		if info, statErr := root.Stat(rel); statErr == nil && !info.Mode().IsRegular() {
			return nil, notRegular(arenaerr.NotFound, given, info) // a socket cannot even be opened
		}
		return nil, failure("open", given, err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		err = failure("open", given, err)
	case !info.Mode().IsRegular():
		err = notRegular(arenaerr.NotFound, given, info)
	default:
		return file, nil
	}
	_ = file.Close()
	return nil, err
}

func notRegular(code arenaerr.Code, given string, info fs.FileInfo) error {
	if info.IsDir() {
		return code.Errorf("%s is a folder, not a file", given)
	}
	return code.Errorf("%s is not a regular file", given)
}

// failure gives a file system error a code, and names the path as the caller
// gave it: the real one is not the model's to see.
func failure(verb, given string, err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	code := arenaerr.Execution
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		code = arenaerr.NotFound
	case errors.Is(err, fs.ErrPermission):
		code = arenaerr.Denied
	case errors.Is(err, syscall.ENAMETOOLONG):
		code = arenaerr.Validation
	}
	return code.Errorf("cannot %s %s: %w", verb, given, err)
}

func existingFolder(dir string) (string, error) {
	if dir == "" {
		return "", arenaerr.Configuration.Errorf("the workspace needs a folder")
	}
	resolved, err := realPath(dir)
	if err != nil {
		return "", arenaerr.Configuration.Errorf("workspace %s: %w", dir, err)
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return "", arenaerr.Configuration.Errorf("workspace %s must be an existing folder: %w", dir, err)
	}
	if !info.IsDir() {
		return "", arenaerr.Configuration.Errorf("workspace %s is a file, not a folder", dir)
	}
	return resolved, nil
}

// realPath returns the absolute, link-free form of a path that need not exist.
func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return follow("", absolute)
}

type contextKey struct{}

// NewContext returns a context in which tools use w.
func NewContext(ctx context.Context, w *Workspace) context.Context {
	return context.WithValue(ctx, contextKey{}, w)
}

// FromContext returns the workspace in ctx, or nil.
func FromContext(ctx context.Context) *Workspace {
	w, _ := ctx.Value(contextKey{}).(*Workspace)
	return w
}
