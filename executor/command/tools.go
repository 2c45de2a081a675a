package command

import (
	"context"
	"fmt"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
)

const (
	defaultWait = 30 * time.Second // MCP clients commonly give up on a call after a minute
	maxWait     = 10 * time.Minute
	stopGrace   = shell.StopTime + time.Second
	maxListed   = 50

	idSchema      = `"command_id": {"type": "string", "minLength": 1, "description": "The id that the start of the command returned."}`
	commandSchema = `"command": {"type": "string", "minLength": 1, "maxLength": 64000, "description": "The command, which may have several lines."},
		"cwd": {"type": "string", "minLength": 1, "description": "A folder in the workspace to start in. The default is the workspace itself."}`
)

var reading = registry.Hints{ReadOnly: true, Timeout: maxWait + stopGrace}

func acting(powerShell bool) registry.Hints {
	return registry.Hints{Destructive: true, PowerShell: powerShell, Timeout: maxWait + stopGrace, StopGrace: stopGrace}
}

func waitSchema(description string) string {
	return fmt.Sprintf(`"wait": {"type": "number", "minimum": 0, "maximum": %d, "description": %q}`, maxWait/time.Second, description)
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// Tools returns the tools for commands and terminals, ready for an [executor.Mux].
func (m *Manager) Tools() []executor.ToolExecutor {
	return []executor.ToolExecutor{
		m.runTool(), m.outputTool(), m.stopTool(), m.listTool(),
		m.startTerminalTool(), m.writeTerminalTool(), m.resizeTerminalTool(),
	}
}

// reach is what a call asks for beyond the sandbox.
type reach struct {
	Network     bool `json:"network"`
	Unsandboxed bool `json:"unsandboxed"`
}

func (m *Manager) reachSchema() string {
	const network = `"network": {"type": "boolean", "description": "Ask for network access, which a sandboxed command needs to download, or to serve or connect on localhost. The user may have to approve."}`
	if !m.options.OfferUnsandboxed {
		return network
	}
	return network + `, "unsandboxed": {"type": "boolean", "description": "Ask to run outside the sandbox, with the user's own home folder and keys, as git push needs. Set network too. The user has to approve."}`
}

// checkReach sees to it that the arguments which the policy judged tell the whole truth.
func (m *Manager) checkReach(r reach) error {
	switch {
	case r.Unsandboxed && !m.options.OfferUnsandboxed:
		return arenaerr.Denied.Errorf("commands cannot leave the sandbox here")
	case r.Unsandboxed && !r.Network:
		return arenaerr.Validation.Errorf("outside the sandbox a command always has the network: call again with network: true as well")
	}
	return nil
}

type runArgs struct {
	reach
	Command    string   `json:"command"`
	Cwd        string   `json:"cwd"`
	Background bool     `json:"background"`
	Wait       *float64 `json:"wait"`
	Timeout    float64  `json:"timeout"`
}

func (m *Manager) runTool() *executor.Tool {
	_, notes := m.Shell()
	return toolkit.New(registry.Descriptor{
		Name: "run_command",
		Description: "Run a command in a new shell that starts in the workspace. You get a command_id and the first page of its output, stdout and stderr together. " +
			"While has_more is true or status is running, read on with get_command_output. Nothing can be typed in: for that, use start_terminal. " + notes,
		Parameters: toolkit.Object(commandSchema+", "+m.reachSchema()+`,
			"background": {"type": "boolean", "description": "Return at once, as suits a server or a watcher."},
			"timeout": {"type": "integer", "minimum": 1, "maximum": 604800, "description": "Seconds until the command is stopped. By default it runs until it ends or you stop it."}, `+
			waitSchema("Seconds to wait for the command to end, after which it goes on in the background. The default is 30."), "command"),
		Hints: acting(m.shell().IsPowerShell()),
	}, m.run)
}

func (m *Manager) run(ctx context.Context, args runArgs) (Page, error) {
	if err := m.checkReach(args.reach); err != nil {
		return Page{}, err
	}
	e, err := m.start(ctx, Spec{Command: args.Command, Cwd: args.Cwd, Network: args.Network, Unsandboxed: args.Unsandboxed, Timeout: seconds(args.Timeout)})
	if err != nil {
		return Page{}, err
	}
	if args.Wait != nil {
		e.await(ctx, nil, seconds(*args.Wait))
	} else if !args.Background {
		e.await(ctx, nil, defaultWait)
	}
	if ctx.Err() != nil {
		e.halt()
		page, _ := e.read(ctx, Range{})
		return page, arenaerr.From(fmt.Errorf("command was stopped: %w", ctx.Err()), arenaerr.Cancelled)
	}
	page, err := e.read(ctx, Range{})
	if page.Status == Failed {
		return page, arenaerr.Execution.Errorf("%s", page.Output)
	}
	return e.hinted(page, "run_command"), err
}

// hinted says how the sandbox may have made a command fail.
func (e *entry) hinted(page Page, tool string) Page {
	if e.place.Sandbox != nil && page.ExitCode != nil && *page.ExitCode != 0 {
		page.Hint = shell.SandboxHint(tool, page.Output, e.place.Network)
	}
	return page
}

type idArgs struct {
	ID string `json:"command_id"`
}

type outputArgs struct {
	idArgs
	Offset float64 `json:"offset"` // to JSON Schema, 30.0 is an integer too
	Limit  float64 `json:"limit"`
	Wait   float64 `json:"wait"`
}

func (m *Manager) outputTool() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name: "get_command_output",
		Description: "Read a page of the output of a command or a terminal, or of a tool result that was cut. " +
			"Pass each page's next_offset to get the next. You have it all when has_more is false and status is not running.",
		Parameters: toolkit.Object(fmt.Sprintf(`%s,
			"offset": {"type": "integer", "minimum": 0, "maximum": 1e15, "description": "Where to start, in UTF-8 bytes. The default is 0."},
			"limit": {"type": "integer", "minimum": 4, "maximum": %d, "description": "The most bytes to return. The default is %d."}, %s`,
			idSchema, maxPageBytes, defaultPageBytes, waitSchema("Seconds to wait for new output or the end, if there is none yet.")), "command_id"),
		Hints: reading,
	}, func(ctx context.Context, args outputArgs) (Page, error) {
		e, err := m.find(m.Owner(ctx), args.ID)
		if err != nil {
			return Page{}, err
		}
		page, err := e.read(ctx, Range{Offset: int64(args.Offset), Limit: int(args.Limit), Wait: seconds(args.Wait)})
		return e.hinted(page, "run_command"), err
	})
}

