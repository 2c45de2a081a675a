package command

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/cmd/arena/internal/textfile"
	"github.com/arena/arena/cmd/arena/internal/toolbox"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/executor/workspace"
)

// longDiff is the size from which a diff may have been cut short.
const longDiff = 30 << 10

type trustFlags struct {
	workspace string
	yes, json bool
}

func trustCommand() *cobra.Command {
	var flags trustFlags
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Review the project's scripts and MCP servers that are new or have changed",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := workspace.New(flags.workspace, workspace.Options{})
			if err != nil {
				return err
			}
			return withRecords(cmd.Context(), func(a *app.App, settings *config.Settings) error {
				changes, err := toolbox.Awaiting(cmd.Context(), a.Places(folder), a.Pins(), settings.UserGetenv)
				if err != nil {
					return err
				}
				if flags.json {
					return flags.export(cmd.Context(), a.Pins(), changes)
				}
				return flags.review(cmd.Context(), a.Pins(), changes)
			})
		},
	}
	workspaceFlag(cmd, &flags.workspace)
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "trust all that is shown, without asking")
	return withJSON(cmd, &flags.json)
}

func (f trustFlags) review(ctx context.Context, pins *trust.Pins, changes []trust.Change) error {
	dialog := terminal.NewDialog()
	for _, change := range changes {
		name := terminal.Line(change.Key)
		if !f.yes && dialog != nil {
			// Shown beside the question, wherever stdout goes.
			if show(os.Stderr, change); !dialog.Confirm(ctx, "Trust "+name+"?") {
				continue
			}
		} else if show(os.Stdout, change); !f.yes {
			continue
		}
		if err := pins.Accept(ctx, change.Key, change.Hash); err != nil {
			return err
		}
		fmt.Printf("Trusted %s.\n", name)
	}
	switch {
	case len(changes) == 0:
		terminal.Notify("nothing here awaits your trust")
	case !f.yes && dialog == nil:
		return arenaerr.Denied.Errorf("nothing was trusted, since there is no terminal to ask on: give --yes to trust all that is shown")
	}
	return ctx.Err()
}

// show prints a change behind a margin, so that no line of it passes for Arena's own.
func show(w io.Writer, change trust.Change) {
	part := func(title, text string) {
		fmt.Fprintf(w, "%s: %s\n", title, terminal.Line(change.Key))
		for line := range strings.Lines(terminal.Text(text)) {
			fmt.Fprintln(w, "│", strings.TrimSuffix(line, "\n"))
		}
	}
	if change.Pinned == nil {
		part("New", textfile.Decode(change.Offered))
		return
	}
	diff := change.Diff()
	if part("Changed", diff); len(diff) > longDiff {
		part("As it is now", textfile.Decode(change.Offered))
	}
}

// export asks nothing, so it trusts only with --yes.
func (f trustFlags) export(ctx context.Context, pins *trust.Pins, changes []trust.Change) error {
	type item struct {
		Key     string `json:"key"`
		Hash    string `json:"hash"`
		Content string `json:"content"`
		Diff    string `json:"diff,omitempty"`
		Trusted bool   `json:"trusted"`
	}
	items := make([]item, len(changes))
	for i, change := range changes {
		items[i] = item{Key: change.Key, Hash: change.Hash, Content: textfile.Decode(change.Offered), Trusted: f.yes}
		if change.Pinned != nil {
			items[i].Diff = change.Diff()
		}
		if f.yes {
			if err := pins.Accept(ctx, change.Key, change.Hash); err != nil {
				return err
			}
		}
	}
	return terminal.WriteJSON(os.Stdout, items)
}
