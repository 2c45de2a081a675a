// Package command has arena's commands: their flags and their output.
package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
)

// Root returns arena -p, with every other command below it.
func Root() *cobra.Command {
	root := promptCommand()
	root.AddCommand(
		tuiCommand(),
		serveCommand(),
		mcpCommand(),
		group("policy", "Explain the policy, and manage remembered rules", policyCheckCommand(), policyRulesCommand(), policyForgetCommand()),
		group("approvals", "List and answer the calls that wait for approval", approvalsListCommand(), allowCommand(), denyCommand()),
		auditCommand(),
		group("token", "Replace the operator's or the gateway's token", rotateCommand()),
		group("tools", "Create, list and call tools", toolsNewCommand(), toolsListCommand(), toolsCallCommand()),
		withFolderTrust(trustCommand()),
		storeCommand(),
		sessionsCommand(),
		doctorCommand(),
	)
	addCompletions(root)
	root.Version = runtime.Version()
	root.SetVersionTemplate("arena {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(usageError)
	return root
}

// group returns a command that only holds others. Left to itself, cobra would
// answer a misspelled one with the help and exit code 0.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return usageError(cmd, fmt.Errorf("unknown command %q", args[0]))
		}
		return cmd.Help()
	}}
	cmd.AddCommand(commands...)
	return cmd
}

// arguments accepts between least and most, and otherwise shows the command's form.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, fmt.Errorf("the form is %s, but it has %d arguments", cmd.UseLine(), len(args)))
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, cause error) error {
	return arenaerr.Validation.Errorf("%w; see %s --help", cause, cmd.CommandPath())
}

// withJSON gives a command --json.
func withJSON(cmd *cobra.Command, asJSON *bool) *cobra.Command {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON, for programs")
	return cmd
}

// report prints a value as JSON, or else a line for people.
func report(asJSON bool, value any, format string, args ...any) error {
	if asJSON {
		return terminal.WriteJSON(os.Stdout, value)
	}
	_, err := fmt.Println(terminal.Line(fmt.Sprintf(format, args...)))
	return err
}

// list is items as a JSON array, also when there are none.
func list[T any](items []T) []T { return append([]T{}, items...) }

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// withRecords runs a command that needs the store, and neither tools nor a model.
func withRecords(ctx context.Context, use func(*app.App, *config.Settings) error) error {
	settings, err := config.LoadUser()
	if err != nil {
		return err
	}
	a, err := app.OpenRecords(ctx, settings)
	if err != nil {
		return err
	}
	err = use(a, settings)
	return cmp.Or(err, a.Close())
}

// answerer names the person at the terminal, for the audit trail.
func answerer() string {
	if current, err := user.Current(); err == nil {
		return "cli:" + current.Username
	}
	return "cli"
}
