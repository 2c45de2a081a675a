package coding

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/model"
)

const extensionFailed = "extension_load_failed"

// loader is what a session's equipment is made from.
type loader struct {
	agent   *revision // nil if it runs no installed agent
	sources []*source
	servers servers
	own     *executor.Mux // Options.Tools
	first   model.Model   // the default
	named   func(string) (model.Model, error)
	built   *assembly // nil once a part has changed
}

// loadout is what a session has at one moment. It is replaced, and never changed.
type loadout struct {
	resources   *kit.Resources
	commands    []Command
	models      []model.Model
	diagnostics []Diagnostic
}

// assembly is the sum of the extensions.
type assembly struct {
	loadout
	kit.Custom
	skills []skill.Skill
}

type source struct {
	Source
	stale      atomic.Bool
	read       bool
	revision   string
	extensions []Extension
	failure    error
	flaws      func() []Diagnostic // may be nil
}

func (s *Session) adoptSources() {
	for _, given := range s.options.Sources {
		s.addSource(&source{Source: given})
	}
}

func (s *Session) addSource(src *source) {
	if s.sources = append(s.sources, src); src.Close != nil {
		s.onClose(src.Close)
	}
	if src.Subscribe != nil {
		unsubscribe := src.Subscribe(func() { src.stale.Store(true) })
		s.onClose(func() error { unsubscribe(); return nil })
	}
}

// refresh reports whether the source has changed.
func (src *source) refresh(ctx context.Context, force bool) (changed bool) {
	if !src.stale.Swap(false) && src.Subscribe != nil && src.read && src.failure == nil && !force {
		return false
	}
	defer recoverAs(&src.failure, "Read")
	revision, extensions, err := src.Read(ctx)
	if src.failure = err; err != nil || src.read && revision == src.revision {
		return false
	}
	src.read, src.revision, src.extensions = true, revision, extensions
	return true
}

// load equips a new session.
func (s *Session) load(ctx context.Context) (err error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	o := s.options
	if slices.Contains(o.Models, nil) {
		return arenaerr.Configuration.Errorf("one of Options.Models is nil")
	}
	if s.own, err = executor.NewMux(o.Tools...); err != nil {
		return err
	}
	for _, tool := range s.own.List() {
		if _, taken := s.kit.Host().Tools().Route(tool.Name); taken {
			return arenaerr.Conflict.Errorf("Options.Tools has %s, which is the name of a built-in tool", tool.Name)
		}
	}
	if s.first = o.Model; s.first == nil && len(o.Models) > 0 {
		s.first = o.Models[0]
	}
	if s.first == nil {
		s.first = s.kit.Host().Model()
	}
	if s.first == nil {
		if s.first, err = model.FirstAvailable(o.Getenv); err != nil {
			return err
		}
	}
	s.named = kit.Models(s.first, o.Getenv)
	s.onClose(func() error { s.kit.Customize(s.ID(), nil); return nil })
	if err := s.watchScripts(ctx); err != nil {
		return err
	}
	s.onClose(s.servers.close)
	if _, err := s.connectLocked(ctx); err != nil {
		return err
	}
	return s.refreshLocked(ctx, true)
}

// Reload reads the skills, AGENTS.md files, scripts and sources again. It is Busy during a turn.
func (s *Session) Reload(ctx context.Context) error {
	return s.whenIdle(ctx, func() error { return s.refreshLocked(ctx, true) })
}

func (s *Session) whenIdle(ctx context.Context, changeLocked func() error) error {
	s.loading.Lock()
	defer s.loading.Unlock()
	if s.life.Err() != nil {
		return errClosed
	}
	if now, err := s.Snapshot(ctx); err != nil {
		return err
	} else if now.Turn != nil {
		return arenaerr.Busy.Errorf("a turn is running: reload when it has ended")
	}
	return changeLocked()
}

