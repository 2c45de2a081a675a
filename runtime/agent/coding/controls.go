package coding

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/runtime/agent/export"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/model"
)

// CycleModel moves on to the next of the default model, Options.Models and the
// extensions' models, and returns it.
func (s *Session) CycleModel(ctx context.Context) (model.Model, error) {
	current, _, err := s.Model(ctx)
	if err != nil {
		return nil, err
	}
	models := slices.DeleteFunc(slices.Clone(s.loadout().models), func(m model.Model) bool { return model.Ready(m) != nil })
	if len(models) == 0 {
		return current, nil
	}
	next := models[(slices.IndexFunc(models, func(m model.Model) bool { return m.Name() == current.Name() })+1)%len(models)]
	return next, s.SetModel(ctx, next.Name())
}

// Thinking returns the level that was set. It is off for a model that is known not to
// reason, and "" where the model's own setting holds.
func (s *Session) Thinking(ctx context.Context) (model.Thinking, error) {
	current, _, err := s.Model(ctx)
	if err != nil {
		return "", err
	}
	if described, ok := current.(model.Describer); ok && len(described.Traits().Thinking) == 0 {
		return model.ThinkingOff, nil
	}
	preferences, err := s.preferences(ctx)
	return preferences.Thinking, err
}

// Todos returns the model's plan.
func (s *Session) Todos(ctx context.Context) ([]todo.Item, error) {
	return s.kit.Todos().Items(ctx, s.ID())
}

// ClearTodos removes the plan and its widget.
func (s *Session) ClearTodos(ctx context.Context) error {
	if err := s.kit.Todos().Clear(ctx, s.ID()); err != nil {
		return err
	}
	widgets, _, err := s.Widgets(ctx)
	if _, shown := widgets.Get(todo.WidgetID); shown {
		return s.Widget(todo.WidgetID).Unmount(ctx, "cleared")
	}
	return err
}

// Tasks returns the background tasks, oldest first.
func (s *Session) Tasks() []command.Info {
	if s.kit.Commands() == nil {
		return nil
	}
	return slices.DeleteFunc(s.kit.Commands().List(s.ID()), func(c command.Info) bool { return c.Kind != command.Task })
}

// StopTask ends a background task with all that it started.
func (s *Session) StopTask(id string) error {
	if s.kit.Commands() == nil {
		return arenaerr.NotFound.Errorf("the session has no background tasks")
	}
	_, err := s.kit.Commands().Stop(s.ID(), id)
	return err
}

// ClearTasks forgets the tasks that have ended.
func (s *Session) ClearTasks() {
	if s.kit.Commands() != nil {
		s.kit.Commands().Clear(s.ID())
	}
}

// Subagents returns the session's sub-agents, oldest first.
func (s *Session) Subagents(ctx context.Context) ([]kit.Subagent, error) {
	return s.kit.Subagents(ctx, s.ID())
}

// InterruptSubagent ends a sub-agent, and reports whether it was at work.
func (s *Session) InterruptSubagent(name string) bool { return s.kit.InterruptSubagent(s.ID(), name) }

// ClearSubagents deletes the sub-agents that have ended.
func (s *Session) ClearSubagents(ctx context.Context) error { return s.kit.ClearSubagents(ctx, s.ID()) }

// ExportHTML writes the conversation as one page, and returns the file's path. An
// empty path is arena-session-<id>.html in the session's folder.
func (s *Session) ExportHTML(ctx context.Context, path string) (string, error) {
	var page bytes.Buffer
	if err := export.HTML(ctx, &page, s.Session); err != nil {
		return "", err
	}
	if path != "" {
		if err := os.WriteFile(path, page.Bytes(), 0o600); err != nil {
			return "", arenaerr.Storage.Errorf("exporting the session: %w", err)
		}
		return path, nil
	}
	ws, err := s.Workspace()
	if err != nil {
		return "", err
	}
	name, err := ws.WriteFile("arena-session-"+s.ID()+".html", page.Bytes())
	if err != nil {
		return "", err
	}
	return filepath.Join(ws.Dir(), name), nil
}
