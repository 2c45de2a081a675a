package command

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
)

func pendingApprovals(ctx context.Context, host *agent.Host) ([]agent.Request, error) {
	requests, err := host.Pending(ctx)
	return slices.DeleteFunc(requests, func(r agent.Request) bool { return r.Approval == nil }), err
}

func approvalsListCommand() *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use:   "list",
		Short: "Show each call that waits for approval, with its whole arguments",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error {
				requests, err := pendingApprovals(cmd.Context(), a.Host)
				switch {
				case err != nil:
					return err
				case asJSON:
					return terminal.WriteJSON(os.Stdout, list(requests))
				case len(requests) == 0:
					terminal.Notify("no call waits for approval")
				}
				for _, request := range requests {
					if err := printApproval(request); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}, &asJSON)
}

func printApproval(r agent.Request) error {
	table := terminal.NewTable(os.Stdout, "ID", "TOOL", "ORIGIN", "SESSION", "RULE", "EXPIRES")
	table.Row(r.RequestID, r.Name, originName(r.Origin), r.Session, r.Approval.Decision.Rule, localTime(r.Approval.Expires))
	if err := table.End(""); err != nil {
		return err
	}
	if reason := r.Approval.Decision.Reason; reason != "" {
		fmt.Println("Why:", terminal.Line(reason))
	}
	_, err := fmt.Printf("%s\n\n", terminal.Indented(r.Approval.Params))
	return err
}

type verdict struct {
	effect       runtime.Effect
	always, json bool
}

func allowCommand() *cobra.Command {
	v := &verdict{effect: runtime.Allow}
	cmd := v.command("Let a waiting call run, once")
	cmd.Flags().BoolVar(&v.always, "always", false, "also add a rule that allows this exact call from now on")
	return cmd
}

func denyCommand() *cobra.Command {
	return (&verdict{effect: runtime.Deny}).command("Refuse a waiting call")
}

func (v *verdict) command(short string) *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   string(v.effect) + " ID",
		Short: short,
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error { return v.give(cmd.Context(), a.Host, args[0]) })
		},
	}, &v.json)
}

func (v *verdict) give(ctx context.Context, host *agent.Host, id string) error {
	requests, err := pendingApprovals(ctx, host)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(requests, func(r agent.Request) bool { return r.RequestID == id })
	if i < 0 {
		return arenaerr.NotFound.Errorf("no approval %q is pending; it may have been answered or have expired: see arena approvals list", id)
	}
	request := requests[i]
	session, err := host.Open(ctx, request.Session)
	if err != nil {
		return err
	}
	var rule policy.Remembered
	if v.always {
		rule, err = session.ApproveAlways(ctx, id, answerer())
	} else {
		err = session.Approve(ctx, id, v.effect == runtime.Allow, answerer())
	}
	if err != nil {
		return err
	}
	done := "Denied"
	if v.always {
		done = "Allowed from now on, by the rule " + rule.Name
	} else if v.effect == runtime.Allow {
		done = "Allowed"
	}
	return report(v.json, struct {
		agent.Request
		Effect runtime.Effect    `json:"effect"`
		Rule   policy.Remembered `json:"rule,omitzero"`
	}{request, v.effect, rule}, "%s: %s %s", done, request.Name, request.Approval.Params)
}
