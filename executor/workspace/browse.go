package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	arenaerr "github.com/arena/arena/errors"
)

// Stat describes what a path leads to.
func (w *Workspace) Stat(given string) (fs.FileInfo, error) {
	root, rel, err := w.enter(given)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(rel)
	if err != nil {
		return nil, failure("open", given, err)
	}
	return info, nil
}

// Child is one name in a folder.
type Child struct {
	fs.DirEntry
	Ignored bool // by Git
}

// List returns at most limit of a folder's own names, all kinds and in no order.
func (w *Workspace) List(given string, limit int) ([]Child, error) {
	root, rel, err := w.enter(given)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	folder, err := root.OpenFile(rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, failure("list", given, err)
	}
	defer folder.Close()
	if info, err := folder.Stat(); err == nil && !info.IsDir() {
		return nil, arenaerr.Validation.Errorf("%s is not a folder", given)
	}
	names, err := folder.ReadDir(limit)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, failure("list", given, err)
	}
	rules, ignoredBy := descend(root, rel, true)
	rules = rules.within(root, rel)
	children := make([]Child, len(names))
	for i, name := range names {
		children[i] = Child{name, ignoredBy != "" || rules.ignore(path.Join(rel, name.Name()), name.IsDir())}
	}
	return children, nil
}

// IgnoredBy returns the shortest start of a resolved path that Git ignores, or "".
func (w *Workspace) IgnoredBy(rel string, isFolder bool) string {
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	_, ignoredBy := descend(root, rel, isFolder)
	return ignoredBy
}

// descend returns the rules that judge a path, and its shortest start that they ignore.
func descend(root *os.Root, rel string, isFolder bool) (rules ignoreRules, ignoredBy string) {
	if rel == "." {
		return nil, ""
	}
	above := "."
	for segment := range strings.SplitSeq(rel, "/") {
		rules, above = rules.within(root, above), path.Join(above, segment)
		if rules.ignore(above, isFolder || above != rel) {
			return rules, above
		}
	}
	return rules, ""
}

// Create makes a new file that only its owner can read, in a folder that exists. A
// name that is taken is a Conflict.
func (w *Workspace) Create(given string, data []byte) error {
	root, rel, err := w.enter(given)
	if err != nil {
		return err
	}
	defer root.Close()
	defer writeLocks.lock(filepath.Join(w.dir, rel))()
	file, err := root.OpenFile(rel, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return arenaerr.Conflict.Errorf("%s exists already", given)
	} else if err != nil {
		return failure("create", given, err)
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = root.Remove(rel)
		return failure("write", given, err)
	}
	return nil
}
