package agent

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/model"
)

// Equipment is what one session has in this process beyond the host's own. All of
// it may be left out. See [Options.Equip].
type Equipment struct {
	// Tools join the host's, which keep their names. To change them between turns,
	// return another Mux.
	Tools *executor.Mux
	// Model, Models and Compaction take the place of the host's options.
	Model      model.Model
	Models     func(name string) (model.Model, error)
	Compaction *Compaction
	// Instructions are added to the system message. While they stay the same, so
	// does the start of each request, which providers cache.
	Instructions string
	// Context derives the context of tool calls, hooks and the model from ctx.
	Context func(ctx context.Context) context.Context
	Hooks   []Hooks // called in this order
	// Progress gets the reports of running calls, which are not logged. It must not block.
	Progress func(runtime.ToolProgress)
}

// equipment is Equipment with the host's options filled in.
type equipment struct {
	Equipment
	logger *slog.Logger
}

type equipmentKey struct{}

var noEquipment = new(equipment)

func equipmentOf(ctx context.Context) *equipment {
	found, _ := ctx.Value(equipmentKey{}).(*equipment)
	return cmp.Or(found, noEquipment)
}

// resolve asks for the session's equipment. No lock may be held.
func (s *Session) resolve(ctx context.Context) (_ *equipment, err error) {
	options := &s.host.options
	e := &equipment{logger: s.host.logger}
	if options.Equip != nil && !e.safely("Equip", func() { e.Equipment, err = options.Equip(ctx, s) }) {
		return nil, arenaerr.Internal.Errorf("the session could not be equipped: agent.Options.Equip panicked")
	}
	if err != nil {
		return nil, arenaerr.From(err, arenaerr.Configuration)
	}
	if e.Model == nil {
		e.Model = options.Model
	}
	if e.Models == nil {
		e.Models = options.Models
	}
	e.Compaction = cmp.Or(e.Compaction, &options.Compaction)
	return e, e.Compaction.check()
}

// equipment returns that of the turn which runs in this process, or else resolves it.
func (s *Session) equipment(ctx context.Context) (*equipment, error) {
	if running := s.turnEquipment(); running != nil {
		return running, nil
	}
	return s.resolve(ctx)
}

func (s *Session) turnEquipment() *equipment {
	l := s.host.cache.get(s.host, s.ID())
	defer s.host.cache.put(l)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owner == nil || l.owner.driver == nil {
		return nil
	}
	return l.owner.driver.equipment
}

// safely reports whether a host's function returned. Its panic is logged.
func (e *equipment) safely(name string, call func()) (returned bool) {
	defer func() {
		if !returned {
			e.logger.Error(name+" panicked", "panic", recover(), "stack", string(debug.Stack()))
		}
	}()
	call()
	return true
}

func (e *equipment) decorate(ctx context.Context) context.Context {
	if e.Context != nil {
		e.safely("Equipment.Context", func() {
			if derived := e.Context(ctx); derived != nil {
				ctx = derived
			}
		})
	}
	return context.WithValue(ctx, equipmentKey{}, e)
}

// attachment is the part of a pipeline's tools that changes from turn to turn.
type attachment struct {
	own, client *executor.Mux
	joined      *executor.Mux
	unwatch     func() // ends the reports of progress
}

// attach replaces the tools that the pipeline has from the equipment and the client.
func (o *owner) attach(e *equipment, client *executor.Mux) {
	old, own := o.attached, e.Tools
	if old.unwatch != nil {
		old.unwatch()
	}
	if e.Progress != nil {
		o.attached.unwatch = events.Subscribe(o.tools.Events(), e.Progress)
	}
	if old.own == own && old.client == client {
		return
	}
	o.attached = attachment{own, client, join(own, client), o.attached.unwatch}
	_ = o.tools.Tools().Add(o.attached.joined) // a Mux conflicts with nothing
	o.withholdTools()
	if old.joined != nil { // a Mux cannot be taken out of another, but it can be emptied
		for _, tool := range old.joined.List() {
			old.joined.Remove(tool.Name)
		}
	}
}

// equipCall returns the context for a call outside the turn. While a turn runs, the
// call has that turn's equipment.
func (l *live) equipCall(ctx context.Context, o *owner) (context.Context, error) {
	if l.host.options.Equip == nil {
		return ctx, nil
	}
	equipment, err := o.session.equipment(ctx)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	if o.driver == nil || o.driver.equipment == nil {
		o.attach(equipment, nil)
	}
	l.mu.Unlock()
	return equipment.decorate(ctx), nil
}
