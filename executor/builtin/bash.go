package builtin

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const (
	defaultCommandSeconds = 30
	maxCommandSeconds     = 1800
	// commandStopGrace covers stopping a command and the scan that follows.
	commandStopGrace = shell.StopTime + 2*time.Second
)

// Bash returns the bash tool, which runs a command that starts in the workspace.
// Unless [Options.Sandbox] confines it, a command can reach whatever this process can.
func Bash(options Options) *executor.Tool {
	b := bash{Options: options}
	serving, background := "redirect its output to a file and end the command with &", ""
	if b.Commands != nil {
		program, _ := b.Commands.Shell()
		b.shell, serving = shell.Shell(program), "set run_in_background"
		background = `"run_in_background": {"type": "boolean", "description": "Return a task_id at once, for task_output and task_stop. The task runs until it ends, unless you give a timeout."},`
	}
	var confined string
	if options.Sandbox != nil {
		confined = " Commands run in a sandbox: write only in the workspace and in $TMPDIR, which is emptied after each call."
	}
	if b.shell.Name() != "bash" {
		confined += " " + b.shell.Notes()
	}
	return newWorkspaceTool(options, registry.Descriptor{
		Name: "bash",
		Description: fmt.Sprintf("Run a bash command and get its output and exit code. Each call is a new shell that starts in the workspace, "+
			"so cd and variables do not carry over. Nothing can be typed in: pass the flags that avoid prompts, editors and pagers. "+
			"Of stdout and of stderr you get %d characters at most, with the middle cut out; send longer output to a file and search that. "+
			"To leave a server running, %s. "+
			"Inside scripts, refer to workspace files by relative paths.%s", shell.MaxOutputRunes, serving, confined),
		Parameters: fmt.Appendf(nil, `{
			"type": "object",
			"properties": {
				"command": {"type": "string", "maxLength": 64000, "description": "The command, which may have several lines."},
				"cwd": {"type": "string", "minLength": 1, "description": "A folder in the workspace to start in. The default is the workspace itself."},
				"network": {"type": "boolean", "default": false, "description": "Ask for network access, which a sandboxed command needs to download, or to serve or connect on localhost. The user may have to approve."},
				%s"timeout": {"type": "integer", "minimum": 1, "maximum": %d, "default": %d, "description": "Seconds until the command is stopped. Raise it for installs, builds and tests."}
			},
			"required": ["command"],
			"additionalProperties": false
		}`, background, maxCommandSeconds, defaultCommandSeconds),
		Hints: registry.Hints{
			Destructive: true,
			PowerShell:  b.shell.IsPowerShell(),
			Timeout:     maxCommandSeconds*time.Second + commandStopGrace, // the command's own comes first
			StopGrace:   commandStopGrace,
		},
	}, b.run)
}

type bash struct {
	Options
	shell shell.Shell
}

type bashArgs struct {
	Command string  `json:"command"`
	Cwd     string  `json:"cwd"`
	Network bool    `json:"network"`
	Timeout float64 `json:"timeout"` // to JSON Schema, 30.0 is an integer too

	Background bool `json:"run_in_background"`
}

type bashData struct {
	Status          string `json:"status"`
	Stderr          string `json:"stderr"`
	Stdout          string `json:"stdout"`
	ExitCode        *int   `json:"exit_code"` // null for a command that was stopped
	DurationMS      int64  `json:"duration_ms"`
	StderrTruncated bool   `json:"stderr_truncated"`
	StdoutTruncated bool   `json:"stdout_truncated"`
	Hint            string `json:"hint,omitempty"`
}

func (b bash) startTask(ctx context.Context, w *workspace.Workspace, args bashArgs) (executor.ToolResult, error) {
	info, err := b.Commands.Start(workspace.NewContext(ctx, w), command.Spec{
		Kind: command.Task, Command: args.Command, Cwd: args.Cwd, Network: args.Network, Timeout: time.Duration(args.Timeout) * time.Second,
		Sandbox: b.Sandbox,
	})
	if err != nil {
		return executor.ToolResult{}, err
	}
	return reply(executor.ToolResult{}, map[string]any{"status": command.Running, "task_id": info.ID},
		widget.Text{Text: "Started background task " + info.ID + "."})
}

