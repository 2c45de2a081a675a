package command

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
)

const (
	maxTerminalSide = 1000
	maxLineBytes    = 4000 // a terminal drops what comes after 4095 in a line

	// A call returns once the terminal has answered and then been quiet for a moment.
	answerTime = 2 * time.Second
	quietTime  = 200 * time.Millisecond

	sizeSchema = `"columns": {"type": "integer", "minimum": 1, "maximum": 1000}, "rows": {"type": "integer", "minimum": 1, "maximum": 1000}`
)

var keys = map[string]string{
	"enter": "\r", "tab": "\t", "space": " ", "backspace": "\x7f", "escape": "\x1b", "q": "q",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "ctrl-c": "\x03", "ctrl-d": "\x04", "ctrl-z": "\x1a",
}

func checkSize(columns, rows int) error {
	if min(columns, rows) < 1 || max(columns, rows) > maxTerminalSide {
		return arenaerr.Validation.Errorf("a terminal has from 1 to %d columns and rows, not %d by %d", maxTerminalSide, columns, rows)
	}
	return nil
}

func (m *Manager) findTerminal(owner, id string) (*entry, error) {
	e, err := m.find(owner, id)
	switch {
	case err != nil:
		return nil, err
	case e.terminal == nil:
		return nil, arenaerr.Validation.Errorf("%s is not a terminal: start one with start_terminal", id)
	case e.snapshot().Status != Running:
		return nil, arenaerr.Conflict.Errorf("terminal %s has ended: read its output, or start another", id)
	}
	return e, nil
}

// Write types input into a terminal, as it is.
func (m *Manager) Write(owner, id, input string) error {
	e, err := m.findTerminal(owner, id)
	if err != nil {
		return err
	}
	if n, err := io.WriteString(e.terminal, input); err != nil {
		return arenaerr.Execution.Errorf("the terminal took only %d of %d bytes; read its output to see what it is doing: %w", n, len(input), err)
	}
	return nil
}

// Resize changes a terminal's size.
func (m *Manager) Resize(owner, id string, columns, rows int) error {
	e, err := m.findTerminal(owner, id)
	if err != nil {
		return err
	}
	if err := checkSize(columns, rows); err != nil {
		return err
	}
	if err := e.terminal.Resize(columns, rows); err != nil {
		return arenaerr.Execution.Errorf("cannot resize the terminal: %w", err)
	}
	return nil
}

// answer returns the page at offset once the terminal seems to have had its say.
func (e *entry) answer(ctx context.Context, offset int64) (Page, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	if grown := e.output.growth(); e.snapshot().TotalBytes == offset {
		e.await(ctx, grown, answerTime)
	}
	for e.await(ctx, e.output.growth(), quietTime) && ctx.Err() == nil {
		continue
	}
	return e.read(ctx, Range{Offset: offset})
}

type terminalArgs struct {
	idArgs
	reach
	Command string   `json:"command"`
	Cwd     string   `json:"cwd"`
	Keys    []string `json:"keys"`
	Columns float64  `json:"columns"`
	Rows    float64  `json:"rows"`
}

func (m *Manager) startTerminalTool() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name: "start_terminal",
		Description: "Start a command that needs typing, such as " + m.shell().Name() + ", python3 or an installer, on a terminal of 120 columns by 40 rows. " +
			"Type with write_terminal, read with get_command_output, and end it with stop_command.",
		Parameters: toolkit.Object(commandSchema+", "+m.reachSchema()+", "+sizeSchema, "command"),
		Hints:      acting(m.shell().IsPowerShell()),
	}, func(ctx context.Context, args terminalArgs) (Page, error) {
		if err := m.checkReach(args.reach); err != nil {
			return Page{}, err
		}
		e, err := m.start(ctx, Spec{
			Kind: Terminal, Command: args.Command, Cwd: args.Cwd, Network: args.Network, Unsandboxed: args.Unsandboxed,
			Columns: int(args.Columns), Rows: int(args.Rows),
		})
		if err != nil {
			return Page{}, err
		}
		return e.answer(ctx, 0)
	})
}

// writeTerminalTool calls its text command, so that the policy judges it as one.
func (m *Manager) writeTerminalTool() *executor.Tool {
	names, _ := json.Marshal(slices.Sorted(maps.Keys(keys)))
	return toolkit.New(registry.Descriptor{
		Name: "write_terminal",
		Description: "Type a line into a terminal and press Enter, or press keys. You get what it prints in the next moment; read on with get_command_output. " +
			"Repeat what start_terminal asked for beyond the sandbox, such as network.",
		Parameters: toolkit.Object(fmt.Sprintf(`%s, %s,
			"command": {"type": "string", "maxLength": 64000, "description": "The line or lines to type. Leave it empty when you give keys."},
			"keys": {"type": "array", "maxItems": 100, "items": {"type": "string", "enum": %s}, "description": "Keys to press in place of a line."}`,
			idSchema, m.reachSchema(), names), "command_id", "command"),
		Hints: acting(true), // a terminal may run any shell
	}, m.writeTerminal)
}

func (m *Manager) writeTerminal(ctx context.Context, args terminalArgs) (Page, error) {
	e, err := m.findTerminal(m.Owner(ctx), args.ID)
	if err != nil {
		return Page{}, err
	}
	info := e.snapshot()
	if info.Unsandboxed && !args.Unsandboxed {
		return Page{}, arenaerr.Validation.Errorf("this terminal is outside the sandbox: call again with unsandboxed: true and network: true")
	}
	if info.Network && !args.Network {
		return Page{}, arenaerr.Validation.Errorf("this terminal has the network: call again with network: true")
	}
	input, err := args.input()
	if err == nil {
		input, err = m.shell().ToReal(e.place, input)
	}
	if err == nil {
		err = m.Write(info.Owner, info.ID, strings.ReplaceAll(input, "\n", keys["enter"]))
	}
	if err != nil {
		return Page{}, err
	}
	return e.answer(ctx, info.TotalBytes)
}

// input keeps editing keys out of a line, so that what was approved is what is entered.
func (a terminalArgs) input() (string, error) {
	if len(a.Keys) > 0 {
		if a.Command != "" {
			return "", arenaerr.Validation.Errorf("give either a line or keys: leave command empty, or make two calls")
		}
		var pressed strings.Builder
		for _, name := range a.Keys {
			pressed.WriteString(keys[name])
		}
		return pressed.String(), nil
	}
	text := strings.TrimSuffix(strings.ReplaceAll(a.Command, "\r\n", "\n"), "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if strings.ContainsFunc(line, unicode.IsControl) {
			return "", arenaerr.Validation.Errorf("command has a tab or another control character: indent with spaces, and press such keys through keys")
		}
		if len(line) > maxLineBytes {
			return "", arenaerr.Limit.Errorf("a typed line has at most %d bytes: put longer text in a file", maxLineBytes)
		}
	}
	return text + "\n", nil
}

func (m *Manager) resizeTerminalTool() *executor.Tool {
	return toolkit.New(registry.Descriptor{
		Name:        "resize_terminal",
		Description: "Change the size of a terminal.",
		Parameters:  toolkit.Object(idSchema+", "+sizeSchema, "command_id", "columns", "rows"),
	}, func(ctx context.Context, args terminalArgs) (map[string]any, error) {
		if err := m.Resize(m.Owner(ctx), args.ID, int(args.Columns), int(args.Rows)); err != nil {
			return nil, err
		}
		return map[string]any{"command_id": args.ID, "columns": args.Columns, "rows": args.Rows}, nil
	})
}
