package policy

import (
	"context"
	"slices"

	"github.com/arena/arena/runtime"
)

// Environment is what the default rules know of the process. Its zero value is
// the most careful.
type Environment struct {
	// Sandboxed says whether a call's commands run in the sandbox. Nil is never.
	Sandboxed func(ctx context.Context) bool
	// AllowNetwork lets commands have the network without asking.
	AllowNetwork bool
	// AllowUnsandboxed lets the commands of the Headless profile run without a sandbox.
	AllowUnsandboxed bool
	// Home is Arena's own folder. File tools stay out of it, and a workspace that
	// contains it counts as having no sandbox.
	Home string
}

// Defaults returns Arena's own rules, which decide every call. Their names start
// with "default:".
func Defaults(env Environment) []Rule {
	home := newHome(env.Home)
	var (
		command     = condition{(*call).isCommand, "the call runs no command"}
		edit        = condition{(*call).isEdit, "the call edits no file"}
		unsandboxed = condition{func(c *call) bool {
			if env.AllowUnsandboxed && c.Scope.Profile == Headless {
				return false
			}
			return env.Sandboxed == nil || !env.Sandboxed(c.ctx) || home.liesIn(c.workspace)
		}, "the command runs in the sandbox, or may run without it"}
		network  = condition{func(c *call) bool { return !env.AllowNetwork && c.wantsNetwork() }, "the command wants no network, or may have it"}
		unparsed = condition{func(c *call) bool { return c.line().Err != nil }, "the command can be parsed"}
	)
	return []Rule{
		builtinRule("arena-home", runtime.Deny, nil,
			"the file is in Arena's home, with its tokens and every session; file tools stay out of it",
			condition{home.isTouched, "the call names no file in Arena's home"}),
		builtinRule("no-workspace", runtime.Ask, nil, noWorkspace,
			condition{(*call).lacksWorkspace, "the call has no path that cannot be resolved"}),
		builtinRule("unsandboxed", runtime.Ask, nil,
			"there is no sandbox here, so the command can reach all that you can, secrets and the network included; "+
				"to run it without asking, add a rule that allows it, or give arena -p --allow-unsandboxed", command, unsandboxed),
		builtinRule("network", runtime.Ask, nil,
			"the command wants the network, and could send the workspace's files anywhere; "+
				"to grant that without asking, start Arena with --allow-network, or add a rule with network: true", command, network),
		builtinRule("secrets", runtime.Ask, nil,
			"the call names a .env or key file, whose secrets could be changed or reach the model; "+
				"to go on without asking, add a rule that allows this path or command",
			naming(func(f file) bool { return f.is(holdsSecrets) }, "the call names no .env or key file")),
		builtinRule("configuration", runtime.Ask, nil,
			"the call may change a file that gives the agent more reach, or whose content runs outside the sandbox; "+
				"to go on without asking, add a rule that allows this path or command",
			naming(configures, "the call changes no configuration of Git, MCP or Arena")),
		builtinRule("unparsed", runtime.Ask, nil,
			"the command is not valid bash, so what it would do cannot be checked; correct its quotes and brackets", command, unparsed),
		builtinRule("commands", runtime.Allow, []string{Chat, Headless}, "", command),
		builtinRule("confirm-commands", runtime.Ask, nil,
			"the command runs in your real folder; to run it without asking, add a rule that allows it under commands", command),
		builtinRule("edits", runtime.Allow, []string{Chat, Headless, Gateway}, "", edit),
		builtinRule("confirm-edits", runtime.Ask, nil,
			"the edit changes your real folder; to edit without asking, add a rule that allows it under paths", edit),
		builtinRule("builtin-tools", runtime.Allow, nil, ""),
		{Name: "default:host-tools", Effect: runtime.Allow, Sources: []string{hostSource}},
		{Name: "default:read-only-tools", Effect: runtime.Allow, ReadOnly: new(true)},
		{Name: "default:other-tools", Effect: runtime.Ask, Reason: "the tool comes from outside Arena and may change things; " +
			"to run it without asking, add a rule that allows its source or name"},
	}
}

func builtinRule(name string, effect runtime.Effect, profiles []string, reason string, conditions ...condition) Rule {
	return Rule{
		Name: "default:" + name, Effect: effect, Reason: reason, Sources: []string{builtinSource}, Profiles: profiles,
		Network: effect == runtime.Allow, // default:network has had its say
		builtin: conditions,
	}
}

func naming(test func(file) bool, miss string) condition {
	return condition{func(c *call) bool { return slices.ContainsFunc(c.files(), test) }, miss}
}