func (b bash) run(ctx context.Context, w *workspace.Workspace, args bashArgs) (executor.ToolResult, error) {
	if args.Background && b.Commands != nil {
		return b.startTask(ctx, w, args)
	}
	place, err := shell.PlaceIn(w, args.Cwd, b.Sandbox)
	if err != nil {
		return executor.ToolResult{}, err
	}
	place.Network = args.Network
	seconds := cmp.Or(int(args.Timeout), defaultCommandSeconds)
	before := scanFiles(w.Dir())
	outcome, err := b.runShown(ctx, shell.Command{Place: place, Shell: b.shell, Script: args.Command, Timeout: time.Duration(seconds) * time.Second})
	if err != nil {
		return executor.ToolResult{}, err
	}
	if b.Commands != nil {
		b.Commands.Attend(workspace.NewContext(ctx, w), outcome.Linger)
	}

	data := bashData{
		Status:          "completed",
		Stderr:          outcome.Stderr.Text,
		Stdout:          outcome.Stdout.Text,
		DurationMS:      outcome.Duration.Milliseconds(),
		StderrTruncated: outcome.Stderr.Truncated,
		StdoutTruncated: outcome.Stdout.Truncated,
	}
	var stopped *arenaerr.Error
	switch outcome.End {
	case shell.Exited:
		data.ExitCode = &outcome.ExitCode
	case shell.TimedOut:
		data.Stderr = joinLines(data.Stderr, fmt.Sprintf("command exceeded %ds", seconds))
	case shell.Cancelled:
		stopped = arenaerr.From(fmt.Errorf("command was stopped: %w", ctx.Err()), arenaerr.Cancelled)
		data.Status, data.Stderr = "cancelled", joinLines(data.Stderr, stopped.Message)
	}

	if place.Sandbox != nil {
		data.Hint = shell.SandboxHint("bash", data.failure(), args.Network)
	}

	result, err := reply(announcing(scanFiles(w.Dir()).changedSince(before)...), data, widget.Text{Text: data.summary()})
	if stopped != nil {
		result.Success = false
		return result, stopped
	}
	return result, err
}

// runShown runs a command with its output on display, unless the host draws none.
func (o Options) runShown(ctx context.Context, command shell.Command) (shell.Outcome, error) {
	if o.NoAutomaticWidgets {
		return shell.Run(ctx, command)
	}
	command.Feed = shell.NewFeed(command.Workspace)
	live := showLive(ctx, command.Script, command.Feed)
	outcome, err := shell.Run(ctx, command)
	live.end(err == nil && outcome.End == shell.Exited, outcome.ExitCode)
	return outcome, err
}

// failure returns the output in which to look for a cause. After a success only
// stderr counts, where a pipeline hides an exit code.
func (d bashData) failure() string {
	if d.ExitCode != nil && *d.ExitCode == 0 {
		return d.Stderr
	}
	return d.Stdout + "\n" + d.Stderr
}

// summary is how the command went, for people: the end of its output, and an exit
// code that is worth telling.
func (d bashData) summary() string {
	const maxRunes = 2000
	output := joinLines(d.Stdout, d.Stderr)
	if runes := []rune(output); len(runes) > maxRunes {
		output = "…" + string(runes[len(runes)-maxRunes:])
	}
	if d.ExitCode != nil && (*d.ExitCode != 0 || output == "") {
		output = joinLines(output, fmt.Sprintf("Exit code %d.", *d.ExitCode))
	}
	return joinLines(output, d.Hint)
}

func joinLines(first, second string) string {
	if first == "" || second == "" || strings.HasSuffix(first, "\n") {
		return first + second
	}
	return first + "\n" + second
}
