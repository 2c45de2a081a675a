package skill

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxFiles     = 500
	maxFileBytes = 8 << 20
	maxDepth     = 8
)

// folder is a directory below a base that no link may lead out of. It is opened
// anew for each use, since it may have been replaced by a link meanwhile.
type folder struct{ base, rel string }

func (f folder) path() string { return filepath.Join(f.base, f.rel) }

func (f folder) child(name string) folder { return folder{f.base, filepath.Join(f.rel, name)} }

func (f folder) open() (*os.Root, error) {
	base, err := os.OpenRoot(f.base)
	if err != nil {
		return nil, err
	}
	defer base.Close()
	rel := filepath.Clean(f.rel)
	if info, err := base.Stat(rel); err != nil {
		return nil, err
	} else if !info.IsDir() { // opening a pipe would block
		return nil, errNotFolder
	}
	return base.OpenRoot(rel)
}

var errNotFolder = errors.New("it is not a folder")

// read returns a regular file inside f. Beyond limit it returns that much, and a Limit error.
func (f folder) read(name string, limit int) ([]byte, error) {
	root, err := f.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(filepath.FromSlash(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return data[:limit], tooLarge(limit)
	}
	return data, err
}

// readFollowing is read for a file of the user's own, which may be a link to anywhere.
func readFollowing(path string, limit int) ([]byte, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	return folder{base: filepath.Dir(target)}.read(filepath.Base(target), limit)
}

func tooLarge(limit int) error {
	return arenaerr.Limit.Errorf("it is larger than %d KiB: shorten or split it", limit>>10)
}

func (f folder) entries() ([]fs.DirEntry, error) {
	root, err := f.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return fs.ReadDir(root.FS(), ".")
}

// files lists the files in and below f. Beyond the limit it returns that many, and a Limit error.
func (f folder) files() (names []string, err error) {
	root, err := f.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	visited := 0
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch visited++; {
		case err != nil:
			return err
		case ignored(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case len(names) == maxFiles || visited > 4*maxFiles:
			return arenaerr.Limit.Errorf("it has more than %d files", maxFiles)
		case !entry.IsDir() && !ignored(entry.Name()):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func ignored(name string) bool { return strings.EqualFold(name, ".git") || name == ".DS_Store" }

// fileNamed returns the entry that is called name, or failing that, so in another letter case.
func fileNamed(entries []fs.DirEntry, name string) (found string) {
	for _, entry := range entries {
		if !entry.IsDir() && (entry.Name() == name || found == "" && strings.EqualFold(entry.Name(), name)) {
			found = entry.Name()
		}
	}
	return found
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
