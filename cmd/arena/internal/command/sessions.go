package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/cmd/arena/internal/tui"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/export"
	"github.com/arena/arena/runtime/store"
)

const (
	sessionsPerPage = 500
	titleWidth      = 50
)

func sessionsCommand() *cobra.Command {
	return group("sessions", "List, show, export and delete sessions",
		sessionsListCommand(), sessionsShowCommand(), sessionsExportCommand(), sessionsDeleteCommand())
}

// listSessions returns the latest sessions that are wanted; with a limit of zero, all.
func listSessions(ctx context.Context, host *agent.Host, limit int, wanted func(store.Session) bool) (found []store.Session, err error) {
	for query := (store.Query{Limit: sessionsPerPage}); ; {
		page, err := host.List(ctx, query)
		for _, info := range page {
			if query.UpdatedBefore, query.BeforeID = info.Updated, info.ID; !wanted(info) {
				continue
			}
			if found = append(found, info); len(found) == limit {
				return found, nil
			}
		}
		if err != nil || len(page) < sessionsPerPage {
			return found, err
		}
	}
}

// folderOf returns the real folder that a session works in, or "" if it has its own.
func folderOf(info store.Session) string {
	setup, _ := agent.SetupOf(info) // a damaged one is still listed, and can be deleted
	return setup.Workspace
}

// sessionLine leaves out a session's attributes, which hold its credentials.
type sessionLine struct {
	ID        string       `json:"id"`
	Title     string       `json:"title"`
	Status    store.Status `json:"status"`
	Workspace string       `json:"workspace,omitempty"`
	Created   time.Time    `json:"createdAt"`
	Updated   time.Time    `json:"updatedAt"`
}

func sessionsListCommand() *cobra.Command {
	var asJSON bool
	var limit uint16
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the sessions, the latest first",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) error {
				found, err := listSessions(cmd.Context(), a.Host, int(limit), func(store.Session) bool { return true })
				if err != nil {
					return err
				}
				if limit > 0 && len(found) == int(limit) {
					defer terminal.Notify("these are the latest %d; --limit 0 lists all", limit)
				}
				return printSessions(found, asJSON)
			})
		},
	}
	cmd.Flags().Uint16Var(&limit, "limit", 50, "only the latest `n`; 0 is all")
	return withJSON(cmd, &asJSON)
}

func printSessions(found []store.Session, asJSON bool) error {
	if asJSON {
		lines := []sessionLine{}
		for _, s := range found {
			lines = append(lines, sessionLine{s.ID, s.Title, s.Status, folderOf(s), s.Created, s.Updated})
		}
		return terminal.WriteJSON(os.Stdout, lines)
	}
	table := terminal.NewTable(os.Stdout, "ID", "UPDATED", "STATUS", "TITLE", "FOLDER")
	for _, s := range found {
		table.Row(s.ID, localTime(s.Updated), string(s.Status), terminal.Shorten(s.Title, titleWidth), folderOf(s))
	}
	return table.End("there are no sessions")
}

// withSession runs a command on the session of an id, or of the start of just one id.
func withSession(ctx context.Context, id string, use func(*agent.Session) error) error {
	return withRecords(ctx, func(a *app.App, _ *config.Settings) error {
		session, err := a.Host.Open(ctx, id)
		if errors.Is(err, arenaerr.NotFound) && id != "" {
			session, err = openByPrefix(ctx, a.Host, id)
		}
		if err == nil {
			_, err = session.Snapshot(ctx) // which reads a history of the npm command
		}
		if err != nil {
			return err
		}
		return use(session)
	})
}

func openByPrefix(ctx context.Context, host *agent.Host, prefix string) (*agent.Session, error) {
	found, err := listSessions(ctx, host, 2, func(info store.Session) bool { return strings.HasPrefix(info.ID, prefix) })
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, arenaerr.NotFound.Errorf("there is no session %s: see arena sessions list", prefix)
	case len(found) > 1:
		return nil, arenaerr.Validation.Errorf("several ids start with %s, such as %s and %s", prefix, found[0].ID, found[1].ID)
	}
	return host.Open(ctx, found[0].ID)
}

func sessionsShowCommand() *cobra.Command {
	var asJSON bool
	return withJSON(&cobra.Command{
		Use:               "show ID",
		Short:             "Print a conversation; with --json, in the form of --history-file",
		Args:              arguments(1, 1),
		ValidArgsFunction: onlyFirst(completeSessions),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withSession(cmd.Context(), args[0], func(session *agent.Session) error {
				if !asJSON {
					return tui.Show(cmd.Context(), os.Stdout, session)
				}
				data, err := encodeHistory(cmd.Context(), session)
				if err == nil {
					_, err = fmt.Print(terminal.Text(string(data)))
				}
				return err
			})
		},
	}, &asJSON)
}

func sessionsExportCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "export ID [FILE]",
		Short:             "Write a conversation as one web page, to a new file or with - to stdout",
		Args:              arguments(1, 2),
		ValidArgsFunction: onlyFirst(completeSessions),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withSession(cmd.Context(), args[0], func(session *agent.Session) error {
				path := append(args, "")[1]
				if path == stdinName {
					return exportToStdout(cmd.Context(), session)
				}
				path, err := tui.Export(cmd.Context(), path, session)
				if err != nil {
					return err
				}
				return report(false, nil, "Wrote %s", path)
			})
		},
	}
}

func exportToStdout(ctx context.Context, session *agent.Session) error {
	if terminal.Is(os.Stdout) {
		return arenaerr.Validation.Errorf("the page is not for a terminal: name a file, or use arena sessions show")
	}
	return export.HTML(ctx, os.Stdout, session)
}

func sessionsDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "delete ID...",
		Short:             "Delete sessions by their whole ids; real folders and the audit trail stay",
		Args:              arguments(1, sessionsPerPage),
		ValidArgsFunction: completeSessions,
		RunE: func(cmd *cobra.Command, ids []string) error {
			return withRecords(cmd.Context(), func(a *app.App, _ *config.Settings) (err error) {
				sessions := make([]*agent.Session, len(ids))
				for i, id := range ids { // first, so that a mistyped one deletes nothing
					if sessions[i], err = a.Host.Open(cmd.Context(), id); err != nil {
						return err
					}
				}
				for _, session := range sessions {
					if err := session.Delete(cmd.Context()); err != nil {
						return err
					}
					fmt.Println("Deleted", session.ID())
				}
				return nil
			})
		},
	}
}
