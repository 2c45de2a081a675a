package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/store"
)

// settingsKey is the attribute under which a session's settings are stored.
const settingsKey = "agent"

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

// withSettings returns a copy of a caller's attributes that has the agent's own.
func withSettings(attributes map[string]json.RawMessage, encoded json.RawMessage) map[string]json.RawMessage {
	all := map[string]json.RawMessage{}
	maps.Copy(all, attributes)
	all[settingsKey] = encoded
	return all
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

// With returns a handle whose turns and calls use setup in place of the stored
// one. Should they wait for a person, they go on under the stored one.
func (s *Session) With(setup Setup) *Session {
	return &Session{host: s.host, info: s.info, settings: settings{setup, s.settings.Locale}, original: s.asStored()}
}

func (s *Session) asStored() *Session { return cmp.Or(s.original, s) }

// Setup returns where and how this handle works.
func (s *Session) Setup() Setup {
	setup := s.settings.Setup
	if mode := s.mode.Load(); mode != nil {
		setup.Mode = *mode
	}
	return setup
}

// SetSetup replaces the stored setup, and returns a handle that uses it. Older
// handles keep the one they have.
func (s *Session) SetSetup(ctx context.Context, setup Setup) (_ *Session, err error) {
	if setup, err = setup.absolute(); err != nil {
		return nil, err
	}
	encoded, _ := json.Marshal(settings{setup, s.settings.Locale}) // strings and booleans
	err = s.host.store.Update(ctx, s.ID(), func(info *store.Session) error {
		_, err := settingsOf(*info) // a newer process may have written them since
		info.Attributes[settingsKey] = encoded
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.host.Open(ctx, s.ID())
}

// SetMode changes the Mode of the stored setup, for this handle and those that are
// opened from now on. While the session runs or waits, a change is Busy.
func (s *Session) SetMode(ctx context.Context, mode runtime.Mode) error {
	err := s.host.store.Update(ctx, s.ID(), func(info *store.Session) (err error) {
		changed := s.asStored().settings
		if changed.Setup, err = SetupOf(*info); err != nil || changed.Setup.Mode == mode {
			return err
		}
		if info.Status != store.Idle {
			return arenaerr.Busy.Errorf("the session is at work: change its mode when that has ended")
		}
		changed.Setup.Mode = mode
		info.Attributes[settingsKey], err = json.Marshal(changed)
		return err
	})
	if err == nil {
		s.mode.Store(&mode)
		s.asStored().mode.Store(&mode)
	}
	return err
}
