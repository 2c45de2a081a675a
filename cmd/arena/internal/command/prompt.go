package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server/streamjson"
)

const (
	textOutput       = "text"
	jsonOutput       = "json"
	streamJSONOutput = "stream-json"
)

type promptFlags struct {
	prompt      string
	output      string
	workspace   string
	model       string
	sessionID   string
	historyFile string
	attachments []string
	options     app.Options
}

// promptCommand is the root command, arena -p.
func promptCommand() *cobra.Command {
	var flags promptFlags
	cmd := &cobra.Command{
		Use:   "arena -p PROMPT",
		Short: "Arena runs an agent's tools and governs the widgets that they produce.",
		Example: `  arena tui
  arena serve
  git diff | arena -p "Review this" -
  arena -p "Summarise sales.csv as a table"
  arena -p "Show me" --model mock/widgets    # a scripted demo that needs no key`,
		Args: cobra.ArbitraryArgs, // check explains them better
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.prompt, args, err = withStdin(cmd.Context(), strings.TrimSpace(flags.prompt), args); err != nil {
				return err
			}
			flags.output = strings.ToLower(flags.output)
			if err := flags.check(args); err != nil {
				return usageError(cmd, err)
			}
			return runPrompt(cmd.Context(), flags)
		},
	}
	set := cmd.Flags()
	set.StringVarP(&flags.prompt, "prompt", "p", "", "run this `prompt` in the workspace, and exit; - reads it from stdin")
	set.StringArrayVar(&flags.attachments, "attach", nil, "copy this `file` or http(s) address into uploads/, and attach it; may be repeated")
	set.Var(set.Lookup("attach").Value, "image", "the same as --attach, for any `file`")
	set.StringVar(&flags.output, "output", textOutput, "`form` of the output: text, json or stream-json")
	set.StringVar(&flags.workspace, "workspace", ".", "`folder` to work in; its files are really changed")
	set.StringVar(&flags.model, "model", "", "`provider/model`, in place of ARENA_MODEL")
	set.StringVar(&flags.sessionID, "session-id", "", "continue the session with this `id`, or start it")
	set.StringVar(&flags.historyFile, "history-file", "", "continue the conversation in this `file` of the workspace, and rewrite it")
	allowFlags(cmd, &flags.options)
	return cmd
}

func (f promptFlags) check(args []string) error {
	switch {
	case len(args) > 0 && f.prompt != "":
		return fmt.Errorf("unexpected argument %q: put the whole prompt in quotes", args[0])
	case len(args) > 0:
		return fmt.Errorf("unknown command %q", args[0])
	case f.prompt == "":
		return errors.New(`nothing to do: give a prompt with -p "...", or run arena tui or arena serve`)
	case !slices.Contains([]string{textOutput, jsonOutput, streamJSONOutput}, f.output):
		return fmt.Errorf("--output must be text, json or stream-json, not %q", f.output)
	case f.sessionID != "" && f.historyFile != "":
		return errors.New("--session-id and --history-file cannot be used together")
	}
	return nil
}

func runPrompt(ctx context.Context, flags promptFlags) (err error) {
	folder, err := makeWorkspace(flags.workspace)
	if err != nil {
		return err
	}
	settings, err := loadSettings(flags.workspace)
	if err != nil {
		return err
	}
	options := agent.SessionOptions{ID: flags.sessionID, Setup: agent.Setup{
		Workspace:    filepath.Join(folder.Dir(), folder.SoleRepository()),
		Profile:      policy.Headless,
		Unattended:   true,
		WithoutTools: []string{"ask_user", "present_file"},
	}}
	if flags.historyFile != "" {
		if options.History, err = readHistory(folder, flags.historyFile); err != nil {
			return err
		}
	}
	attachments, err := readAttachments(ctx, flags.attachments)
	if err != nil {
		return err
	}
	if flags.options.Model, err = chooseModel(settings, flags.model); err != nil {
		return err
	}
	flags.options.Guest, flags.options.NoAutomaticWidgets = true, true
	a, err := app.Open(ctx, settings, flags.options)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, a.Close()) }()
	session, err := openOrCreate(ctx, a.Host, options)
	if err != nil {
		return err
	}
	working, err := session.Workspace()
	if err != nil {
		return err
	}
	if flags.options.AllowUnsandboxed {
		reportSandbox(a, working, "commands can reach all that you can")
	} else {
		reportSandbox(a, working, "commands are denied unless a rule allows them, or you give --allow-unsandboxed")
	}
	if err := a.LoadTools(ctx, folder, false); err != nil {
		return err
	}
	reportResources(ctx, a, session)
	if flags.model != "" {
		if err := useDefaultModel(ctx, session); err != nil {
			return err
		}
	}

	prompt := agent.Prompt{ID: uuid.NewString(), Text: flags.prompt}
	if err := attach(session, &prompt, attachments); err != nil {
		return err
	}
	if flags.output == textOutput {
		err = runAsText(ctx, session, prompt, os.Stdout)
	} else {
		err = streamjson.Run(ctx, session, prompt, os.Stdout, streamjson.Options{ResultOnly: flags.output == jsonOutput})
	}
	if flags.historyFile != "" {
		err = errors.Join(err, writeHistory(context.WithoutCancel(ctx), session, folder, flags.historyFile))
	}
	return err
}

// reportResources names the skills and AGENTS.md files that have a flaw.
func reportResources(ctx context.Context, a *app.App, session *agent.Session) {
	for _, diagnostic := range a.Kit.Load(ctx, session, nil).Diagnostics {
		terminal.Notify("%s", diagnostic)
	}
}

// useDefaultModel lets --model beat an earlier /model.
func useDefaultModel(ctx context.Context, session *agent.Session) error {
	now, err := session.Snapshot(ctx)
	if err != nil || now.Preferences.Model == "" {
		return err
	}
	return session.SetModel(ctx, "")
}

// openOrCreate returns a session that works as options.Setup says, wherever it worked before.
func openOrCreate(ctx context.Context, host *agent.Host, options agent.SessionOptions) (*agent.Session, error) {
	session, err := host.Create(ctx, options)
	if errors.Is(err, arenaerr.Conflict) {
		session, err = host.Open(ctx, options.ID)
	}
	if err != nil {
		return nil, err
	}
	return session.With(options.Setup), nil
}
