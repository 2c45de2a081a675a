package workspace

import (
	"bytes"
	"crypto/rand"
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

// WriteFile creates or replaces a file, and the folders above it, and returns
// its resolved path. Readers see the old content or the new, never a part. An
// existing file keeps its mode, and a symbolic link to it stays a link.
func (w *Workspace) WriteFile(given string, data []byte) (rel string, err error) {
	return w.write(given, func(*os.Root, string) ([]byte, error) { return data, nil })
}

// Update replaces an existing file, as [Workspace.WriteFile] does, with what
// change makes of it. No other write of this process to that file, by whatever
// name, comes in between. An error from change is returned as it is, and leaves
// the file alone.
func (w *Workspace) Update(given string, change func(current io.Reader) ([]byte, error)) (rel string, err error) {
	return w.write(given, func(root *os.Root, rel string) ([]byte, error) {
		file, err := openRegular(root, rel, given)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return change(file)
	})
}

func (w *Workspace) write(given string, content func(root *os.Root, rel string) ([]byte, error)) (string, error) {
	root, rel, err := w.enter(given)
	if err != nil {
		return "", err
	}
	defer root.Close()
	defer writeLocks.lock(filepath.Join(w.dir, rel))()

	data, err := content(root, rel)
	if err != nil {
		return "", err
	}
	old, err := replaceable(root, rel, given)
	if err != nil {
		return "", err
	}
	if err := replace(root, rel, data, old); err != nil {
		return "", failure("write", given, err)
	}
	return rel, nil
}

// replaceable returns the file that a write would replace, or nil if it is new.
func replaceable(root *os.Root, rel, given string) (fs.FileInfo, error) {
	if strings.HasSuffix(filepath.ToSlash(given), "/") {
		return nil, arenaerr.Validation.Errorf("%s names a folder; add the name of a file", given)
	}
	old, err := root.Stat(rel)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, syscall.ENOTDIR):
		return nil, arenaerr.Validation.Errorf("cannot write %s: a part of that path is a file, not a folder", given)
	case err != nil:
		return nil, failure("write", given, err)
	case !old.Mode().IsRegular():
		return nil, notRegular(arenaerr.Validation, given, old)
	case old.Mode().Perm()&0o222 == 0: // a rename would not notice
		return nil, arenaerr.Denied.Errorf("%s is read-only; make it writable first", given)
	}
	return old, nil
}

func replace(root *os.Root, rel string, data []byte, old fs.FileInfo) error {
	folder := path.Dir(rel)
	if err := root.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	staged, err := stage(root, folder, bytes.NewReader(data), old)
	if err != nil {
		return err
	}
	if err = root.Rename(staged, rel); err != nil {
		_ = root.Remove(staged)
	}
	return err
}

// stage stores content under a hidden name in folder, with the mode and owner of
// like unless that is nil. If it fails, it leaves nothing.
func stage(root *os.Root, folder string, content io.Reader, like fs.FileInfo) (name string, err error) {
	name = path.Join(folder, ".arena-"+rand.Text()+".tmp")
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, content)
	if err == nil && like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode()) // the umask has had its say in the mode above
	}
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = root.Remove(name)
		return "", err
	}
	return name, nil
}
