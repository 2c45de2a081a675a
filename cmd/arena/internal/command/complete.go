package command

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/cmd/arena/internal/tui"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/store"
)

const (
	maxCompletions = 200
	// completionWait is how long Tab waits for MCP servers to name their tools.
	completionWait = 2 * time.Second
)

// addCompletions teaches the shell what each flag and argument can be.
func addCompletions(cmd *cobra.Command) {
	flags := map[string]cobra.CompletionFunc{
		"session-id": completeSessions,
		"tool":       completeTools,
		"output":     cobra.FixedCompletions([]string{textOutput, jsonOutput, streamJSONOutput}, cobra.ShellCompDirectiveNoFileComp),
		"mode":       cobra.FixedCompletions(tui.Modes, cobra.ShellCompDirectiveNoFileComp),
		"workspace":  cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	for name, complete := range flags {
		if cmd.Flags().Lookup(name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // the flag exists, and has none yet
		}
	}
	switch cmd.CommandPath() {
	case "arena tools call", "arena policy check":
		cmd.ValidArgsFunction = onlyFirst(completeTools)
	case "arena approvals allow", "arena approvals deny":
		cmd.ValidArgsFunction = onlyFirst(completeApprovals)
	}
	for _, below := range cmd.Commands() {
		addCompletions(below)
	}
}

func onlyFirst(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return complete(cmd, args, typed)
	}
}

// offers are the words that start with what is typed.
type offers struct {
	typed string
	words []string
}

func (o *offers) add(word, meaning string) {
	if strings.HasPrefix(word, o.typed) {
		o.words = append(o.words, cobra.CompletionWithDesc(terminal.Line(word), terminal.Shorten(terminal.Line(meaning), titleWidth)))
	}
}

func (o *offers) end(failure error) ([]string, cobra.ShellCompDirective) {
	if failure != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return o.words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func completeSessions(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	o := &offers{typed: typed}
	return o.end(withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error {
		found, err := listSessions(cmd.Context(), a.Host, maxCompletions, func(s store.Session) bool { return strings.HasPrefix(s.ID, typed) })
		for _, session := range found {
			o.add(session.ID, session.Title)
		}
		return err
	}))
}

func completeApprovals(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	o := &offers{typed: typed}
	return o.end(withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error {
		requests, err := pendingApprovals(cmd.Context(), a.Host)
		for _, request := range requests {
			o.add(request.RequestID, request.Name)
		}
		return err
	}))
}

func completeTools(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	o, dir := &offers{typed: typed}, "."
	if flag := cmd.Flag("workspace"); flag != nil {
		dir = flag.Value.String()
	}
	return o.end(withTools(cmd.Context(), dir, app.Options{}, func(a *app.App, folder *workspace.Workspace) error {
		bounded, cancel := context.WithTimeout(cmd.Context(), completionWait)
		defer cancel()
		err := a.LoadTools(bounded, folder, true)
		for _, tool := range a.Host.Tools().List() {
			o.add(tool.Name, tool.Description)
		}
		return err
	}))
}
