package command

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/executor/workspace"
)

type folderTrust struct {
	Dir     string `json:"cwd"`
	Trusted bool   `json:"trusted"`
}

// withFolderTrust gives arena trust the commands that are about whole folders.
func withFolderTrust(cmd *cobra.Command) *cobra.Command {
	cmd.AddCommand(
		verdictCommand("grant", "Let a server's clients work and write in a folder", true),
		verdictCommand("revoke", "End all trust in a folder, its scripts and its MCP servers", false),
		trustListCommand(),
	)
	return cmd
}

func verdictCommand(verb, short string, trusted bool) *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use: verb + " [FOLDER]", Short: short, Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error {
				dir, err := judgedFolder(cmd.Context(), a.Pins(), append(args, ".")[0])
				if err != nil {
					return err
				}
				judge, told := a.Pins().RevokeFolder, "Revoked all trust in %s."
				if trusted {
					judge, told = a.Pins().GrantFolder, "Trusted the folder %s. Review its scripts and MCP servers with arena trust."
				}
				if err := judge(cmd.Context(), dir); err != nil {
					return err
				}
				return report(asJSON, folderTrust{dir, trusted}, told, dir)
			})
		},
	}, &asJSON)
}

// judgedFolder resolves a folder that exists, or one that was judged before it went.
func judgedFolder(ctx context.Context, pins *trust.Pins, given string) (string, error) {
	folder, missing := workspace.New(given, workspace.Options{})
	if missing == nil {
		return folder.Dir(), nil
	}
	verdicts, err := pins.Folders(ctx)
	if err != nil {
		return "", err
	}
	if dir, err := filepath.Abs(given); err == nil && verdicts[dir] {
		return dir, nil
	}
	return "", missing
}

func trustListCommand() *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use: "list", Short: "List the folders whose trust was granted or revoked", Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error {
				verdicts, err := a.Pins().Folders(cmd.Context())
				if err != nil {
					return err
				}
				folders := []folderTrust{}
				for _, dir := range slices.Sorted(maps.Keys(verdicts)) {
					folders = append(folders, folderTrust{dir, verdicts[dir]})
				}
				return showFolders(folders, asJSON)
			})
		},
	}, &asJSON)
}

func showFolders(folders []folderTrust, asJSON bool) error {
	if asJSON {
		return terminal.WriteJSON(os.Stdout, folders)
	}
	if len(folders) == 0 {
		terminal.Notify("no folder's trust was granted or revoked; arena serve trusts those that --workspace names")
	}
	for _, folder := range folders {
		word := "revoked"
		if folder.Trusted {
			word = "trusted"
		}
		fmt.Println(word, terminal.Line(folder.Dir))
	}
	return nil
}
