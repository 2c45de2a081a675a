package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/model"
)

// Modes are what --mode and /mode take, in the order in which Shift-Tab goes through them.
var Modes = []string{"ask", string(runtime.AutoEdit), string(runtime.Auto), string(runtime.Plan)}

// ParseMode returns the mode that one of [Modes] names.
func ParseMode(name string) (runtime.Mode, error) {
	switch i := slices.Index(Modes, strings.ToLower(name)); i {
	case -1:
		return "", arenaerr.Validation.Errorf("the mode must be one of %s, not %q", strings.Join(Modes, ", "), name)
	case 0:
		return "", nil
	default:
		return runtime.Mode(Modes[i]), nil
	}
}

// chooseMode goes to the next mode if none is named.
func (c *chat) chooseMode(ctx context.Context, name string) error {
	current := max(0, slices.Index(Modes, string(c.session.Setup().Mode)))
	mode, err := ParseMode(cmp.Or(name, Modes[(current+1)%len(Modes)]))
	if err == nil {
		err = c.session.SetMode(ctx, mode)
	}
	if err != nil {
		return err
	}
	c.log.note("%s", map[runtime.Mode]string{
		"":               "Edits and commands need your approval.",
		runtime.AutoEdit: "Edits need no approval. Commands do.",
		runtime.Auto:     "Edits, and commands in the sandbox, need no approval.",
		runtime.Plan:     "The agent can only read and plan.",
	}[mode])
	return nil
}

func (c *chat) chooseModel(ctx context.Context, name string) error {
	if name != "" {
		return c.changeModel(ctx, name)
	}
	c.log.note("The model is %s. /model NAME changes it.", c.modelName())
	if lister, ok := c.model.(model.Lister); ok {
		c.job = func(ctx context.Context) (func(), error) {
			ids, err := lister.Models(ctx)
			if errors.Is(err, arenaerr.NotFound) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
			return func() { c.log.note("Its endpoint offers %s", strings.Join(ids, ", ")) }, nil
		}
	}
	return nil
}

func (c *chat) changeModel(ctx context.Context, name string) error {
	err := c.session.SetModel(ctx, name)
	if sibling, unknown := model.Switch(c.model, name); err != nil && unknown == nil { // an id as the endpoint lists it
		err = c.session.SetModel(ctx, sibling.Name())
	}
	if err = cmp.Or(err, c.refresh(ctx)); err == nil {
		c.log.note("The model is now %s.", c.modelName())
	}
	return err
}

func (c *chat) chooseThinking(ctx context.Context, level string) error {
	level = strings.ToLower(level)
	err := c.session.SetThinking(ctx, model.Thinking(strings.TrimPrefix(level, "default")))
	if err == nil {
		c.log.note("Thinking: %s.", level)
	}
	return err
}
