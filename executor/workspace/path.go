package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxPathBytes = 4096
	maxLinks     = 40 // as on Linux
)

var errLinkLoop = errors.New("too many levels of symbolic links")

// Resolve returns the path inside the workspace that given leads to: relative,
// with forward slashes and with links followed. The file need not exist, and the
// workspace itself is ".". Given may be relative, or start with ~ or with
// [Workspace.Home]. A path that leaves the workspace is Denied.
func (w *Workspace) Resolve(given string) (rel string, err error) {
	switch {
	case given == "":
		return "", arenaerr.Validation.Errorf("path is empty")
	case len(given) > maxPathBytes:
		return "", arenaerr.Validation.Errorf("path is longer than %d bytes: %.100s…", maxPathBytes, given)
	case strings.ContainsRune(given, 0):
		return "", arenaerr.Validation.Errorf("path contains a NUL character: %q", given)
	}
	resolved, err := follow(w.dir, w.withoutHome(filepath.ToSlash(given)))
	if err != nil {
		return "", arenaerr.Validation.Errorf("cannot resolve %s: %w", given, err)
	}
	rel, inside := within(w.dir, resolved)
	if !inside {
		return "", arenaerr.Denied.Errorf("path is outside the workspace: %s", given)
	}
	return rel, nil
}

// withoutHome makes a path relative if it starts with a name for the workspace.
func (w *Workspace) withoutHome(name string) string {
	for _, home := range []string{"~", filepath.ToSlash(w.Home())} {
		if rest, ok := strings.CutPrefix(name, home); ok && (rest == "" || rest[0] == '/') {
			return "." + rest
		}
	}
	return name
}

// follow walks name from the folder at as the system would. Unlike
// filepath.EvalSymlinks it goes on where nothing exists yet, also behind a link.
func follow(at, name string) (string, error) {
	at, pending := start(at, name)
	for links := 0; pending != ""; {
		var segment string
		segment, pending, _ = strings.Cut(pending, "/")
		next := filepath.Join(at, segment)
		target, err := os.Readlink(next)
		if err != nil { // no link; any other trouble shows when the file is used
			at = next
			continue
		}
		if links++; links > maxLinks {
			return "", errLinkLoop
		}
		at, pending = start(at, target+"/"+pending)
	}
	return at, nil
}

// start returns the folder where a walk of name begins, and what is left to walk.
func start(at, name string) (folder, pending string) {
	volume := filepath.VolumeName(name)
	pending = filepath.ToSlash(name[len(volume):])
	if volume != "" || strings.HasPrefix(pending, "/") {
		return volume + string(filepath.Separator), pending
	}
	return at, pending
}

// within returns name relative to dir, and whether it is dir or lies below it.
func within(dir, name string) (rel string, inside bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Contains reports whether path, which need not exist, is the folder dir or lies below
// it. Both are absolute. It goes by the folder's identity as well as by its name, and so
// sees through letter case where the file system ignores that, links and second mounts.
func Contains(dir, path string) bool {
	if _, inside := within(dir, path); inside {
		return true
	}
	folder, err := os.Stat(dir)
	if err != nil || !filepath.IsAbs(path) {
		return false
	}
	if resolved, err := follow("", path); err == nil { // a link may lead past the folder, to below it
		path = resolved
	}
	for below := ""; path != below; path, below = filepath.Dir(path), path {
		if info, err := os.Stat(path); err == nil && os.SameFile(folder, info) {
			return true
		}
	}
	return false
}

// Servable reports whether clients may be told of, and download, the file at a
// resolved path: none of its segments starts with a dot.
func Servable(rel string) bool {
	return rel != "" && !strings.Contains("/"+filepath.ToSlash(rel), "/.")
}

// Skipped reports whether a file or folder of this name is left out of copies
// and scans: it holds secrets, history, dependencies, caches or build output.
func Skipped(name string) bool {
	switch name {
	case ".env", ".arena", ".cache", ".git", ".mypy_cache", ".next", ".nox", ".npm", ".nuxt", ".output",
		".parcel-cache", ".pytest_cache", ".ruff_cache", ".svelte-kit", ".tox", ".turbo", ".venv", ".vite",
		"__pycache__", "build", "coverage", "dist", "node_modules", "out", "target":
		return true
	}
	return strings.HasPrefix(name, ".env.") && name != ".env.example"
}
