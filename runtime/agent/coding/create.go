package coding

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
)

// Create opens a session, which the caller closes. It makes no request to a model,
// unless a resumed session has prompts in its queue. Without a usable model it is
// a NoModel error. See also [Session.Diagnostics] and [Session.ModelFallback].
func Create(ctx context.Context, options Options) (*Session, error) {
	return create(ctx, options, new(agents))
}

func create(ctx context.Context, options Options, installed *agents) (_ *Session, err error) {
	s := &Session{options: options.complete(), kit: options.Kit, agents: installed, closed: make(chan struct{})}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.feed = newFeed(s)
	s.adoptSources()
	defer func() {
		if err == nil {
			return
		}
		if s.Session != nil && !options.Storage.resume {
			err = errors.Join(err, s.Delete(context.WithoutCancel(ctx)))
		}
		err = errors.Join(err, s.release())
	}()
	if s.kit != nil {
		s.lockDir = s.options.Home
	} else if err := s.startKit(ctx); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{s.open, s.load, s.choose, s.feed.start} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	s.onClose(func() error { s.Untend(); return nil })
	if err := s.Tend(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// open makes or finds the stored session, and takes it.
func (s *Session) open(ctx context.Context) (err error) {
	o, host := s.options, s.kit.Host()
	setup := agent.Setup{Workspace: cmp.Or(o.Dir, "."), Profile: o.Profile, Mode: o.Mode, Agent: o.Agent}
	if o.AskUser == nil {
		setup.WithoutTools = []string{"ask_user"}
	}
	folder, err := workspace.New(setup.Workspace, workspace.Options{})
	if err != nil {
		return err
	}
	setup.Workspace = folder.Dir()
	if o.Storage.resume {
		s.Session, err = host.Open(ctx, o.Storage.id)
	} else {
		s.Session, err = host.Create(ctx, agent.SessionOptions{ID: o.Storage.id, Setup: setup})
	}
	if err != nil {
		return err
	}
	if err := s.lock(s.ID()); err != nil {
		return err
	}
	stored := s.Setup()
	if setup.Agent, setup.Mode = cmp.Or(o.Agent, stored.Agent), cmp.Or(o.Mode, stored.Mode); o.Dir == "" {
		setup.Workspace, setup.Virtual = stored.Workspace, stored.Virtual
	}
	if _, err := s.With(setup).Workspace(); err != nil {
		return err
	}
	if setup.Agent != "" {
		if s.agent, err = s.agents.acquire(setup.Agent); err != nil {
			return err
		}
		s.onClose(func() error { return s.agents.release(s.agent) })
	}
	if !reflect.DeepEqual(setup, stored) {
		moved, err := s.SetSetup(ctx, setup)
		if err != nil {
			return err
		}
		s.Session = moved
	}
	return nil
}

// choose settles the model, the thinking level and the active tools.
func (s *Session) choose(ctx context.Context) error {
	o := s.options
	if o.Model != nil {
		if err := cmp.Or(model.Ready(o.Model), s.SetModel(ctx, o.Model.Name())); err != nil {
			return err
		}
	}
	chosen, fallback, err := s.Model(ctx)
	if err != nil {
		return err
	}
	if s.fallback = fallback; model.Ready(chosen) != nil {
		return arenaerr.NoModel.Errorf("%w", model.Ready(chosen))
	}
	if !o.Storage.resume { // so that it is resumed with the same one
		if err := s.SetModel(ctx, chosen.Name()); err != nil {
			return err
		}
	}
	if o.Thinking != "" {
		if err := s.SetThinking(ctx, o.Thinking); err != nil {
			return err
		}
	}
	if o.ActiveTools == nil {
		return nil
	}
	tools, err := s.EquippedTools(ctx)
	if err != nil {
		return err
	}
	for _, name := range o.ActiveTools {
		if !slices.ContainsFunc(tools, func(tool registry.Descriptor) bool { return tool.Name == name }) {
			return arenaerr.UnknownTool.Errorf("ActiveTools names %.200q, which the session does not have", name)
		}
	}
	return s.SetActiveTools(ctx, o.ActiveTools)
}
