package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/store"
)

const (
	retentionInterval = time.Hour
	retentionPage     = 200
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

// retain deletes the sessions that outlast the retention, for as long as ctx lasts.
func (h *Host) retain(ctx context.Context) {
	retention := h.options.Retention
	for {
		h.report(ctx, "deleting old sessions", "", h.deleteUnusedSince(ctx, time.Now().Add(-retention)))
		select {
		case <-time.After(min(max(retention, upkeepInterval), retentionInterval)):
		case <-ctx.Done():
			return
		}
	}
}

func (h *Host) deleteUnusedSince(ctx context.Context, cutoff time.Time) error {
	query := store.Query{WithHidden: true, UpdatedBefore: cutoff, Limit: retentionPage}
	for {
		page, err := h.store.List(ctx, query)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, info := range page {
			if err := h.deleteIfUnused(ctx, info.ID, cutoff); !errors.Is(err, arenaerr.Busy) && !errors.Is(err, arenaerr.NotFound) {
				h.report(ctx, "deleting an old session", info.ID, err)
			}
			query.UpdatedBefore, query.BeforeID = info.Updated, info.ID
		}
	}
}

// deleteIfUnused looks again as the owner, since the user may just have come back.
func (h *Host) deleteIfUnused(ctx context.Context, id string, cutoff time.Time) error {
	s, err := h.Open(ctx, id)
	if err != nil || !s.info.Updated.Before(cutoff) {
		return err
	}
	err = s.withoutNPMHistory().own(ctx, func(l *live) error {
		if !l.state.updated.Before(cutoff) {
			return nil
		}
		return l.deleteLocked(ctx)
	})
	if errors.Is(err, arenaerr.Corrupt) {
		return s.deleteUnreadable(ctx)
	}
	return err
}
