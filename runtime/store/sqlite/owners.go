package sqlite

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store/internal/fault"
)

const (
	ownerSuffix = ".owner"
	gateRetry   = 2 * time.Millisecond
)

// owners is the folder in which each process that has the store open keeps a
// file locked. The system frees the lock when the process dies.
type owners struct {
	folder string
	self   string // this process's name in leases
	lock   *flock.Flock
}

// joinOwners runs prepare, clears away the files of the dead and adds one for
// this process. Processes pass through here one at a time, so none mistakes for
// dead another that has yet to lock its file.
func joinOwners(ctx context.Context, path string, timeout time.Duration, prepare func() error) (*owners, error) {
	o := &owners{folder: path + "-locks", self: rand.Text()}
	if err := os.MkdirAll(o.folder, 0o700); err != nil {
		return nil, unusable(path, err)
	}
	gate := flock.New(filepath.Join(o.folder, "opening"))
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch _, err := gate.TryLockContext(waiting, gateRetry); {
	case err == nil:
	case ctx.Err() != nil:
		return nil, fault.Context(ctx)
	case waiting.Err() != nil:
		return nil, arenaerr.Storage.Errorf("another process has been opening %s for %v: try again when it has finished", path, timeout)
	default:
		return nil, unusable(path, err)
	}
	defer gate.Close()

	if err := prepare(); err != nil {
		return nil, err
	}
	o.sweep()
	o.lock = flock.New(o.file(o.self))
	if err := o.lock.Lock(); err != nil {
		return nil, unusable(path, err)
	}
	return o, nil
}

func (o *owners) file(owner string) string { return filepath.Join(o.folder, owner+ownerSuffix) }

// alive reports whether an owner still has the store open. None comes back to life.
func (o *owners) alive(owner string) (bool, error) {
	if owner == o.self {
		return true, nil
	}
	// A shared lock, so that two who ask at once do not take each other for the owner.
	probe := flock.New(o.file(owner), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, arenaerr.Storage.Errorf("cannot tell whether a session's owner is alive: check %s: %w", o.folder, err)
	}
	return !free, nil
}

// sweep removes dead processes' files. One that stays does no harm, and the
// next process to start tries again.
func (o *owners) sweep() {
	entries, _ := os.ReadDir(o.folder)
	for _, entry := range entries {
		if owner, ok := strings.CutSuffix(entry.Name(), ownerSuffix); ok {
			if alive, err := o.alive(owner); err == nil && !alive {
				_ = os.Remove(o.file(owner))
			}
		}
	}
}

func (o *owners) leave() error {
	err := o.lock.Close()
	_ = os.Remove(o.file(o.self)) // or a sweep does
	return err
}
