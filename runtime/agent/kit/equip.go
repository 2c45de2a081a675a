package kit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/memory"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/runtime/agent"
)

// Custom is what one session, and each of its sub-agents, has in this process
// beyond the kit's equipment.
type Custom struct {
	// Equipment is added to the kit's. Its tools keep their names, its instructions
	// come last, and its Progress is for the session alone.
	agent.Equipment
	// Resources, if set, are used in place of those that the kit would load.
	Resources *Resources
	// Env is laid over the variables that the session's commands inherit.
	Env map[string]string
	// SubagentsChanged is called after each change of the list. It must not block.
	SubagentsChanged func([]Subagent)
}

// Customize sets a session's Custom from its next turn on. Nil removes it.
func (k *Kit) Customize(id string, custom *Custom) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if delete(k.customs, id); custom != nil {
		k.customs[id] = *custom
	}
}

func (k *Kit) custom(id string) Custom {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.customs[id]
}

// caller is what the kit's tools know of the session that calls them.
type caller struct {
	session *agent.Session
	skills  *skill.Set
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

func (k *Kit) equip(ctx context.Context, s *agent.Session, e agent.Equipment) (_ agent.Equipment, err error) {
	setup := s.Setup()
	if slices.Contains(k.options.BareProfiles, setup.Profile) {
		return e, nil
	}
	custom := k.custom(cmp.Or(setup.Parent, s.ID()))
	resources := custom.Resources
	if resources == nil {
		resources = k.shelf.get(s, func() *Resources { return k.Load(ctx, s, nil) })
	}
	own, err := k.tools.get(k, toolset{
		skills: len(resources.Skills.All()) > 0, memory: resources.remembers, subagents: k.has(Subagents) && setup.Parent == "",
	})
	if err != nil {
		return e, err
	}
	e.Tools = joined(custom.Tools, e.Tools, own)
	e.Instructions = paragraphs(e.Instructions, resources.prompt, custom.Instructions)
	if setup.Parent != "" {
		e.Instructions = paragraphs(e.Instructions, subagentInstructions, k.options.AgentTypes[setup.Agent].Instructions)
	} else if custom.Progress != nil {
		e.Progress = custom.Progress
	}
	if custom.Model != nil {
		e.Model = custom.Model
	}
	if custom.Models != nil {
		e.Models = custom.Models
	}
	e.Compaction = cmp.Or(custom.Compaction, e.Compaction)
	e.Hooks = slices.Concat(e.Hooks, custom.Hooks)
	if k.has(Skills) && setup.Parent == "" { // a model must not reach a skill that is the user's alone
		e.Hooks = append(e.Hooks, agent.Hooks{Input: func(_ context.Context, prompt agent.Prompt) (_ agent.Prompt, err error) {
			prompt.Text, err = resources.Skills.Expand(prompt.Text)
			return prompt, err
		}})
	}
	outer := e.Context
	e.Context = func(ctx context.Context) context.Context {
		ctx = context.WithValue(ctx, callerKey{}, caller{s, resources.Skills})
		ctx = memory.WithUser(memory.WithProject(ctx, resources.project), s.Info().User)
		ctx = command.WithOwner(todo.WithScope(ctx, s.ID()), s.ID())
		if custom.Env != nil {
			ctx = command.WithEnv(ctx, custom.Env)
		}
		for _, derive := range [...]func(context.Context) context.Context{outer, custom.Context} {
			if derive != nil {
				ctx = derive(ctx)
			}
		}
		return ctx
	}
	return e, nil
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// toolset says which of the kit's tools a session has.
type toolset struct{ skills, memory, subagents bool }

// toolsets are built on first use and shared, since compiling schemas is slow.
type toolsets struct {
	mu    sync.Mutex
	built map[toolset]*executor.Mux
}

func (t *toolsets) get(k *Kit, set toolset) (*executor.Mux, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if mux := t.built[set]; mux != nil {
		return mux, nil
	}
	var tools []executor.ToolExecutor
	if set.skills {
		tools = append(tools, skill.Tool(func(ctx context.Context) (*skill.Set, error) { return callerOf(ctx).skills, nil }))
	}
	if k.has(Todos) {
		tools = append(tools, k.todos.Tools()...)
	}
	if set.memory {
		tools = append(tools, k.bank.Tools()...)
	}
	if set.subagents {
		tools = append(tools, k.subagentTools()...)
	}
	mux, err := executor.NewMux(tools...)
	if err != nil {
		return nil, err
	}
	mux.Remove("report_progress") // its notes are for briefings, which a session does not read
	if t.built == nil {
		t.built = map[toolset]*executor.Mux{}
	}
	t.built[set] = mux
	return mux, nil
}
