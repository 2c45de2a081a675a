package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	arenaerr "github.com/arena/arena/errors"
)

// maxWalkEntries is how many names one [Workspace.Walk] looks at.
const maxWalkEntries = 200_000

// WalkOptions configure [Workspace.Walk].
type WalkOptions struct {
	Depth   int  // 1 is a folder's own entries; zero is any depth
	Ignored bool // include what Git ignores
}

// Entry is a file, folder or link that a walk has found.
type Entry struct {
	fs.DirEntry
	Path  string // resolved, but for a link in its last segment
	Below string // the path from where the walk began; for a walk of one file, its name
}

// Walk visits what is in the folder given, or that one file, in order of name and
// each folder before its content. It follows no link that it finds, and leaves out
// .git, folders that it cannot read, and what .gitignore files in the workspace
// ignore below given.
//
// It ends at the first error from visit, which it returns unless that is
// [fs.SkipAll], and with code Limit after 200,000 names.
func (w *Workspace) Walk(ctx context.Context, given string, options WalkOptions, visit func(Entry) error) error {
	root, rel, err := w.enter(given)
	if err != nil {
		return err
	}
	defer root.Close()
	info, err := root.Stat(rel)
	if err != nil {
		return failure("open", given, err)
	}
	if info.IsDir() {
		var rules ignoreRules
		if rel != "." {
			above := "."
			for segment := range strings.SplitSeq(rel, "/") {
				rules, above = rules.within(root, above), path.Join(above, segment)
			}
		}
		walk := walker{root: root, top: rel, WalkOptions: options, given: given, visit: visit, left: maxWalkEntries}
		err = walk.folder(ctx, ".", 1, rules)
	} else {
		err = visit(Entry{fs.FileInfoToDirEntry(info), rel, info.Name()})
	}
	if errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

type walker struct {
	WalkOptions
	root  *os.Root
	top   string // resolved
	given string
	visit func(Entry) error
	left  int
}

func (w *walker) folder(ctx context.Context, below string, depth int, rules ignoreRules) error {
	name := path.Join(w.top, below)
	children, err := w.list(name)
	if err != nil && below == "." {
		return failure("list", w.given, err)
	}
	if w.left -= len(children); w.left < 0 {
		return arenaerr.Limit.Errorf("%s has more than %d entries; name a folder further down", w.given, maxWalkEntries)
	}
	rules = rules.within(w.root, name)
	for _, child := range children {
		if err := ctx.Err(); err != nil {
			return arenaerr.From(err, arenaerr.Cancelled)
		}
		if child.Name() == ".git" || !w.Ignored && rules.ignore(path.Join(name, child.Name()), child.IsDir()) {
			continue
		}
		entry := Entry{child, path.Join(name, child.Name()), path.Join(below, child.Name())}
		err := w.visit(entry)
		if err == nil && child.IsDir() && depth != w.Depth {
			err = w.folder(ctx, entry.Below, depth+1, rules)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) list(name string) ([]fs.DirEntry, error) {
	folder, err := w.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	children, err := folder.ReadDir(w.left + 1)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, err
}
