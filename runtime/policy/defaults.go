package policy

import (
	"context"
	"slices"
	"strings"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

// Environment is what the default rules know of the process. Its zero value is
// the most careful.
type Environment struct {
	// Sandboxed says whether a call's commands run in the sandbox. Nil is never.
	Sandboxed func(ctx context.Context) bool
	// AllowNetwork lets commands have the network, and fetch_page run, without asking.
	AllowNetwork bool
	// AllowUnsandboxed lets the commands of the Headless profile run without a sandbox.
	AllowUnsandboxed bool
	// Unasked says whether the user lets a call of the Gateway profile run commands
	// and outside tools without approval, with a sandbox or none. Nil is never.
	Unasked func(ctx context.Context) bool
	// Home is Arena's own folder. File tools stay out of it, and a workspace that
	// contains it counts as having no sandbox.
	Home string
	// PolicyFile is where the user's rules are read from. A call that may change it
	// asks, and in a workspace that holds it, any command may.
	PolicyFile string
}

// Defaults returns Arena's own rules, which decide every call. Their names start
// with "default:".
//
// Put them after your own. Even so, the one that keeps file tools out of Arena's
// home is tried first, and a rule of yours allows a call on a secret, on
// configuration or on the policy file only if it names that file.
func Defaults(env Environment) []Rule {
	home, rules := newHome(env.Home), newPolicyFile(env.PolicyFile)
	isUnasked := func(c *call) bool { return c.Scope.Profile == Gateway && env.Unasked != nil && env.Unasked(c.ctx) }
	unconfinedByChoice := func(c *call) bool { return env.AllowUnsandboxed && c.Scope.Profile == Headless || isUnasked(c) }
	var (
		command     = condition{(*call).isCommand, "the call runs no command"}
		edit        = condition{(*call).isEdit, "the call edits no file"}
		unsandboxed = condition{func(c *call) bool {
			return !unconfinedByChoice(c) && (env.Sandboxed == nil || !env.Sandboxed(c.ctx) || home.liesIn(c.workspace))
		}, "the command runs in the sandbox, or may run without it"}
		network     = condition{func(c *call) bool { return !env.AllowNetwork && c.wantsNetwork() }, "the command wants no network, or may have it"}
		unparsed    = condition{func(c *call) bool { return c.line().Err != nil }, "the command can be parsed"}
		besideRules = condition{func(c *call) bool { return rules.liesIn(c.workspace) && !unconfinedByChoice(c) }, "the policy file is outside the workspace, or commands may reach it"}
		leaving     = condition{(*call).leavesSandbox, "the command does not ask to leave the sandbox"}
		analysis    = condition{func(c *call) bool { return strings.HasPrefix(c.Tool.Name, "lsp_") }, "the call starts no language server"}
		unasked     = condition{isUnasked, "the gateway requires approval"}
		servesView  = condition{func(c *call) bool { return c.Tool.Hints.WidgetOnly && !c.Tool.Hints.Destructive }, "the tool is not for widgets alone, or is destructive"}
		fetch       = condition{func(c *call) bool { return c.Tool.Name == "fetch_page" && !env.AllowNetwork }, "the call fetches no page, or may have the network"}
	)
	outOfHome := builtinRule("arena-home", runtime.Deny, nil,
		"the file is in Arena's home, with its tokens and every session; file tools stay out of it",
		condition{home.isTouched, "the call names no file in Arena's home"})
	outOfHome.first = true
	return []Rule{
		outOfHome,
		planRule(),
		builtinRule("no-workspace", runtime.Ask, nil, noWorkspace,
			condition{(*call).lacksWorkspace, "the call has no path that cannot be resolved"}),
		builtinRule("leave-sandbox", runtime.Ask, nil,
			"the command wants to run outside the sandbox, with the network, your home folder and your keys", leaving),
		builtinRule("language-servers", runtime.Ask, nil,
			"there is no sandbox here, and a language server may run code from the workspace; "+
				"to use one without asking, add a rule that allows the tools lsp_*", analysis, unsandboxed),
		builtinRule("unsandboxed", runtime.Ask, nil,
			"there is no sandbox here, so the command can reach all that you can, secrets and the network included; "+
				"to run it without asking, add a rule that allows it, or give arena -p --allow-unsandboxed", command, unsandboxed),
		builtinRule("unsandboxed-converter", runtime.Ask, nil,
			"an old Office file is opened by LibreOffice, and there is no sandbox here to confine that; "+
				"to read it without asking, add a rule that allows its path, or give arena -p --allow-unsandboxed",
			condition{(*call).mayConvert, "the call reads no .doc, .ppt or .xls file"}, unsandboxed),
		builtinRule("network", runtime.Ask, nil,
			"the command wants the network, and could send the workspace's files anywhere; "+
				"to grant that without asking, start Arena with --allow-network, or add a rule with network: true", command, network),
		builtinRule("fetch", runtime.Ask, nil,
			"the address could carry the workspace's content to its site; "+
				"to fetch without asking, start Arena with --allow-network, or add a rule that allows fetch_page", fetch),
		guardRule("secrets", func(f file) bool { return f.is(holdsSecrets) },
			"the call names a .env or key file, whose secrets could be changed or reach the model", "the call names no .env or key file"),
		guardRule("configuration", configures,
			"the call may change a file that gives the agent more reach, or whose content runs outside the sandbox",
			"the call changes no configuration of Git, MCP or Arena"),
		guardRule("policy-file", rules.isWritten, "the call may change the policy itself", "the call does not change the policy file"),
		builtinRule("policy-in-workspace", runtime.Ask, nil,
			"the policy file is in the workspace, where any command could change it; "+
				"to run commands without asking, keep the file elsewhere, or add a rule that allows them", command, besideRules),
		builtinRule("unparsed", runtime.Ask, nil,
			"the command is not valid bash, so what it would do cannot be checked; correct its quotes and brackets", command, unparsed),
		{Name: "default:widget-tools", Effect: runtime.Allow, Sources: []string{builtinSource},
			Tools: []string{"show_widget", "patch_widget", "unmount_widget", "reload_widget"}},
		builtinRule("commands", runtime.Allow, []string{Chat, Headless}, "", command),
		{Name: "default:approval-off", Effect: runtime.Allow, Profiles: []string{Gateway}, Network: true, builtin: []condition{unasked}},
		builtinRule("commands-by-mode", runtime.Allow, nil, "", command, inMode(runtime.Auto)),
		builtinRule("confirm-commands", runtime.Ask, nil,
			"the command runs in your real folder; to run it without asking, add a rule that allows it under commands", command),
		builtinRule("edits", runtime.Allow, []string{Chat, Headless, Gateway}, "", edit),
		builtinRule("edits-by-mode", runtime.Allow, nil, "", edit, inMode(runtime.AutoEdit, runtime.Auto)),
		builtinRule("confirm-edits", runtime.Ask, nil,
			"the edit changes your real folder; to edit without asking, add a rule that allows it under paths", edit),
		{Name: "default:chat-memories", Effect: runtime.Ask, Sources: []string{builtinSource}, Profiles: []string{Chat},
			Tools: []string{"save_memory", "update_memory", "delete_memory"},
			Reason: "memories outlast this chat, and steer sessions in your real folders; " +
				"to change them without asking, add a rule that allows the tool"},
		builtinRule("builtin-tools", runtime.Allow, nil, ""),
		{Name: "default:host-tools", Effect: runtime.Allow, Sources: []string{hostSource}},
		// A script acts only through other calls, and each of those is judged.
		{Name: "default:scripts", Effect: runtime.Allow, Sources: []string{"script", "script:*"}},
		// A frontend executes its own tools, and can ask its user by itself.
		{Name: "default:client-tools", Effect: runtime.Allow, Sources: []string{"client"}},
		{Name: "default:view-tools", Effect: runtime.Allow, Origins: []executor.OriginKind{executor.FromWidget}, builtin: []condition{servesView}},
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

func guardRule(name string, guarded guard, reason, miss string) Rule {
	rule := builtinRule(name, runtime.Ask, nil, reason+"; to go on without asking, add a rule that allows it and names the file",
		condition{func(c *call) bool { return slices.ContainsFunc(c.files(), guarded) }, miss})
	rule.guard = guarded
	return rule
}
