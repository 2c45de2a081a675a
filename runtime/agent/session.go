package agent

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"sync/atomic"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
)

// Session is a handle on one conversation. It holds no resource, needs no
// closing, and is safe for concurrent use.
type Session struct {
	host     *Host
	info     store.Session
	settings settings
	mode     atomic.Pointer[runtime.Mode] // in place of the settings' own, once SetMode was called
	original *Session                     // the handle that has the stored setup, if this one has another
}

// ID returns the session's id.
func (s *Session) ID() string { return s.info.ID }

// Info returns the session's line in the catalog, as it was when it was opened.
func (s *Session) Info() store.Session { return s.info }

// Recover puts the session in order now: it closes a turn that a dead process left
// open, and if the session is Tended, resumes calls that have their answer and starts
// queued prompts. It is Busy while another process works on the session.
func (s *Session) Recover(ctx context.Context) error { return s.ownSoon(ctx, doNothing) }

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
	return s.host.store.Update(ctx, s.ID(), func(info *store.Session) error {
		own := info.Attributes[settingsKey]
		err := change(info)
		info.Attributes = withSettings(info.Attributes, own)
		return err
	})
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
