package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/widget"
)

// runAsText runs a turn and prints what it produced, even if it failed.
func runAsText(ctx context.Context, session *agent.Session, prompt agent.Prompt, w io.Writer) error {
	before, start, err := session.Widgets(ctx)
	if err != nil {
		return err
	}
	_, failure := session.Run(ctx, prompt)
	if failure != nil && ctx.Err() != nil {
		failure = arenaerr.Cancelled.Errorf("operation cancelled")
	}
	return cmp.Or(failure, printTurn(context.WithoutCancel(ctx), w, session, prompt.ID, start, before))
}

// printTurn prints a turn's answer, then the widgets that it mounted or changed.
func printTurn(ctx context.Context, w io.Writer, session *agent.Session, turn string, start int64, before widget.Snapshot) error {
	var answer string
	var ran bool
	for e, err := range session.Entries(ctx, start, 0) {
		if err != nil {
			return err
		}
		ran = ran || e.Turn == turn
		if step, ok := e.Body.(entry.StepEnded); ok && e.Turn == turn && len(step.Message.ToolCalls) == 0 {
			answer = step.Message.Content
		}
	}
	after, _, err := session.Widgets(ctx)
	if err != nil || !ran {
		return err
	}
	blocks := []string{strings.TrimRight(answer, "\n")}
	for _, instance := range after.Active {
		if old, _ := before.Get(instance.ID); old.Revision != instance.Revision {
			blocks = append(blocks, strings.TrimRight(instance.Text, "\n"))
		}
	}
	if file, ok := w.(*os.File); ok && terminal.Is(file) { // a pipe gets the model's very words
		for i, block := range blocks {
			blocks[i] = terminal.Text(block)
		}
	}
	return printBlocks(w, blocks)
}

// printBlocks prints those that are not empty, with a blank line between them.
func printBlocks(w io.Writer, blocks []string) (err error) {
	if blocks = slices.DeleteFunc(blocks, func(block string) bool { return block == "" }); len(blocks) > 0 {
		_, err = fmt.Fprintln(w, strings.Join(blocks, "\n\n"))
	}
	return err
}