func (m *Manager) stopTool() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        "stop_command",
		Description: "Stop a command or a terminal, with all that it started. Its output can still be read.",
		Parameters:  toolkit.Object(idSchema, "command_id"),
		Hints:       registry.Hints{StopGrace: stopGrace},
	}, func(ctx context.Context, args idArgs) (Info, error) {
		info, err := m.Stop(m.Owner(ctx), args.ID)
		return brief(info), err
	})
}

type listing struct {
	Commands []Info `json:"commands"`
	Omitted  int    `json:"omitted,omitempty"`
}

func (m *Manager) listTool() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        "list_commands",
		Description: "List the commands and terminals that are running, and the latest of those that have ended.",
		Parameters:  toolkit.Object(""),
		Hints:       registry.Hints{ReadOnly: true},
	}, func(ctx context.Context, _ struct{}) (listing, error) {
		list, all := listing{Commands: []Info{}}, m.List(m.Owner(ctx))
		for i, info := range all {
			if info.Status == Running || len(all)-i <= maxListed {
				list.Commands = append(list.Commands, brief(info))
			}
		}
		list.Omitted = len(all) - len(list.Commands)
		return list, nil
	})
}

// brief spares a model the whole of a long command, which it wrote itself.
func brief(info Info) Info {
	if head := fmt.Sprintf("%.200s", info.Command); head != info.Command {
		info.Command = head + "…"
	}
	return info
}
