package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
)

// settingsKey is the attribute under which a session's settings are stored.
const settingsKey = "agent"

func validID(id string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-"
	return id != "" && len(id) <= 128 && strings.Trim(id, alphabet) == ""
}

// Setup says where and how a session works.
type Setup struct {
	// Workspace is a real folder to work in. Empty is the session's own, under
	// the host's SessionsDir, or none if the host has no such folder.
	Workspace string       `json:"workspace,omitempty"`
	Virtual   bool         `json:"virtual,omitempty"` // the model sees the workspace as /home/user
	Profile   string       `json:"profile,omitempty"` // told to the policy
	Mode      runtime.Mode `json:"mode,omitempty"`    // and so is this
	// Unattended says that nobody can answer: what would need approval is denied
	// at once, and questions are skipped.
	Unattended   bool     `json:"unattended,omitempty"`
	WithoutTools []string `json:"withoutTools,omitempty"`
	// Agent and Parent are for Options.Equip to read. A session that has a parent waits
	// for a person in its process, and so ends with that.
	Agent  string `json:"agent,omitempty"`  // the id of the agent that the session runs
	Parent string `json:"parent,omitempty"` // the id of the session that started it
}

func (s Setup) absolute() (_ Setup, err error) {
	if s.Workspace != "" {
		if s.Workspace, err = filepath.Abs(s.Workspace); err != nil {
			return s, arenaerr.Configuration.Errorf("the workspace: %w", err)
		}
	}
	return s, nil
}

// Locale is the user's day and place, for the system message.
type Locale struct {
	Date     string `json:"date,omitempty"` // YYYY-MM-DD; empty is the day of the first turn
	Timezone string `json:"timezone,omitempty"`
	Location string `json:"location,omitempty"`
}

type settings struct {
	Setup  Setup  `json:"setup"`
	Locale Locale `json:"locale,omitzero"`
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

// withSettings returns a copy of a caller's attributes that has the agent's own.
func withSettings(attributes map[string]json.RawMessage, encoded json.RawMessage) map[string]json.RawMessage {
	all := map[string]json.RawMessage{}
	maps.Copy(all, attributes)
	all[settingsKey] = encoded
	return all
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

// SetupOf returns the stored setup of a session in the catalog, or Corrupt.
func SetupOf(info store.Session) (Setup, error) {
	stored, err := settingsOf(info)
	return stored.Setup, err
}

// settingsOf refuses a field that it does not know, which may restrict the session.
func settingsOf(info store.Session) (settings, error) {
	var stored struct {
		Setup  *Setup
		Locale Locale
	}
	decoder := json.NewDecoder(bytes.NewReader(info.Attributes[settingsKey]))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&stored)
	if err == nil && stored.Setup == nil {
		err = errors.New("they have no setup")
	}
	if err != nil {
		return settings{}, arenaerr.Corrupt.Errorf("the settings of session %s are damaged, or from a newer version of Arena: %w", info.ID, err)
	}
	return settings{*stored.Setup, stored.Locale}, nil
}

// List returns sessions without opening them, the most recently active first.
func (h *Host) List(ctx context.Context, query store.Query) ([]store.Session, error) {
	return h.store.List(ctx, query)
}
