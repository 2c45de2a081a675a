package script

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// settleDelay lets an editor finish a save of several steps.
	settleDelay = 50 * time.Millisecond
	// maxSettleDelay keeps a file that is written all the time from holding up the rest.
	maxSettleDelay    = time.Second
	maxWatchedFolders = 256
)

// watcher notices changes in and below a folder, and that the folder appears. It
// watches folders, not files, since many editors save by replacing the file.
type watcher struct {
	dir    string
	notify *fsnotify.Watcher // nil if the system refused one
	err    error             // why it did
}

func newWatcher(dir string) *watcher {
	notify, err := fsnotify.NewWatcher()
	return &watcher{dir: dir, notify: notify, err: err}
}

// renew watches the folders that there are now.
func (w *watcher) renew() error {
	if w.notify == nil {
		return w.err
	}
	// A deeper folder may appear before the watch on its parent is in place.
	nearest := ""
	for next := nearestFolder(w.dir); next != nearest; next = nearestFolder(w.dir) {
		nearest = next
		if err := w.add(nearest); err != nil {
			return err
		}
	}
	if nearest != w.dir {
		return nil
	}
	count := 0
	return fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // what cannot be read cannot be imported either
		}
		if entry.Name() == ".git" || entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if count++; count > maxWatchedFolders {
			return fmt.Errorf("it has more than %d folders", maxWatchedFolders)
		}
		return w.add(filepath.Join(w.dir, name))
	})
}

func (w *watcher) add(dir string) error {
	if err := w.notify.Add(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// nearestFolder returns dir if it exists, or else the closest folder above it that does.
func nearestFolder(dir string) string {
	for {
		if info, err := os.Stat(dir); err == nil && info.IsDir() || filepath.Dir(dir) == dir {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

// run calls reload after each burst of changes, until ctx ends.
func (w *watcher) run(ctx context.Context, reload func()) {
	if w.notify == nil {
		return
	}
	var settled <-chan time.Time
	var began time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-settled:
			settled = nil
			reload()
			continue
		case event := <-w.notify.Events:
			if !within(w.dir, event.Name) && !within(event.Name, w.dir) {
				continue
			}
		case <-w.notify.Errors: // events were lost
		}
		if settled == nil {
			began = time.Now()
		}
		settled = time.After(min(settleDelay, maxSettleDelay-time.Since(began)))
	}
}

func within(dir, path string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(filepath.Clean(path)+separator, strings.TrimSuffix(filepath.Clean(dir), separator)+separator)
}

func (w *watcher) close() error {
	if w.notify == nil {
		return nil
	}
	return w.notify.Close()
}
