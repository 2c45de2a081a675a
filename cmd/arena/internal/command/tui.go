package command

import (
	"cmp"
	"context"
	"errors"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/tui"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
)

const recentSessions = 10

type tuiFlags struct {
	workspace, model, sessionID, historyFile, mode string

	latest  bool
	options app.Options
}

func tuiCommand() *cobra.Command {
	var flags tuiFlags
	cmd := &cobra.Command{
		Use:   "tui",
		Short: "Talk to the agent in this terminal; edits and commands ask first",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags.sessionID != "" && flags.historyFile != "" || flags.latest && flags.sessionID+flags.historyFile != "" {
				return usageError(cmd, errors.New("--session-id, --history-file and --continue cannot be used together"))
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP) // the window was closed
			defer stop()
			return runTUI(ctx, flags)
		},
	}
	set := cmd.Flags()
	set.StringVar(&flags.workspace, "workspace", ".", "`folder` to work in; its files are really changed")
	set.StringVar(&flags.model, "model", "", "`provider/model`, in place of ARENA_MODEL")
	set.StringVar(&flags.sessionID, "session-id", "", "continue the session with this `id`, or start it")
	set.StringVar(&flags.historyFile, "history-file", "", "continue the conversation in this `file` of the workspace, and rewrite it")
	set.BoolVarP(&flags.latest, "continue", "c", false, "continue this folder's latest session")
	set.StringVar(&flags.mode, "mode", "", "what needs approval: `"+strings.Join(tui.Modes, "|")+"`")
	allowNetworkFlag(cmd, &flags.options)
	return cmd
}

// desk hands the terminal its sessions.
type desk struct {
	app     *app.App
	folder  *workspace.Workspace
	setup   agent.Setup
	flags   tuiFlags
	filed   string   // the session that --history-file holds
	created []string // by this process
}

func runTUI(ctx context.Context, flags tuiFlags) (err error) {
	d := &desk{flags: flags, setup: agent.Setup{Profile: policy.Interactive, WithoutTools: []string{"present_file"}}}
	if d.setup.Mode, err = tui.ParseMode(cmp.Or(flags.mode, tui.Modes[0])); err != nil {
		return err
	}
	if d.folder, err = makeWorkspace(flags.workspace); err != nil {
		return err
	}
	d.setup.Workspace = filepath.Join(d.folder.Dir(), d.folder.SoleRepository())
	settings, err := loadSettings(flags.workspace)
	if err != nil {
		return err
	}
	if flags.options.Model, err = chooseModel(settings, flags.model); err != nil {
		return err
	}
	if err := model.Ready(flags.options.Model); err != nil {
		return err
	}
	flags.options.Guest = true
	if d.app, err = app.Open(ctx, settings, flags.options); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, d.app.Close()) }()
	reportSandbox(d.app, d.folder, "a command that you allow can reach all that you can")
	if err := d.app.LoadTools(ctx, d.folder, false); err != nil {
		return err
	}
	d.app.Toolbox.Follow()
	session, err := d.first(ctx)
	if err != nil {
		return err
	}
	reportResources(ctx, d.app, session)
	return tui.Run(ctx, session, tui.Options{
		Host: d.app.Host, User: answerer(), Original: d.app.Kit.Original,
		Open: d.open, Recent: d.recent, Skills: d.skills, Attach: attachOne, TurnEnded: d.save, Leave: d.leave,
	})
}

// first returns the session that the flags name.
func (d *desk) first(ctx context.Context) (_ *agent.Session, err error) {
	options := agent.SessionOptions{ID: d.flags.sessionID, Setup: d.setup}
	switch {
	case d.flags.historyFile != "":
		if options.History, err = readHistory(d.folder, d.flags.historyFile); err != nil {
			return nil, err
		}
	case d.flags.latest:
		recent, err := d.recent(ctx)
		if err != nil || len(recent) == 0 {
			return nil, cmp.Or[error](err, arenaerr.NotFound.Errorf("%s has no session to continue", d.setup.Workspace))
		}
		options.ID = recent[0].ID
	}
	session, err := d.create(ctx, options)
	if errors.Is(err, arenaerr.Conflict) {
		return d.open(ctx, options.ID)
	}
	if err == nil && d.flags.historyFile != "" {
		d.filed = session.ID()
	}
	return session, err
}

func (d *desk) create(ctx context.Context, options agent.SessionOptions) (*agent.Session, error) {
	session, err := d.app.Host.Create(ctx, options)
	if err == nil {
		d.created = append(d.created, session.ID())
	}
	return session, err
}

func (d *desk) open(ctx context.Context, id string) (*agent.Session, error) {
	if id == "" {
		return d.create(ctx, agent.SessionOptions{Setup: d.setup})
	}
	session, err := d.app.Host.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	if _, err := session.Snapshot(ctx); err != nil { // which also reads a history of the npm command
		return nil, err
	}
	// A server's session stays where it is: moved here, its clients would reach this folder.
	if d.ofCommandLine(session.Info()) {
		setup := d.setup
		if stored := session.Setup(); d.flags.mode == "" && stored.Workspace == setup.Workspace {
			setup.Mode = stored.Mode
		}
		if session, err = session.SetSetup(ctx, setup); err != nil {
			return nil, err
		}
	}
	if d.flags.model != "" {
		err = useDefaultModel(ctx, session)
	}
	return session, err
}

// ofCommandLine reports whether arena -p or arena tui made a session, ours or npm's.
func (d *desk) ofCommandLine(info store.Session) bool {
	setup, err := agent.SetupOf(info)
	return err == nil && setup.Parent == "" &&
		(slices.Contains(setup.WithoutTools, "present_file") || string(info.Attributes[agent.NPMAttribute]) == "{}")
}

func (d *desk) recent(ctx context.Context) ([]store.Session, error) {
	return listSessions(ctx, d.app.Host, recentSessions, func(info store.Session) bool {
		return folderOf(info) == d.setup.Workspace && d.ofCommandLine(info)
	})
}

func (d *desk) skills(ctx context.Context, session *agent.Session) []skill.Skill {
	return d.app.Kit.Load(ctx, session, nil).Skills.All()
}

func (d *desk) save(ctx context.Context, session *agent.Session) error {
	if session.ID() != d.filed {
		return nil
	}
	return writeHistory(ctx, session, d.folder, d.flags.historyFile)
}

// leave ends what runs for a session, and deletes a new one in which nothing happened.
func (d *desk) leave(ctx context.Context, session *agent.Session) error {
	d.app.Kit.Release(session.ID())
	now, err := session.Snapshot(ctx)
	switch {
	case err != nil:
		return err
	case now.Seq == 0 && slices.Contains(d.created, session.ID()):
		return session.Delete(ctx)
	}
	return d.save(ctx, session)
}
