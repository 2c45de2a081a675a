package workspaces

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

const (
	maxWorkspaces = 256
	maxNameLength = 256
)

// ErrNested is the cause of the Conflict for a folder that overlaps a workspace.
var ErrNested = errors.New("one workspace may not lie inside another")

// AddOptions describe a folder that is added.
type AddOptions struct {
	Name      string // for people
	Temporary bool   // only this process knows it, until it ends
}

// Add registers an existing folder by its absolute path, and grants no trust. One
// that is registered already, or overlaps one that is, is a Conflict.
func (r *Registry) Add(ctx context.Context, dir string, options AddOptions) (Workspace, error) {
	if !filepath.IsAbs(dir) {
		return Workspace{}, arenaerr.Validation.Errorf("a workspace is added by its absolute path, not %.300q", dir)
	}
	w, err := workspace.New(dir, workspace.Options{})
	if err != nil {
		return Workspace{}, arenaerr.Validation.Errorf("%s", err.Error())
	}
	added := folder{Dir: w.Dir(), Name: strings.TrimSpace(options.Name)}
	if utf8.RuneCountInString(added.Name) > maxNameLength || strings.ContainsFunc(added.Name, unicode.IsControl) {
		return Workspace{}, arenaerr.Limit.Errorf("a workspace's name is one line of at most %d characters", maxNameLength)
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	err = r.update(ctx, func(kept *record) error {
		if err := checkRoom(r.folders(*kept), added.Dir); err != nil || options.Temporary {
			return err
		}
		kept.Added = append(kept.Added, added)
		return nil
	})
	if err != nil {
		return Workspace{}, err
	}
	if options.Temporary {
		r.mu.Lock()
		r.temporary = append(r.temporary, added)
		r.mu.Unlock()
	}
	return r.Find(ctx, added.Dir)
}

func checkRoom(folders []folder, dir string) error {
	if slices.ContainsFunc(folders, at(dir)) {
		return arenaerr.Conflict.Errorf("%s is a workspace already", dir)
	}
	for _, f := range folders {
		if workspace.Contains(f.Dir, dir) || workspace.Contains(dir, f.Dir) {
			return arenaerr.Conflict.Errorf("%s overlaps the workspace %s: %w", dir, f.Dir, ErrNested)
		}
	}
	if len(folders) >= maxWorkspaces {
		return arenaerr.Limit.Errorf("there are %d workspaces already: remove one", maxWorkspaces)
	}
	return nil
}

// Remove takes a workspace off the list, and leaves its files, its sessions and the
// user's word on it. The primary, and one given to New, are a Conflict.
func (r *Registry) Remove(ctx context.Context, idOrPath string) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	w, err := r.Find(ctx, idOrPath)
	switch {
	case err != nil:
		return err
	case !w.Removable:
		return arenaerr.Conflict.Errorf("the server was started with %s: start it without, or revoke its trust", w.Dir)
	case w.Primary:
		return arenaerr.Conflict.Errorf("%s is the primary workspace: choose another first", w.Dir)
	}
	r.mu.Lock()
	r.temporary = slices.DeleteFunc(r.temporary, at(w.Dir))
	r.mu.Unlock()
	return r.update(ctx, func(kept *record) error {
		kept.Added = slices.DeleteFunc(kept.Added, at(w.Dir))
		maps.DeleteFunc(kept.Primary, func(_, chosen string) bool { return chosen == w.Dir })
		return nil
	})
}

// SetPrimary chooses the primary, for every server that starts with the same first
// folder. A server that starts with another keeps its own.
func (r *Registry) SetPrimary(ctx context.Context, idOrPath string) (Workspace, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	w, err := r.Find(ctx, idOrPath)
	if err != nil {
		return Workspace{}, err
	}
	w.Primary = true
	return w, r.update(ctx, func(kept *record) error {
		kept.Primary[r.given[0]] = w.Dir
		return nil
	})
}

// SetTrust grants or revokes a workspace's trust. See [trust.Pins.RevokeFolder] for
// what goes with it.
func (r *Registry) SetTrust(ctx context.Context, idOrPath string, trusted bool) (Workspace, error) {
	w, err := r.Find(ctx, idOrPath)
	if err != nil {
		return Workspace{}, err
	}
	if w.Trusted = trusted; trusted {
		return w, r.pins.GrantFolder(ctx, w.Dir)
	}
	return w, r.pins.RevokeFolder(ctx, w.Dir)
}
