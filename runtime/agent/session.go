package agent

import (
	"context"
	"iter"
	"os"
	"path/filepath"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
)

// Session is a handle on one conversation. It holds no resource, needs no
// closing, and is safe for concurrent use.
type Session struct {
	host     *Host
	info     store.Session
	settings settings
}

// ID returns the session's id.
func (s *Session) ID() string { return s.info.ID }

// Info returns the session's line in the catalog, as it was when it was opened.
func (s *Session) Info() store.Session { return s.info }

// With returns a handle whose turns and calls use setup in place of the stored
// one. Should they wait for a person, they go on under the stored one.
func (s *Session) With(setup Setup) *Session {
	other := *s
	other.settings.Setup = setup
	return &other
}

// Workspace returns the folder that the session works in.
func (s *Session) Workspace() (*workspace.Workspace, error) {
	if !s.hasWorkspace() {
		return nil, arenaerr.Configuration.Errorf("the session has no workspace: set Setup.Workspace or the host's SessionsDir")
	}
	dir := s.settings.Setup.Workspace
	if dir == "" {
		dir = filepath.Join(s.host.sessionDir(s.ID()), "workspace")
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, arenaerr.Storage.Errorf("making the session's workspace: %w", err)
		}
	}
	return workspace.New(dir, workspace.Options{Virtual: s.settings.Setup.Virtual})
}

func (s *Session) hasWorkspace() bool {
	return s.settings.Setup.Workspace != "" || s.host.options.SessionsDir != ""
}

// Update changes the session's title, user or attributes, with no other update
// in between.
func (s *Session) Update(ctx context.Context, change func(*store.Session) error) error {
	return s.host.store.Update(ctx, s.ID(), change)
}

// Delete cancels what the session is doing and removes it, with its own
// workspace. Its audit entries stay.
func (s *Session) Delete(ctx context.Context) error {
	s = s.withoutNPMHistory()
	if _, err := s.Cancel(ctx); err != nil {
		return err
	}
	return s.ownSoon(ctx, func(l *live) error {
		if l.owner.holds > 1 {
			return arenaerr.Busy.Errorf("the session is running a call: delete it when that has ended")
		}
		if err := l.endCallsLocked(errCancelled, func(*openCall) bool { return true }); err != nil {
			return err
		}
		// The folder goes first: an npm session's files would bring it back.
		if s.host.options.SessionsDir != "" {
			if err := removeAll(s.host.sessionDir(s.ID())); err != nil {
				return arenaerr.Storage.Errorf("removing the session's folder: %w", err)
			}
		}
		return l.deleteLocked(ctx)
	})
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

// Entries yields the committed entries after one, at most limit of them unless
// that is zero, and ends where the log does.
func (s *Session) Entries(ctx context.Context, after int64, limit int) iter.Seq2[entry.Entry, error] {
	return s.host.log.Read(ctx, s.ID(), store.Span{After: after, Limit: limit})
}

// Follow yields every entry after one, in order and each once, in batches: first
// those that there are, then new ones as they are committed. A slow reader loses
// nothing and holds nothing up. It ends only with an error: that of ctx, or
// because the host closed, the session was deleted or the store failed.
func (s *Session) Follow(ctx context.Context, after int64) iter.Seq2[[]entry.Entry, error] {
	return func(yield func([]entry.Entry, error) bool) {
		follower := s.host.log.Follow(s.ID(), after)
		defer follower.Close()
		for {
			if entries, err := follower.Next(ctx); !yield(entries, err) || err != nil {
				return
			}
		}
	}
}
