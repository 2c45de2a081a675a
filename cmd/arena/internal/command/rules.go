package command

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/runtime/policy"
)

func policyRulesCommand() *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use:   "rules",
		Short: `List the rules that were added by answering "always"`,
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error {
				rules, err := policy.ListRemembered(cmd.Context(), a.Host.Store())
				if err != nil {
					return err
				}
				if asJSON {
					return terminal.WriteJSON(os.Stdout, list(rules))
				}
				table := terminal.NewTable(os.Stdout, "NAME", "TOOL", "PROFILE", "USER", "ADDED", "BY", "ARGUMENTS")
				for _, r := range rules {
					table.Row(r.Name, r.Tool, r.Profile, r.User, localTime(r.Added), r.By, r.Summary)
				}
				return table.End("no rule is remembered")
			})
		},
	}, &asJSON)
}

func policyForgetCommand() *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use:   "forget NAME",
		Short: "Remove a remembered rule, so that its call asks again",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error {
				if err := policy.Forget(cmd.Context(), a.Host.Store(), args[0]); err != nil {
					return err
				}
				return report(asJSON, map[string]string{"forgotten": args[0]}, "Forgot %s.", args[0])
			})
		},
	}, &asJSON)
}
