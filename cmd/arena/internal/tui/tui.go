// Package tui holds a conversation on the terminal. It reads a session's log and
// sends it commands, as every other face does, and has no agent logic of its own.
//
// What is final goes to the terminal's own scrollback, where it can be searched and
// copied. Only the last few lines are redrawn. Whatever a model, a tool or a file
// wrote passes through the package terminal before it is styled.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
)

// Options are what a conversation needs of the command around it. All are required.
type Options struct {
	Host *agent.Host
	User string // who answers, for the audit trail
	// Open returns the session that an id names, or with none, a new one.
	Open func(ctx context.Context, id string) (*agent.Session, error)
	// Recent returns the sessions to offer for resuming, the latest first.
	Recent func(ctx context.Context) ([]store.Session, error)
	// Attach copies a file or an address into the session's uploads, and returns its path there.
	Attach func(ctx context.Context, session *agent.Session, source string) (string, error)
	// TurnEnded is called after each turn.
	TurnEnded func(ctx context.Context, session *agent.Session) error
	// Leave is called when the user moves on to another session, or exits.
	Leave func(ctx context.Context, session *agent.Session) error
	// Skills returns those that /skill:name calls up.
	Skills func(ctx context.Context, session *agent.Session) []skill.Skill
	// Original returns the sub-agent's request that one stands for, or else that one.
	Original func(ctx context.Context, request agent.Request) (agent.Request, error)
}

// Run holds the conversation until the user leaves or ctx ends. Without a terminal
// it reads lines and writes lines.
func Run(ctx context.Context, session *agent.Session, options Options) error {
	c := &chat{Options: options, log: &transcript{width: widthOf(os.Stdout)}}
	if err := c.join(ctx, session); err != nil {
		return err
	}
	run := runLines
	if terminal.Is(os.Stdin) && terminal.Is(os.Stdout) && os.Getenv("TERM") != "dumb" {
		run = runScreen
	}
	err := run(ctx, c)
	if c.log.seq > 0 {
		fmt.Println()
		terminal.Notify("to go on from here: arena tui --session-id %s", c.session.ID())
	}
	return errors.Join(err, c.Leave(context.WithoutCancel(ctx), c.session))
}

// Show writes a session's conversation as it looks while it is held.
func Show(ctx context.Context, out *os.File, session *agent.Session) error {
	log, w := &transcript{width: widthOf(out)}, colorprofile.NewWriter(out, os.Environ())
	if err := log.catchUp(ctx, session, func() error { return writeLines(w, log.take()) }); err != nil {
		return err
	}
	log.closeRun()
	for _, request := range log.pending {
		log.note("%s waits for an answer.", request.Name)
	}
	return writeLines(w, log.take())
}

func writeLines(w io.Writer, lines []string) (err error) {
	if len(lines) > 0 {
		_, err = fmt.Fprintln(w, strings.Join(lines, "\n"))
	}
	return err
}

func widthOf(out *os.File) int {
	if width, _, err := term.GetSize(out.Fd()); err == nil && width > 0 {
		return width
	}
	return unlimited
}
