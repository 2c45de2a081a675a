package command

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/maintain"
	"github.com/arena/arena/runtime/store/postgres"
	"github.com/arena/arena/runtime/store/sqlite"
)

// maxProblemsShown bounds the list from a store that is damaged throughout.
const maxProblemsShown = 1000

func storeCommand() *cobra.Command {
	return group("store", "Back up, check and copy the store", storeBackupCommand(), storeCheckCommand(), storeCopyCommand())
}

func storeBackupCommand() *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use:   "backup FILE",
		Short: "Write the store to a new SQLite file, also while it serves",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStore(cmd.Context(), nil, func(s store.Store) error {
				totals, err := maintain.Backup(cmd.Context(), s, args[0])
				if err != nil {
					return err
				}
				return report(asJSON, totals, "wrote %s (%s)", args[0], describeTotals(totals))
			})
		},
	}, &asJSON)
}

func storeCheckCommand() *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use:   "check [FILE]",
		Short: "Read the whole store, or a backup, and list what is damaged",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStore(cmd.Context(), args, func(s store.Store) error { return checkStore(cmd.Context(), s, asJSON) })
		},
	}, &asJSON)
}

func checkStore(ctx context.Context, s store.Store, asJSON bool) (err error) {
	var result struct {
		maintain.Totals
		Problems []string `json:"problems"`
	}
	count := 0
	result.Totals, err = maintain.Check(ctx, s, func(problem string) {
		if count++; count <= maxProblemsShown && asJSON {
			result.Problems = append(result.Problems, problem)
		} else if count <= maxProblemsShown {
			fmt.Println(terminal.Line(problem))
		}
	})
	if result.Problems = list(result.Problems); err == nil && (asJSON || count == 0) {
		err = report(asJSON, result, "the store is sound (%s)", describeTotals(result.Totals))
	}
	if err == nil && count > 0 {
		return arenaerr.Corrupt.Errorf("the store is damaged (problems: %d): restore it from a backup", count)
	}
	return err
}

func storeCopyCommand() *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use:   "copy [FILE]",
		Short: "Copy the home's SQLite store, or a backup, into the empty database at ARENA_DATABASE_URL",
		Long: "Copy the home's SQLite store, or a backup, into the empty database at ARENA_DATABASE_URL.\n" +
			"Stop Arena first: what it writes during or after the copy stays behind.",
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.LoadUser()
			if err != nil {
				return err
			}
			if url, err := settings.DatabaseURL(); err != nil || url == "" {
				return cmp.Or[error](err, arenaerr.Configuration.Errorf("set ARENA_DATABASE_URL to the database to copy into"))
			}
			return withStore(cmd.Context(), append(args, settings.StorePath()), func(from store.Store) error {
				to, err := app.OpenStore(cmd.Context(), settings)
				if err != nil {
					return err
				}
				totals, err := maintain.Copy(cmd.Context(), from, to)
				if err := cmp.Or(err, to.Close()); err != nil {
					return err
				}
				return report(asJSON, totals, "copied and verified (%s)", describeTotals(totals))
			})
		},
	}, &asJSON)
}

// withStore opens the first of files, or with none the store of the settings. It
// never makes a new one, which would pass for sound.
func withStore(ctx context.Context, files []string, use func(store.Store) error) error {
	settings, err := config.LoadUser()
	if err != nil {
		return err
	}
	url, err := settings.DatabaseURL()
	if err != nil {
		return err
	}
	var s store.Store
	if len(files) == 0 && url != "" {
		s, err = postgres.Open(ctx, url, postgres.Options{Schema: settings.DatabaseSchema(), MustExist: true})
	} else {
		s, err = openStoreFile(ctx, append(files, settings.StorePath())[0])
	}
	if err != nil {
		return err
	}
	err = use(s)
	return cmp.Or(err, s.Close())
}

func openStoreFile(ctx context.Context, path string) (store.Store, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Size() == 0 {
		return nil, arenaerr.NotFound.Errorf("there is no store at %s: check the name, ARENA_HOME and ARENA_TENANT_ID", path)
	}
	return sqlite.Open(ctx, path, sqlite.Options{})
}

func describeTotals(t maintain.Totals) string {
	return fmt.Sprintf("sessions: %d, records: %d, blobs: %d, settings: %d", t.Sessions, t.Records, t.Blobs, t.Settings)
}