// refreshLocked takes up what has changed, for the turns that start from now on.
func (s *Session) refreshLocked(ctx context.Context, force bool) error {
	left := s.rollOutLocked()
	var flaws []Diagnostic
	for _, src := range s.sources {
		if src.refresh(ctx, force) {
			s.built = nil
		}
		if src.failure != nil {
			flaws = append(flaws, failed(extensionFailed, src.ID, src.failure.Error()))
		}
		if src.flaws != nil {
			flaws = append(flaws, src.flaws()...)
		}
	}
	if s.built == nil {
		s.built = s.assembleLocked()
	}
	custom, now := s.built.Custom, s.built.loadout
	custom.Resources = s.kit.Load(ctx, s.Session, s.built.skills)
	now.resources, now.diagnostics = custom.Resources, slices.Concat(now.diagnostics, flaws, custom.Resources.Diagnostics)
	s.kit.Customize(s.ID(), &custom)
	s.mu.Lock()
	s.current = now
	s.mu.Unlock()
	return s.agents.release(left)
}

func (s *Session) assembleLocked() *assembly {
	o := s.options
	a := &assembly{loadout: loadout{models: []model.Model{s.first}}}
	a.Env, a.Compaction, a.Progress = o.Env, o.Compaction, s.feed.progress
	a.SubagentsChanged = func(agents []kit.Subagent) { s.feed.post(SubagentsChanged{agents}) }
	a.Tools, _ = executor.NewMux(s.own) // a Mux conflicts with nothing
	extensions := []Extension{{Instructions: o.Instructions, Models: o.Models}}
	if s.agent != nil {
		extensions = append(extensions, s.agent.extension)
	}
	extensions = append(extensions, o.Extensions...)
	for _, src := range s.sources {
		extensions = append(extensions, src.extensions...)
	}
	for _, e := range extensions {
		if err := a.add(e, s.kit.Host().Tools()); err != nil {
			a.diagnostics = append(a.diagnostics, failed(extensionFailed, cmp.Or(e.Name, "an extension"), err.Error()))
		}
	}
	_ = a.Tools.Add(&s.servers.tools)
	models, named := a.models, s.named
	a.Model = models[max(0, slices.IndexFunc(models, func(m model.Model) bool { return model.Ready(m) == nil }))]
	a.Models = func(name string) (model.Model, error) {
		if i := slices.IndexFunc(models, func(m model.Model) bool { return m.Name() == name }); i >= 0 {
			return models[i], model.Ready(models[i])
		}
		return named(name)
	}
	return a
}

// add takes in all of an extension, or nothing.
func (a *assembly) add(e Extension, builtin *executor.Mux) error {
	tools, err := executor.NewMux(e.Tools...)
	if err != nil {
		return err
	}
	for _, tool := range append(a.Tools.List(), builtin.List()...) {
		if route, _ := tools.Route(tool.Name); route.Tool != nil {
			return arenaerr.Conflict.Errorf("the session has a tool %s already", tool.Name)
		}
	}
	if slices.Contains(e.Models, nil) {
		return arenaerr.Configuration.Errorf("one of its models is nil")
	}
	for _, c := range e.Commands {
		if c.Run == nil || c.Name == "" || strings.ContainsFunc(c.Name, unicode.IsSpace) {
			return arenaerr.Configuration.Errorf("the command %q needs a name of one word, and a Run", c.Name)
		} else if slices.ContainsFunc(a.commands, func(other Command) bool { return strings.EqualFold(other.Name, c.Name) }) {
			return arenaerr.Conflict.Errorf("the session has a command /%s already", c.Name)
		}
	}
	_ = a.Tools.Add(tools) // a Mux conflicts with nothing
	a.Instructions = strings.TrimSpace(a.Instructions + "\n\n" + e.Instructions)
	a.Hooks, a.commands, a.skills = append(a.Hooks, e.Hooks), append(a.commands, e.Commands...), append(a.skills, e.Skills...)
	for _, m := range e.Models {
		if !slices.ContainsFunc(a.models, func(other model.Model) bool { return other.Name() == m.Name() }) {
			a.models = append(a.models, m)
		}
	}
	return nil
}

func failed(code, source, message string) Diagnostic {
	return Diagnostic{Code: code, Severity: skill.Error, Source: source, Message: message}
}

func (s *Session) loadout() loadout {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Diagnostics returns what is wrong now with the session's skills, extensions and MCP servers.
func (s *Session) Diagnostics() []Diagnostic {
	return slices.Concat(s.loadout().diagnostics, s.servers.diagnostics())
}

// Skills returns the skills that /skill:name can call up.
func (s *Session) Skills() []skill.Skill { return s.loadout().resources.Skills.All() }

// Commands returns the extensions' commands.
func (s *Session) Commands() []Command { return slices.Clone(s.loadout().commands) }
