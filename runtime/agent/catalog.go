package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
)

func validID(id string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-"
	return id != "" && len(id) <= 128 && strings.Trim(id, alphabet) == ""
}

// SessionOptions describe a new session. All may be left out.
type SessionOptions struct {
	ID     string // 1 to 128 letters, digits and hyphens; empty gets a UUID
	User   string
	Hidden bool // leave it out of lists
	Setup  Setup
	Locale Locale
	// CopyFrom is a folder to copy into the session's own workspace.
	CopyFrom   string
	CopyLimits workspace.CopyLimits
	// History is a conversation to go on from.
	History []model.Message
	// Attributes are the caller's own, stored with the session.
	Attributes map[string]json.RawMessage
}

// Create makes a session. An id that is taken is a Conflict.
func (h *Host) Create(ctx context.Context, options SessionOptions) (session *Session, err error) {
	id := cmp.Or(options.ID, uuid.NewString())
	if !validID(id) {
		return nil, arenaerr.Validation.Errorf("a session id is 1 to 128 letters, digits and hyphens, not %.200q", id)
	}
	if options.ID != "" { // the npm server's sessions are in no catalog until they are opened
		if _, err := h.Open(ctx, id); err == nil || errors.Is(err, arenaerr.Corrupt) {
			return nil, arenaerr.Conflict.Errorf("session %s exists already", id)
		}
	}
	if options.Setup, err = options.Setup.absolute(); err != nil {
		return nil, err
	}
	if options.CopyFrom != "" {
		if err := h.copyWorkspace(ctx, id, options); err != nil {
			return nil, err
		}
		defer func() {
			if err != nil && options.ID == "" { // the folder of a chosen id may be a rival's by now
				_ = os.RemoveAll(h.sessionDir(id)) // err says what went wrong
			}
		}()
	}
	info := store.Session{ID: id, User: options.User, Hidden: options.Hidden, Created: time.Now(), Attributes: options.Attributes}
	if session, err = h.add(ctx, info, settings{options.Setup, options.Locale}); err != nil || len(options.History) == 0 {
		return session, err
	}
	if err = session.own(ctx, func(l *live) error { return l.importLocked(ctx, options.History, false) }); err != nil {
		_ = session.Delete(context.WithoutCancel(ctx)) // err says what went wrong
		return nil, err
	}
	return session, nil
}

func (h *Host) add(ctx context.Context, info store.Session, s settings) (*Session, error) {
	encoded, _ := json.Marshal(s) // strings and booleans
	info.Attributes, info.Updated, info.Status = withSettings(info.Attributes, encoded), info.Created, store.Idle
	if err := h.store.Create(ctx, info, nil); err != nil {
		return nil, err
	}
	return &Session{host: h, info: info, settings: s}, nil
}

func (h *Host) sessionDir(id string) string { return filepath.Join(h.options.SessionsDir, id) }

// copyWorkspace names a copy only once it is whole. So a workspace that is there already,
// from before a crash or from a rival, will do: the store decides who gets the id.
func (h *Host) copyWorkspace(ctx context.Context, id string, options SessionOptions) error {
	if h.options.SessionsDir == "" || options.Setup.Workspace != "" {
		return arenaerr.Configuration.Errorf("CopyFrom needs the host's SessionsDir, and no Setup.Workspace")
	}
	dir := h.sessionDir(id)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return arenaerr.Storage.Errorf("making the session's folder: %w", err)
	}
	draft, whole := filepath.Join(dir, "copy-"+uuid.NewString()), filepath.Join(dir, "workspace")
	if err := workspace.Copy(ctx, options.CopyFrom, draft, options.CopyLimits); err != nil {
		_ = os.Remove(dir) // unless it holds what another has made
		return err
	}
	if err := os.Rename(draft, whole); err != nil {
		_ = removeAll(draft) // or else it goes with the session
		if _, absent := os.Stat(whole); absent != nil {
			return arenaerr.Storage.Errorf("making the session's workspace: %w", err)
		}
	}
	return nil
}

// Open returns a handle on a stored session, or NotFound. It reads no history.
func (h *Host) Open(ctx context.Context, id string) (*Session, error) {
	if !validID(id) {
		return nil, arenaerr.NotFound.Errorf("there is no session %.200q", id)
	}
	info, err := h.store.Session(ctx, id)
	if errors.Is(err, arenaerr.NotFound) && h.options.SessionsDir != "" {
		if err = h.adoptNPM(ctx, id); err == nil || errors.Is(err, arenaerr.Conflict) {
			info, err = h.store.Session(ctx, id)
		}
	}
	if err != nil {
		return nil, err
	}
	stored, err := settingsOf(info)
	if err != nil {
		return nil, err
	}
	return &Session{host: h, info: info, settings: stored}, nil
}

// List returns sessions without opening them, the most recently active first.
func (h *Host) List(ctx context.Context, query store.Query) ([]store.Session, error) {
	return h.store.List(ctx, query)
}
