package trust

import (
	"context"
	"path/filepath"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

const (
	foldersKey = "trust/folders"
	filesKey   = "trust/files" // the keys that are files, so that a folder's pins can be found
)

// Folders returns the user's word on each folder that has one: true if it is
// trusted, false if its trust was revoked.
func (p *Pins) Folders(ctx context.Context) (map[string]bool, error) {
	r, err := p.load(ctx, foldersKey)
	return r.Folders, err
}

// GrantFolder trusts a folder as a place to work in. Dir is absolute and free of
// links. Its scripts and servers are still trusted one by one, by their content.
func (p *Pins) GrantFolder(ctx context.Context, dir string) error { return p.judge(ctx, dir, true) }

// RevokeFolder ends all trust in a folder: as a place to work in, and in every file
// below it that was pinned.
func (p *Pins) RevokeFolder(ctx context.Context, dir string) error {
	if err := p.judge(ctx, dir, false); err != nil {
		return err
	}
	files, err := p.load(ctx, filesKey)
	if err != nil {
		return err
	}
	for _, key := range files.Keys {
		if !workspace.Contains(dir, key) {
			continue
		}
		if err := p.Forget(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pins) judge(ctx context.Context, dir string, trusted bool) error {
	if !filepath.IsAbs(dir) || len(dir) > maxKeyBytes {
		return arenaerr.Validation.Errorf("a folder is trusted by its absolute path, of at most %d bytes", maxKeyBytes)
	}
	_, err := p.save(ctx, foldersKey, func(r *record) error {
		if r.Folders == nil {
			r.Folders = map[string]bool{}
		}
		r.Folders[dir] = trusted
		return nil
	})
	return err
}

// noteFile lists a key that is a file's path, before anything is pinned under it.
func (p *Pins) noteFile(ctx context.Context, key string) error {
	if !filepath.IsAbs(key) {
		return nil
	}
	_, err := p.save(ctx, filesKey, func(files *record) error {
		if !slices.Contains(files.Keys, key) {
			files.Keys = append(files.Keys, key)
		}
		return nil
	})
	return err
}
