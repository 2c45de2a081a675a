package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

// restTime is how long a chain passes over a model that was out.
const restTime = time.Minute

// Chain returns a model that asks first and, if that ends in [ErrOutage], each
// of the fallbacks in turn, with a Restart between them. Any other error is
// final. A model that was out is tried last for the next minute.
//
// The chain has the name, traits and list of first. Reply.Model says who answered.
// A fallback that is not [Ready] is left out, and a first that is not is returned as it is.
func Chain(first Model, fallbacks ...Model) Model {
	if len(fallbacks) == 0 || Ready(first) != nil {
		return first
	}
	c := chain{{Model: first}}
	for _, m := range fallbacks {
		if Ready(m) == nil {
			c = append(c, &link{Model: m})
		}
	}
	return c
}

type chain []*link

type link struct {
	Model
	failed atomic.Pointer[time.Time]
}

func (l *link) resting() bool {
	failed := l.failed.Load()
	return failed != nil && time.Since(*failed) < restTime
}

func (c chain) Name() string { return c[0].Name() }

func (c chain) Traits() Traits {
	if first, ok := c[0].Model.(Describer); ok {
		return first.Traits()
	}
	return Traits{}
}

func (c chain) Models(ctx context.Context) ([]string, error) {
	if first, ok := c[0].Model.(Lister); ok {
		return first.Models(ctx)
	}
	return nil, arenaerr.NotFound.Errorf("the model %s has no list of models", c.Name())
}

func (c chain) inOrder() []*link {
	var fit, resting []*link
	for _, l := range c {
		if l.resting() {
			resting = append(resting, l)
		} else {
			fit = append(fit, l)
		}
	}
	return slices.Concat(fit, resting)
}

func (c chain) Stream(ctx context.Context, request Request, emit func(Delta) error) (Reply, error) {
	var emitErr error
	watched := func(delta Delta) error {
		emitErr = emit(delta)
		return emitErr
	}
	for links := c.inOrder(); ; links = links[1:] {
		l := links[0]
		reply, err := l.Stream(ctx, request, watched)
		if err == nil {
			l.failed.Store(nil)
			if reply.Model == "" {
				reply.Model = l.Name()
			}
			return reply, nil
		}
		if emitErr != nil || ctx.Err() != nil || !errors.Is(err, ErrOutage) {
			return Reply{}, err
		}
		l.failed.Store(new(time.Now()))
		if len(links) == 1 {
			return Reply{}, err
		}
		reason := fmt.Sprintf("%s takes over from %s: %v", links[1].Name(), l.Name(), err)
		if err := emit(Delta{Kind: Restart, Text: reason, MaxRetries: len(c) - 1}); err != nil {
			return Reply{}, err
		}
	}
}
