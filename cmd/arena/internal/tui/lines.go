package tui

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"

	"github.com/arena/arena/runtime/entry"
)

const maxLineBytes = 8 << 20

// runLines holds the conversation over pipes. Each line is taken when the agent is
// done or has a question, so a script reads in the order in which it is written.
func runLines(ctx context.Context, c *chat) error {
	out := colorprofile.NewWriter(os.Stdout, os.Environ())
	input, typed := bufio.NewScanner(os.Stdin), make(chan string)
	input.Buffer(nil, maxLineBytes)
	go func() { // a read cannot be interrupted, so this may end only with the process
		defer close(typed)
		for input.Scan() {
			typed <- strings.TrimSpace(strings.TrimPrefix(input.Text(), "\uFEFF"))
		}
	}()
	for !c.leaving {
		if err := c.await(ctx, out); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case line, more := <-typed:
			if !more {
				return input.Err()
			}
			c.enterAndWait(ctx, line)
		}
	}
	return nil
}

func (c *chat) enterAndWait(ctx context.Context, line string) {
	if line != "" {
		c.report(c.enter(ctx, line, true))
	}
	if job := c.job; job != nil {
		c.job = nil
		c.finish(job(ctx))
	}
}

func (c *chat) finish(finish func(), failure error) {
	if c.report(failure); finish != nil {
		finish()
	}
}

// await writes what happens until it is the user's turn.
func (c *chat) await(ctx context.Context, out io.Writer) error {
	for e, err := range c.session.Entries(ctx, c.log.seq, 0) {
		if err != nil {
			return err
		}
		c.receive(ctx, []entry.Entry{e})
	}
	if c.log.busy() && c.dialog == nil {
		for entries, err := range c.session.Follow(ctx, c.log.seq) {
			if err == nil {
				c.receive(ctx, entries)
				err = writeLines(out, c.log.take())
			}
			if err != nil {
				return err
			}
			if !c.log.busy() || c.dialog != nil {
				break
			}
		}
	}
	for _, message := range c.returned {
		c.log.note("Not sent: %s", message)
	}
	if c.returned = nil; c.dialog != nil {
		question, _ := c.dialog.draw(c.log.width)
		c.log.print(question...)
	}
	return writeLines(out, c.log.take())
}
