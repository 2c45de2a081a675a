package toolbox

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/executor/trust"
)

// refreshScriptsLocked watches the folders that have appeared. A watched one notices
// saves by itself, but not that another process has trusted one of its files.
func (b *Toolbox) refreshScriptsLocked(ctx context.Context) error {
	own, project := b.options.HomeTools(), b.options.WorkspaceTools()
	if folder := b.folders[project]; folder != nil {
		if err := b.reloadIfTrusted(ctx, folder, project); err != nil {
			return err
		}
	}
	for _, dir := range []string{own, project} { // the user's own come first, and so keep their names
		if b.folders[dir] != nil || !exists(dir) {
			continue
		}
		options := script.FolderOptions{Dir: dir, Tools: b.options.Tools, Widgets: b.options.Widgets}
		if dir != own {
			options.Trusted = func(name string, sources []byte) bool { return b.trusted(filepath.Join(dir, name), sources) }
		}
		folder, err := script.Watch(ctx, b.options.Pool, options)
		if err != nil {
			return err
		}
		b.folders[dir] = folder
	}
	return nil
}

func (b *Toolbox) trusted(path string, sources []byte) bool {
	change, err := b.options.Pins.Check(b.open, path, sources)
	if err != nil && b.open.Err() == nil {
		b.options.Logger.Warn("checking whether a script is trusted", "file", path, "error", err)
	}
	return err == nil && change == nil
}

func (b *Toolbox) reloadIfTrusted(ctx context.Context, folder *script.Folder, dir string) error {
	refused := slices.DeleteFunc(folder.Diagnostics(), func(d script.Diagnostic) bool { return d.Code != arenaerr.Denied })
	if len(refused) == 0 {
		return nil
	}
	pending, err := b.options.Pins.Pending(ctx)
	if err != nil {
		return err
	}
	for _, d := range refused {
		if !slices.ContainsFunc(pending, func(c trust.Change) bool { return c.Key == filepath.Join(dir, d.File) }) {
			return folder.Reload(ctx)
		}
	}
	return nil
}

func (b *Toolbox) scriptProblemsLocked() (problems []string) {
	for _, dir := range slices.Sorted(maps.Keys(b.folders)) {
		for _, d := range b.folders[dir].Diagnostics() {
			switch {
			case d.Code == arenaerr.Denied:
				problems = append(problems, fmt.Sprintf(
					"%s: this script of the project is new or has changed, so it is not loaded: review it with `arena trust`", filepath.Join(dir, d.File)))
			case d.File == "":
				problems = append(problems, d.Message)
			default:
				problems = append(problems, dir+string(filepath.Separator)+d.Message)
			}
		}
	}
	return problems
}
