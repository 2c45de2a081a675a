package skill

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/setting"
)

// Method is how a skill enters a library.
type Method string

// The ways to import.
const (
	Copy Method = "copy"
	Link Method = "link" // the files stay where they are
	Git  Method = "git"
)

// Origin says where to import skills from.
type Origin struct {
	Method    Method `json:"method"`
	Location  string `json:"location"`            // a folder's absolute path, or a Git URL
	Ref       string `json:"ref,omitempty"`       // a branch or tag; empty is the default branch
	Subfolder string `json:"subfolder,omitempty"` // where in Location to look
}

// Import adds every skill in or below origin, as Pending. One that cannot be read, or
// whose name is taken, gives a diagnostic; if none is left, the first is the error.
func (l *Library) Import(ctx context.Context, origin Origin) ([]Entry, []Diagnostic, error) {
	origin.Location = strings.Trim(origin.Location, " \t\r\n\"") // as a file manager copies a path
	origin.Subfolder = strings.Trim(slashed(origin.Subfolder), "/")
	if origin.Subfolder == "." {
		origin.Subfolder = ""
	} else if !filepath.IsLocal(origin.Subfolder) {
		return nil, nil, arenaerr.Validation.Errorf("the subfolder %.200q must be a path inside the source", origin.Subfolder)
	}
	switch origin.Method {
	case Copy, Link:
		if info, err := os.Stat(origin.Location); err != nil || !info.IsDir() || !filepath.IsAbs(origin.Location) {
			return nil, nil, arenaerr.Validation.Errorf("%.300q is not the absolute path of a folder", origin.Location)
		}
		return l.importFrom(ctx, origin, origin.Location)
	case Git:
		scratch, err := os.MkdirTemp("", "arena-skill-")
		if err != nil {
			return nil, nil, arenaerr.Storage.Errorf("no room to fetch the skill: %w", err)
		}
		defer os.RemoveAll(scratch)
		tree, err := fetch(ctx, origin, scratch)
		if err != nil {
			return nil, nil, err
		}
		return l.importFrom(ctx, origin, tree)
	}
	return nil, nil, arenaerr.Validation.Errorf("the method %.50q is unknown: use copy, link or git", origin.Method)
}

func (l *Library) importFrom(ctx context.Context, origin Origin, dir string) (entries []Entry, _ []Diagnostic, refusal error) {
	found := loader{seen: map[string]bool{}}
	found.search(folder{dir, origin.Subfolder}, false)
	for _, skill := range found.set.skills {
		if entry, err := l.add(ctx, origin, *skill.folder); err == nil {
			entries = append(entries, entry)
		} else if found.report(failed(skill.Path, err)); refusal == nil {
			refusal = arenaerr.From(err, arenaerr.Validation)
		}
	}
	for i, d := range found.diagnostics {
		if origin.Method == Git { // the fetched files are about to go
			found.diagnostics[i].Source = origin.Location + filepath.ToSlash(strings.TrimPrefix(d.Source, dir))
		}
	}
	first := slices.IndexFunc(found.diagnostics, func(d Diagnostic) bool { return d.Severity == Error })
	switch {
	case len(entries) > 0:
		refusal = nil
	case refusal != nil:
	case first >= 0:
		refusal = arenaerr.Validation.Errorf("%s", found.diagnostics[first])
	default:
		refusal = arenaerr.NotFound.Errorf("no %s was found in %s: check the place and the subfolder", mainFile, origin.Location)
	}
	return entries, found.diagnostics, refusal
}

func (l *Library) add(ctx context.Context, origin Origin, dir folder) (Entry, error) {
	now, err := takeSnapshot(dir)
	if err != nil {
		return Entry{}, err
	}
	r := record{Name: now.skill.Name, Origin: origin, Imported: time.Now().UTC(), Folder: dir.path()}
	if origin.Method != Link {
		r.Copy, r.Folder = strings.ToLower(rand.Text()), filepath.Base(r.Folder)
		if err := now.writeTo(l.folderOf(r).path()); err != nil {
			return Entry{}, errors.Join(arenaerr.Storage.Errorf("copying the skill %s: %w", r.Name, err), l.deleteCopy(r))
		}
	}
	_, err = setting.Update(ctx, l.settings, libraryKey, func(all *records) error {
		switch _, err := all.find(r.Name); {
		case err == nil:
			return arenaerr.Conflict.Errorf("a skill named %s is imported already: remove it first", r.Name)
		case len(*all) >= maxImported:
			return arenaerr.Limit.Errorf("the library is full at %d skills: remove some", maxImported)
		case *all == nil:
			*all = records{}
		}
		(*all)[strings.ToLower(r.Name)] = r
		return nil
	})
	if err != nil {
		return Entry{}, errors.Join(err, l.deleteCopy(r))
	}
	entry, _ := l.inspect(r)
	return entry, nil
}
