// Package settings has what the operator can change while the server runs.
//
// A value that was changed in the console is kept in the store, and beats the
// environment. Nothing is cached, so a change holds at once in every process.
package settings

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

const (
	storeKey      = "settings"
	maxValueBytes = 4096
)

// Source says where a value comes from.
type Source string

// The sources.
const (
	Console     Source = "console"
	Environment Source = "environment"
	Default     Source = "default"
)

// Setting is one value, as the console shows it.
type Setting struct {
	Name     string `json:"name"` // that of its variable
	Value    string `json:"value"`
	Source   Source `json:"source"`
	Switch   bool   `json:"switch,omitempty"`   // its value is true or false
	Locked   bool   `json:"locked,omitempty"`   // only the environment can change it now
	AtLaunch bool   `json:"atLaunch,omitempty"` // a change takes effect at the next start
}

// Values are all the settings at one moment.
type Values []Setting

// Text returns the value of a setting, which must exist.
func (v Values) Text(name string) string {
	return v[slices.IndexFunc(v, func(s Setting) bool { return s.Name == name })].Value
}

// On reports whether a switch is on.
func (v Values) On(name string) bool { return v.Text(name) == "true" }

// Settings joins the store with the environment. It is safe for concurrent use.
type Settings struct {
	store       store.Settings
	environment map[string]string
}

// New reads the environment. A mistake in it is a Configuration error.
func New(kept store.Settings, getenv func(string) string) (*Settings, error) {
	s := &Settings{store: kept, environment: map[string]string{}}
	for _, d := range definitions {
		if given := strings.TrimSpace(getenv(d.name)); given != "" {
			value, err := d.tidy(given)
			if err != nil {
				return nil, arenaerr.Configuration.Errorf("%s: %w", d.name, err).With("variable", d.name)
			}
			s.environment[d.name] = value
		}
	}
	return s, nil
}

// Read returns the values that hold now.
func (s *Settings) Read(ctx context.Context) (Values, error) {
	stored, err := s.store.Setting(ctx, storeKey)
	if err != nil {
		return nil, err
	}
	changed, err := decode(stored)
	if err != nil {
		return nil, err
	}
	values := make(Values, len(definitions))
	for i, d := range definitions {
		setting := Setting{Name: d.name, Value: d.unset, Source: Default, Switch: d.isSwitch(), Locked: s.locks(d), AtLaunch: d.atLaunch}
		if value, ok := changed[d.name]; ok && !setting.Locked {
			setting.Value, setting.Source = value, Console
		} else if value, ok := s.environment[d.name]; ok {
			setting.Value, setting.Source = value, Environment
		}
		values[i] = setting
	}
	return values, nil
}

// locks lets the environment keep an address, so that a bad one can be mended without the console.
func (s *Settings) locks(d definition) bool {
	return d.environmentOnly || d.atLaunch && s.environment[d.name] != ""
}

// Set changes a setting. A name that is none is NotFound, a bad value is a
// Validation error, and a setting that is locked is a Conflict.
func (s *Settings) Set(ctx context.Context, name, value string) error {
	d, err := find(name)
	switch {
	case err != nil:
		return err
	case s.locks(d):
		return arenaerr.Conflict.Errorf("%s can only be changed in the server's environment", name)
	case len(value) > maxValueBytes:
		return arenaerr.Limit.Errorf("a setting has at most %d bytes", maxValueBytes)
	}
	if value = strings.TrimSpace(value); value != "" || d.unset != "" {
		if value, err = d.tidy(value); err != nil {
			return arenaerr.Validation.Errorf("%s: %v", name, err)
		}
	}
	return s.update(ctx, func(changed map[string]string) { changed[name] = value })
}

// Reset gives a setting back to the environment, or to its default.
func (s *Settings) Reset(ctx context.Context, name string) error {
	if _, err := find(name); err != nil {
		return err
	}
	return s.update(ctx, func(changed map[string]string) { delete(changed, name) })
}

func (s *Settings) update(ctx context.Context, change func(map[string]string)) error {
	return s.store.UpdateSetting(ctx, storeKey, func(stored []byte) ([]byte, error) {
		changed, err := decode(stored)
		if err != nil {
			return nil, err
		}
		change(changed)
		return json.Marshal(changed)
	})
}

func decode(stored []byte) (map[string]string, error) {
	changed := map[string]string{}
	if stored != nil && (json.Unmarshal(stored, &changed) != nil || changed == nil) {
		return nil, arenaerr.Corrupt.Errorf("the stored settings are damaged: remove the setting %q from the store", storeKey)
	}
	return changed, nil
}
