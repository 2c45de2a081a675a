package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
)

var (
	origins  = []string{"model", "widget", "script", "gateway", "host"}
	profiles = []string{policy.Chat, policy.Headless, policy.Interactive, policy.Gateway}
)

func oneOf(flag, value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return arenaerr.Validation.Errorf("--%s must be one of %s, not %q", flag, strings.Join(choices, ", "), value)
	}
	return nil
}

type checkFlags struct {
	origins                          []string
	profile, source, user, workspace string
	options                          app.Options
	all, json                        bool
}

func policyCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check TOOL [JSON]",
		Short: "Say what a call would get, by which rule and why, without making it",
		Example: `  arena policy check bash '{"command": "git push"}'
  arena policy check write_file '{"path": "a.txt", "content": ""}' --origin model,script --profile headless`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.request(args)
			if err != nil {
				return err
			}
			return withTools(cmd.Context(), flags.workspace, flags.options, func(a *app.App, folder *workspace.Workspace) error {
				return flags.check(cmd.Context(), a, folder, request)
			})
		},
	}
	set := cmd.Flags()
	set.StringSliceVar(&flags.origins, "origin", []string{"model"}, "`who` calls: "+strings.Join(origins, ", ")+"; for a nested call a list, outermost first")
	set.StringVar(&flags.profile, "profile", policy.Chat, "`kind` of session: "+strings.Join(profiles, ", "))
	set.StringVar(&flags.source, "source", "", "take the tool to come from this `source`, such as mcp:files; it need not exist")
	set.StringVar(&flags.user, "user", "", "`id` of the session's user")
	set.BoolVar(&flags.all, "all", false, "also list the default rules that were passed over")
	workspaceFlag(cmd, &flags.workspace)
	allowFlags(cmd, &flags.options)
	return withJSON(cmd, &flags.json)
}

func (f checkFlags) request(args []string) (request runtime.Request, err error) {
	request = runtime.Request{Tool: registry.Descriptor{Name: args[0]}, Scope: runtime.Scope{Profile: f.profile, User: f.user}}
	for i, kind := range f.origins {
		if err := oneOf("origin", kind, origins); err != nil {
			return request, err
		}
		if i > 0 {
			request.Via = append(request.Via, request.Origin)
		}
		request.Origin = executor.Origin{Kind: executor.OriginKind(kind)}
	}
	request.Params, err = callArguments(args)
	return request, cmp.Or(err, oneOf("profile", f.profile, profiles))
}

// callArguments returns the JSON of TOOL [JSON].
func callArguments(args []string) (json.RawMessage, error) {
	if len(args) < 2 {
		return json.RawMessage("{}"), nil
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(args[1]), &object); err != nil || object == nil {
		return nil, arenaerr.Validation.Errorf(`the arguments must be one JSON object in quotes, such as '{"path": "a.txt"}', not %.200q`, args[1])
	}
	return json.RawMessage(args[1]), nil
}

func (f checkFlags) check(ctx context.Context, a *app.App, folder *workspace.Workspace, request runtime.Request) (err error) {
	if request.Tool, err = f.describe(ctx, a, folder, request); err != nil {
		return err
	}
	if f.profile == policy.Chat {
		// A chat session works in a copy, which can be confined even if the folder cannot.
		dir := folder.Dir()
		if a.Sandbox.Check(folder) != nil || a.HoldsPolicy(folder) {
			if dir, err = os.MkdirTemp("", "arena-check-"); err != nil {
				return arenaerr.Storage.Errorf("making a stand-in for a session's workspace: %w", err)
			}
			defer os.Remove(dir)
		}
		if folder, err = workspace.New(dir, workspace.Options{Virtual: true}); err != nil {
			return err
		}
	}
	explanation := a.Policy.Explain(workspace.NewContext(ctx, folder), request)
	if f.json {
		return terminal.WriteJSON(os.Stdout, explanation)
	}
	return f.print(explanation)
}

// describe finds the tool. It starts no MCP server for a built-in one, or if the source is given.
func (f checkFlags) describe(ctx context.Context, a *app.App, folder *workspace.Workspace, request runtime.Request) (registry.Descriptor, error) {
	tool := request.Tool
	route, found := a.Host.Tools().Route(tool.Name)
	if !found && f.source == "" {
		if err := a.LoadTools(ctx, folder, false); err != nil {
			return tool, err
		}
		if route, found = a.Host.Tools().Route(tool.Name); !found {
			return tool, arenaerr.NotFound.Errorf("there is no tool %q: see arena tools list, or say where it would come from with --source", tool.Name)
		}
	}
	if found {
		tool = route.Tool.Descriptor
		if err := route.Tool.CheckArguments(request.Params); err != nil {
			terminal.Notify("as it is, the call would be refused before it reached the policy: %v", err)
		}
	}
	if tool.Source = cmp.Or(f.source, tool.Source); f.source == "host" {
		tool.Source = ""
	}
	return tool, nil
}

func (f checkFlags) print(e policy.Explanation) error {
	lines := []string{fmt.Sprintf("%s, by the rule %s", e.Effect, ruleAt(e.Rule, e.File, e.Line))}
	if e.Reason != "" {
		lines = append(lines, "Why: "+e.Reason)
	}
	if len(f.origins) > 1 {
		lines = append(lines, "For the origin: "+string(e.Origin.Kind))
	}
	if e.Effect == runtime.Ask && f.profile == policy.Headless {
		lines = append(lines, "With nobody to ask, the call is denied.")
	}
	for _, line := range lines {
		fmt.Println(terminal.Line(line))
	}
	skipped := slices.DeleteFunc(e.Skipped, func(s policy.Skipped) bool { return s.File == "" && !f.all })
	if len(skipped) == 0 {
		return nil
	}
	fmt.Println()
	table := terminal.NewTable(os.Stdout, "PASSED OVER", "BECAUSE")
	for _, s := range skipped {
		table.Row(ruleAt(s.Rule, s.File, s.Line), s.Why)
	}
	return table.End("")
}

func ruleAt(name, file string, line int) string {
	if file == "" {
		return name
	}
	return fmt.Sprintf("%s (%s:%d)", name, file, line)
}
