package workspace

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	arenaerr "github.com/arena/arena/errors"
)

// Batch is a set of changes that [Workspace.Change] makes together.
type Batch struct {
	files map[string]*batchFile // by the path as given
}

// batchFile is one file of a batch, under however many names.
type batchFile struct {
	root   *os.Root
	name   string // resolved
	given  string
	isLink bool
	old    fs.FileInfo // nil if there is no such file yet

	changed bool
	removed bool
	data    []byte
	like    fs.FileInfo // whose mode and owner it gets; nil for the default
	mode    func(fs.FileMode) fs.FileMode

	staged, backup string
	madeFolders    []string
	placed         bool
}

// Change locks the files at paths against other writes of this process, lets plan
// say what becomes of them, and then makes all of those changes or, on an error,
// none. Only a crash during the final renames can leave a part undone.
func (w *Workspace) Change(paths []string, plan func(*Batch) error) error {
	batch, byName := &Batch{files: map[string]*batchFile{}}, map[string]*batchFile{}
	for _, given := range paths {
		root, rel, err := w.enter(given)
		if err != nil {
			return err
		}
		defer root.Close()
		if byName[rel] == nil {
			byName[rel] = &batchFile{root: root, name: rel, given: given}
		}
		batch.files[given] = byName[rel]
		batch.files[given].isLink = batch.files[given].isLink || w.isLink(given)
	}
	var files []*batchFile
	for _, rel := range slices.Sorted(maps.Keys(byName)) { // one order for all, or two batches could deadlock
		defer writeLocks.lock(filepath.Join(w.dir, rel))()
		f := byName[rel]
		var err error
		if f.old, err = replaceable(f.root, f.name, f.given); err != nil {
			return err
		}
		f.like, files = f.old, append(files, f)
	}
	if err := plan(batch); err != nil {
		return err
	}
	return commit(slices.DeleteFunc(files, func(f *batchFile) bool { return !f.changed }))
}

func (w *Workspace) isLink(given string) bool {
	folder, base := path.Split(w.withoutHome(filepath.ToSlash(given)))
	dir, err := follow(w.dir, folder)
	if err == nil {
		_, err = os.Readlink(filepath.Join(dir, base))
	}
	return err == nil
}

// Path returns the resolved form of one of the batch's paths. Like the other
// methods, it panics on a path that was not given to Change.
func (b *Batch) Path(given string) string { return b.files[given].name }

// Exists reports whether there is a file at a path, after the changes so far.
func (b *Batch) Exists(given string) bool {
	f := b.files[given]
	return !f.removed && (f.changed || f.old != nil)
}

// Read returns what a file holds after the changes so far, if that is at most limit bytes.
func (b *Batch) Read(given string, limit int64) ([]byte, error) {
	f := b.files[given]
	switch {
	case !b.Exists(given):
		return nil, failure("open", given, fs.ErrNotExist)
	case f.changed:
		return f.data, nil
	case f.old.Size() > limit:
		return nil, arenaerr.Limit.Errorf("%s is too large to change this way; use a command", given)
	}
	data, err := f.root.ReadFile(f.name)
	if err != nil {
		return nil, failure("read", given, err)
	}
	return data, nil
}

// Write creates or replaces a file, as [Workspace.WriteFile] does.
func (b *Batch) Write(given string, data []byte) {
	f := b.files[given]
	f.changed, f.removed, f.data = true, false, data
}

// SetExecutable says whether those who can read a written file can also run it.
func (b *Batch) SetExecutable(given string, executable bool) {
	b.files[given].mode = func(mode fs.FileMode) fs.FileMode {
		if executable {
			return mode | mode&0o444>>2
		}
		return mode &^ 0o111
	}
}

// Remove deletes a file. A symbolic link is refused, since its path stands for its target.
func (b *Batch) Remove(given string) error {
	f := b.files[given]
	if f.isLink {
		return arenaerr.Validation.Errorf("%s is a symbolic link; remove or rename it with a command", given)
	}
	f.changed, f.removed, f.data = true, true, nil
	return nil
}

// Move removes a file, and hands its mode and owner to the one that is written at to.
func (b *Batch) Move(from, to string) error {
	b.files[to].like = b.files[from].like
	return b.Remove(from)
}

// commit does all that is likely to fail before it touches the first file.
func commit(files []*batchFile) error {
	for _, step := range []func(*batchFile) error{(*batchFile).prepare, (*batchFile).put} {
		for _, f := range files {
			if err := step(f); err != nil {
				err = failure("write", f.given, err)
				for _, other := range slices.Backward(files) {
					err = errors.Join(err, other.undo())
				}
				return err
			}
		}
	}
	for _, f := range files {
		if f.backup != "" {
			_ = f.root.Remove(f.backup)
		}
	}
	return nil
}

func (f *batchFile) prepare() (err error) {
	if f.removed {
		return nil
	}
	folder := path.Dir(f.name)
	for missing := folder; missing != "."; missing = path.Dir(missing) {
		if _, err := f.root.Lstat(missing); err != nil {
			f.madeFolders = append(f.madeFolders, missing)
		}
	}
	if err = f.root.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if f.staged, err = stage(f.root, folder, bytes.NewReader(f.data), f.like); err != nil || f.mode == nil {
		return err
	}
	info, err := f.root.Stat(f.staged)
	if err != nil {
		return err
	}
	return f.root.Chmod(f.staged, f.mode(info.Mode()))
}

// put sets the old file aside and the new one in its place.
func (f *batchFile) put() error {
	if f.old != nil {
		backup := path.Join(path.Dir(f.name), ".arena-"+rand.Text()+".old")
		// With a hard link, readers never find the file missing.
		if f.removed || f.root.Link(f.name, backup) != nil {
			if err := f.root.Rename(f.name, backup); err != nil {
				return err
			}
		}
		f.backup = backup
	}
	if f.removed {
		return nil
	}
	err := f.root.Rename(f.staged, f.name)
	f.placed = err == nil
	return err
}

func (f *batchFile) undo() error {
	if f.backup != "" {
		if err := f.root.Rename(f.backup, f.name); err != nil {
			return failure("restore from "+path.Base(f.backup), f.given, err)
		}
	} else if f.placed {
		_ = f.root.Remove(f.name)
	}
	// A rename between two links to one file leaves both.
	for _, leftover := range append([]string{f.backup, f.staged}, f.madeFolders...) {
		if leftover != "" {
			_ = f.root.Remove(leftover)
		}
	}
	return nil
}
