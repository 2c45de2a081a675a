package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/store"
)

// Delete cancels the session's turn and removes the session, with its own
// workspace. Its audit entries stay. While a call runs outside the turn, it is Busy.
func (s *Session) Delete(ctx context.Context) error {
	s = s.withoutNPMHistory()
	err := s.dropQueue(ctx)
	if err == nil {
		_, err = s.Cancel(ctx)
	}
	if deleting := s.host.options.Deleting; deleting != nil && err == nil {
		deleting(s.ID())
	}
	if errors.Is(err, arenaerr.Corrupt) {
		return s.deleteUnreadable(ctx)
	} else if err != nil {
		return err
	}
	return s.ownSoon(ctx, func(l *live) error { return l.deleteLocked(ctx) })
}

// deleteUnreadable needs no owner, since a log that cannot be read has none here.
func (s *Session) deleteUnreadable(ctx context.Context) error {
	lease, err := s.host.store.Claim(ctx, s.ID())
	if err != nil {
		return err
	}
	if err = s.host.erase(ctx, lease); err != nil {
		s.host.upkeep.mend(s.ID()) // which gives the lease back
	}
	return err
}

func (l *live) deleteLocked(ctx context.Context) error {
	if l.owner.holds > 1 {
		return arenaerr.Busy.Errorf("the session is at work: delete it when that has ended")
	}
	// What waits is ended first, so that the audit trail has it.
	if err := l.endCallsLocked(errCancelled, func(*openCall) bool { return true }); err != nil {
		return err
	}
	if err := l.writer.Sync(); err != nil {
		return err
	}
	if err := l.host.erase(ctx, l.writer.Lease()); err != nil {
		return err
	}
	l.owner.stop(nil)
	l.state, l.writer, l.owner = nil, nil, nil
	return nil
}

func (h *Host) erase(ctx context.Context, lease store.Lease) error {
	// The folder goes first: an npm session's files would bring it back.
	if h.options.SessionsDir != "" {
		own, err := workspace.New(filepath.Join(h.sessionDir(lease.Session), "workspace"), workspace.Options{})
		if err == nil && h.options.RemovingWorkspace != nil {
			h.options.RemovingWorkspace(own)
		}
		if err := removeAll(h.sessionDir(lease.Session)); err != nil {
			return arenaerr.Storage.Errorf("removing the session's folder: %w", err)
		}
	}
	if err := h.store.Delete(context.WithoutCancel(ctx), lease); err != nil {
		return err
	}
	h.log.Changed(lease.Session)
	if h.options.Deleted != nil {
		h.options.Deleted(lease.Session)
	}
	return nil
}

// removeAll also removes folders without write permission, such as Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d os.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}
