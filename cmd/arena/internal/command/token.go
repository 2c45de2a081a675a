package command

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/server"
)

func rotateCommand() *cobra.Command {
	var asJSON, now bool
	cmd := &cobra.Command{
		Use:       "rotate operator|gateway",
		Short:     "Print a new token, which a running server accepts at once",
		Args:      arguments(1, 1),
		ValidArgs: []string{"operator", "gateway"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cobra.OnlyValidArgs(cmd, args) != nil {
				return usageError(cmd, fmt.Errorf("the token is operator or gateway, not %q", args[0]))
			}
			return withRecords(cmd.Context(), func(a *app.App, settings *config.Settings) (err error) {
				var token, notice string
				if args[0] == "operator" {
					token, err = server.RotateOperatorToken(cmd.Context(), a.Host.Store())
					notice = "this token is shown once; the one before, all sign-in links and all sign-ins have ended"
				} else {
					token, err = server.RotateGatewayToken(cmd.Context(), a.Host.Store(), server.RotateOptions{Configured: settings.GatewayToken, Immediately: now})
					if notice = "the token before stays good for ten minutes; --now ends it at once"; now {
						notice = "every earlier token has ended"
					}
				}
				if err != nil {
					return err
				}
				terminal.Notify("%s", notice)
				return report(asJSON, map[string]string{"token": token}, "%s", token)
			})
		},
	}
	cmd.Flags().BoolVar(&now, "now", false, "end the gateway's earlier tokens at once, not in ten minutes")
	return withJSON(cmd, &asJSON)
}
