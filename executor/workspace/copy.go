package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	arenaerr "github.com/arena/arena/errors"
)

// CopyLimits bound what [Copy] takes.
type CopyLimits struct {
	MaxFiles int      // files, folders and links; zero is 20,000
	MaxBytes int64    // of all files together; zero is 512 MB
	Skip     []string // folders to leave out if they lie inside the source
}

// Copy copies the folder from into to, which must be absent or empty. It keeps
// modes, the files' times, and links as links. It leaves out [Skipped] names, to
// itself, sockets, pipes, devices and what this process may not read.
//
// The source is measured first, so one beyond the limits is refused quickly,
// with code Limit. After any failure, nothing of the copy remains.
func Copy(ctx context.Context, from, to string, limits CopyLimits) error {
	from, err := existingFolder(from)
	if err != nil {
		return err
	}
	if to == "" {
		return arenaerr.Configuration.Errorf("the workspace's copy needs a folder")
	}
	c := copier{
		from:     from,
		maxFiles: cmp.Or(limits.MaxFiles, 20_000),
		maxBytes: cmp.Or(limits.MaxBytes, 512<<20),
	}
	if to, err = realPath(to); err != nil {
		return arenaerr.Configuration.Errorf("the folder for the workspace's copy: %w", err)
	}
	for _, folder := range append([]string{to}, limits.Skip...) {
		if info, err := os.Stat(folder); err == nil { // else the walk cannot meet it
			c.skip = append(c.skip, info)
		}
	}
	if err = c.measure(ctx); err == nil {
		err = c.copyTo(ctx, to)
	}
	if err == nil || errors.Is(err, arenaerr.Limit) {
		return err
	}
	return arenaerr.From(err, arenaerr.Storage).Code.Errorf("cannot copy the workspace %s: %w", from, err)
}

type copier struct {
	from     string
	maxFiles int
	maxBytes int64
	skip     []fs.FileInfo // by identity, since a folder can have many names

	entries []copyEntry // each folder before its content
	bytes   int64
}

type copyEntry struct {
	rel  string
	info fs.FileInfo
}

func (c *copier) measure(ctx context.Context) error {
	return filepath.WalkDir(c.from, func(name string, entry fs.DirEntry, err error) error {
		if name == c.from {
			return err
		}
		if err != nil {
			return unlessOutOfReach(err)
		}
		if Skipped(entry.Name()) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return unlessOutOfReach(err)
		}
		if info.IsDir() && slices.ContainsFunc(c.skip, func(skipped fs.FileInfo) bool { return os.SameFile(skipped, info) }) {
			return fs.SkipDir
		}
		rel, _ := within(c.from, name)
		c.entries = append(c.entries, copyEntry{rel, info})
		if info.Mode().IsRegular() {
			c.bytes += info.Size()
		}
		return cmp.Or(ctx.Err(), c.overLimit())
	})
}

func (c *copier) overLimit() error {
	const tooLarge = "the workspace %s is too large to copy for each session: it holds more than %d %s"
	switch {
	case len(c.entries) > c.maxFiles:
		return arenaerr.Limit.Errorf(tooLarge, c.from, c.maxFiles, "files")
	case c.bytes <= c.maxBytes:
		return nil
	case c.maxBytes < 1<<20:
		return arenaerr.Limit.Errorf(tooLarge, c.from, c.maxBytes, "bytes")
	}
	return arenaerr.Limit.Errorf(tooLarge, c.from, c.maxBytes>>20, "MB")
}

// unlessOutOfReach drops the error of a file that has gone or may not be read,
// such as a database volume of another user. No tool could have used it anyway.
func unlessOutOfReach(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

func (c *copier) copyTo(ctx context.Context, to string) error {
	present, err := os.ReadDir(to)
	existed := !errors.Is(err, fs.ErrNotExist)
	if existed && err != nil {
		return err
	}
	if len(present) > 0 {
		return arenaerr.Conflict.Errorf("%s is not empty", to)
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	if err = c.copyEntries(ctx, to); err != nil {
		_ = os.RemoveAll(to)
		if existed {
			_ = os.Mkdir(to, 0o700)
		}
	}
	return err
}

func (c *copier) copyEntries(ctx context.Context, to string) error {
	source, err := os.OpenRoot(c.from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()

	for _, entry := range c.entries {
		switch mode := entry.info.Mode(); {
		case ctx.Err() != nil:
			err = ctx.Err()
		case mode.IsDir():
			err = target.Mkdir(entry.rel, mode.Perm()|0o700)
		case mode.IsRegular():
			err = c.copyFile(source, target, entry)
		default:
			err = c.copyLink(source, target, entry.rel)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copyFile(source, target *os.Root, entry copyEntry) error {
	in, err := openRegular(source, entry.rel, entry.rel)
	if err != nil {
		return unlessOutOfReach(err)
	}
	defer in.Close()
	out, err := target.OpenFile(entry.rel, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	// The file may have grown since it was measured.
	c.bytes -= entry.info.Size()
	copied, err := io.Copy(out, io.LimitReader(in, c.maxBytes-c.bytes))
	c.bytes += copied
	if more, _ := in.Read(make([]byte, 1)); more > 0 {
		c.bytes++
	}
	return cmp.Or(err, c.overLimit(), out.Chmod(entry.info.Mode().Perm()), out.Close(),
		target.Chtimes(entry.rel, entry.info.ModTime(), entry.info.ModTime()))
}

// copyLink makes an absolute link into the source relative. Left as it is, it
// would let a command in the copy change the original.
func (c *copier) copyLink(source, target *os.Root, rel string) error {
	link, err := source.Readlink(rel)
	if err != nil {
		return unlessOutOfReach(err)
	}
	if filepath.IsAbs(link) {
		resolved, _ := follow("", link) // a loop leads nowhere, and is copied as it is
		if _, inside := within(c.from, resolved); inside {
			if link, err = filepath.Rel(filepath.Dir(filepath.Join(c.from, rel)), resolved); err != nil {
				return err
			}
		}
	}
	return target.Symlink(link, rel)
}
