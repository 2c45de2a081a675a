package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// replayLines is how much of a resumed conversation is shown again.
const replayLines = 200

// chat is the conversation, apart from how it is drawn. One goroutine uses it.
type chat struct {
	Options
	session *agent.Session
	log     *transcript
	dialog  *dialog
	settled string // the request that was answered last

	model       model.Model
	snapshot    agent.Snapshot
	skills      []skill.Skill
	attachments []string // for the next message
	returned    []string // messages that were never delivered, for the user to edit
	job         job      // what a command has left to do
	leaving     bool
}

// A job is the slow part of a command. It runs beside the conversation, and so
// touches nothing of it, but returns what is to be done there. That may be nil.
type job func(ctx context.Context) (finish func(), err error)

// join makes a session the one that is talked to, and shows how far it had got.
func (c *chat) join(ctx context.Context, session *agent.Session) error {
	// While another process works on the session, this one watches and steers.
	if err := session.Tend(ctx); err != nil && !errors.Is(err, arenaerr.Busy) {
		return err
	}
	log, dropped := &transcript{width: c.log.width}, 0
	err := log.catchUp(ctx, session, func() error {
		if extra := len(log.lines) - replayLines; extra > 0 {
			log.lines, dropped = log.lines[extra:], dropped+extra
		}
		return nil
	})
	if err != nil {
		return err
	}
	past := log.take()
	log.lines = c.log.take()
	c.session, c.log, c.dialog, c.attachments = session, log, nil, nil
	if err := c.refresh(ctx); err != nil {
		return err
	}
	c.greet()
	if dropped > 0 {
		log.note("… %d earlier lines, which /history shows", dropped)
	}
	log.lines = append(log.lines, past...)
	c.ask(ctx)
	return c.takeBack(ctx)
}

func (c *chat) greet() {
	lines := []string{bold.of(accent.of("Arena")) + " " + faint.of(terminal.Line(runtime.Version()))}
	if folder, err := c.session.Workspace(); err == nil {
		lines = append(lines, verbatim(folder.Dir(), c.log.inner())...)
	}
	c.log.print(beside(accent.of("▌ "), append(lines, faint.of("/help lists the commands and keys")))...)
}

// refresh reads what the status line and the menu show.
func (c *chat) refresh(ctx context.Context) (err error) {
	if c.snapshot, err = c.session.Snapshot(ctx); err != nil {
		return err
	}
	current, _, err := c.session.Model(ctx)
	if err == nil {
		c.model, c.skills = current, c.Skills(ctx, c.session)
	}
	return err
}

func (c *chat) modelName() string {
	if model.Scripted(c.model) {
		return c.model.Name() + " (scripted)"
	}
	return c.model.Name()
}

// report shows an error, if there is one.
func (c *chat) report(err error) {
	if err != nil {
		c.log.fail(err)
	}
}

// receive takes in new entries.
func (c *chat) receive(ctx context.Context, entries []entry.Entry) {
	for _, e := range entries {
		c.log.add(e)
		switch body := e.Body.(type) {
		case entry.TurnEnded:
			c.report(errors.Join(c.TurnEnded(ctx, c.session), c.refresh(ctx)))
			if body.Outcome != entry.Succeeded {
				c.report(c.takeBack(ctx))
			}
		case entry.Configured, entry.CompactionEnded:
			c.report(c.refresh(ctx))
		}
	}
	c.ask(ctx)
}

// takeBack gives the user the messages that waited for a turn which did not succeed.
func (c *chat) takeBack(ctx context.Context) error {
	for _, message := range c.snapshot.Queue {
		if !message.Paused || message.Purpose == entry.Notice {
			continue
		}
		dropped, err := c.session.Dequeue(ctx, message.ID)
		if err != nil {
			return err
		}
		if dropped {
			c.returned = append(c.returned, message.Text)
		}
	}
	return nil
}

// enter takes what the user typed: a command, an answer or a message.
func (c *chat) enter(ctx context.Context, typed string, answering bool) error {
	if name, argument, ok := parseCommand(typed); ok {
		return c.command(ctx, name, argument)
	}
	if answering && c.dialog != nil {
		return c.answer(ctx, typed)
	}
	return c.send(ctx, typed, c.session.Steer)
}

// send starts a turn, or while one runs, hands the message to queue.
func (c *chat) send(ctx context.Context, text string, queue func(context.Context, agent.Prompt) (agent.Receipt, error)) error {
	prompt := agent.Prompt{Text: text, Attachments: c.attachments}
	_, err := c.session.Submit(ctx, prompt)
	if errors.Is(err, arenaerr.Busy) {
		_, err = queue(ctx, prompt)
	}
	if err == nil {
		c.attachments = nil
	}
	return err
}

// status is the line of facts under the editor.
func (c *chat) status() string {
	facts := []string{c.modelName()}
	if level := c.snapshot.Preferences.Thinking; level != "" {
		facts = append(facts, "thinking "+string(level))
	}
	if used := c.snapshot.ContextTokens; used > 0 {
		facts = append(facts, fmt.Sprintf("%s in context", tokens(used)))
	}
	line := faint.of(terminal.Line(strings.Join(facts, " · ")))
	if mode := c.session.Setup().Mode; mode != "" {
		return yellow.of(terminal.Line(string(mode))) + faint.of(" · ") + line
	}
	return line
}
