package agent

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
)

const maxNameBytes = 1024

// SetModel chooses the model of the session's later requests, by a name that
// [Options.Models] knows. Empty is the default.
func (s *Session) SetModel(ctx context.Context, name string) error {
	if name = tidy(name); len(name) > maxNameBytes {
		return arenaerr.Limit.Errorf("a model's name is at most %d bytes", maxNameBytes)
	} else if name != "" {
		equipment, err := s.equipment(ctx)
		if err == nil {
			_, err = equipment.named(name)
		}
		if err != nil {
			return err
		}
	}
	return s.prefer(ctx, map[string]any{"model": name})
}

// Model returns the model of the session's next request. If the chosen one is
// unusable, that is the default, and fallback is a message that names both.
func (s *Session) Model(ctx context.Context) (m model.Model, fallback string, err error) {
	var name string
	if err := s.view(ctx, func(st *state) { name = st.preferences.Model }); err != nil {
		return nil, "", err
	}
	equipment, err := s.equipment(ctx)
	if err != nil {
		return nil, "", err
	}
	chosen, err := equipment.choose(name)
	return chosen.model, chosen.fallback, err
}

// SetThinking sets how hard the model reasons in later requests. Empty is its own setting.
func (s *Session) SetThinking(ctx context.Context, level model.Thinking) error {
	levels := []model.Thinking{model.ThinkingOff, model.ThinkingMinimal, model.ThinkingLow, model.ThinkingMedium, model.ThinkingHigh, model.ThinkingXHigh}
	if level != "" && !slices.Contains(levels, level) {
		return arenaerr.Validation.Errorf("the thinking level is one of %v, not %.200q", levels, level)
	}
	return s.prefer(ctx, map[string]any{"thinking": level})
}

// SetActiveTools limits later requests to some tools, and passes over names that
// the session lacks. Nil is all tools, those added later too.
func (s *Session) SetActiveTools(ctx context.Context, names []string) error {
	var known []string
	if names != nil {
		tools, err := s.EquippedTools(ctx)
		if err != nil {
			return err
		}
		known = []string{}
		for _, tool := range tools {
			if slices.Contains(names, tool.Name) {
				known = append(known, tool.Name)
			}
		}
	}
	return s.prefer(ctx, map[string]any{"activeTools": known})
}

// SetQueueModes says how many steering and follow-up messages are delivered at
// once. An empty mode stays as it is.
func (s *Session) SetQueueModes(ctx context.Context, steering, followUp entry.QueueMode) error {
	change := map[string]any{}
	for field, mode := range map[string]entry.QueueMode{"steeringMode": steering, "followUpMode": followUp} {
		if mode == entry.OneAtATime || mode == entry.AllAtOnce {
			change[field] = mode
		} else if mode != "" {
			return arenaerr.Validation.Errorf("a queue's mode is %s or %s, not %.200q", entry.OneAtATime, entry.AllAtOnce, mode)
		}
	}
	return s.prefer(ctx, change)
}

// SetAutoCompaction turns automatic compaction off, or on again.
func (s *Session) SetAutoCompaction(ctx context.Context, on bool) error {
	return s.prefer(ctx, map[string]any{"manualCompaction": !on})
}

// SetName names the session, in its log and as its title in the catalog.
func (s *Session) SetName(ctx context.Context, name string) error {
	if name = strings.Join(strings.Fields(tidy(name)), " "); name == "" || len(name) > maxNameBytes {
		return arenaerr.Validation.Errorf("a session's name is 1 to %d bytes", maxNameBytes)
	}
	if err := s.prefer(ctx, map[string]any{"name": name}); err != nil {
		return err
	}
	return s.Update(context.WithoutCancel(ctx), func(info *store.Session) error {
		info.Title = name
		return nil
	})
}

// prefer changes some fields of the preferences, given by their names in JSON.
func (s *Session) prefer(ctx context.Context, fields map[string]any) error {
	change, _ := json.Marshal(fields) // strings and booleans
	_, err := s.command(ctx, command{Prefer: change})
	return err
}

func (l *live) preferLocked(change json.RawMessage) error {
	preferences := l.state.preferences
	preferences.ActiveTools = slices.Clone(preferences.ActiveTools) // Unmarshal would write into it
	if err := json.Unmarshal(change, &preferences); err != nil {
		return arenaerr.Validation.Errorf("reading a change of preferences: %w", err)
	}
	if reflect.DeepEqual(preferences, l.state.preferences) {
		return nil
	}
	return l.appendLocked("", entry.Configured{Preferences: preferences})
}
