package model

import (
	"context"

	arenaerr "github.com/arena/arena/errors"
)

// Ready returns the NoModel error with which m would fail every request, or nil
// if m is set up. It makes no request.
func Ready(m Model) error {
	switch m := m.(type) {
	case nil:
		return errNoName()
	case unready:
		return m.err
	}
	return nil
}

func errNoName() error {
	return arenaerr.NoModel.Errorf("no model is set: set ARENA_MODEL to provider/model (openai, anthropic or gemini) and ARENA_API_KEY " +
		"to its key, or ARENA_API_BASE to a local server. ARENA_MODEL=mock/widgets plays a scripted demo without a key")
}

// unready is a model that lacks a setting.
type unready struct {
	name string
	err  error
}

func (u unready) Name() string { return u.name }

func (u unready) Stream(context.Context, Request, func(Delta) error) (Reply, error) {
	return Reply{}, u.err
}
