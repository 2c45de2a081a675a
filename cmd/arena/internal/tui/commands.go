package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/export"
	"github.com/arena/arena/runtime/entry"
)

const skillPrefix = "/skill:"

type command struct {
	name, argument, help string
	run                  func(c *chat, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{"/help", "", "list the commands and keys", (*chat).help},
		{"/attach", "FILE", "attach a file or an address to the next message", (*chat).attach},
		{"/compact", "[FOCUS]", "summarise the conversation, to free the model's context", (*chat).compact},
		{"/continue", "", "take up a turn that failed or was cancelled", (*chat).proceed},
		{"/export", "[FILE]", "write the conversation as a web page", (*chat).export},
		{"/history", "", "show the whole conversation", (*chat).history},
		{"/mode", "[MODE]", "choose what needs approval: ask, auto-edit, auto or plan", (*chat).chooseMode},
		{"/model", "[NAME]", "list the models, or change to one", (*chat).chooseModel},
		{"/name", "TITLE", "name this session", (*chat).name},
		{"/new", "", "start another session", (*chat).startAnew},
		{"/resume", "[NUMBER|ID]", "list this folder's sessions, or go to one", (*chat).resume},
		{"/session", "", "show the session's id, model and tokens", (*chat).describe},
		{"/thinking", "LEVEL", "off, minimal, low, medium, high, xhigh or default", (*chat).chooseThinking},
		{"/tools", "", "list the model's tools", (*chat).tools},
		{"/exit", "", "leave; so does /quit", (*chat).exit},
	}
}

// parseCommand splits "/name argument". A path such as /etc/hosts starts a message,
// and so does a skill's name, which the session expands.
func parseCommand(typed string) (name, argument string, ok bool) {
	end := strings.IndexFunc(typed+" ", unicode.IsSpace)
	name = strings.ToLower(typed[:end])
	ok = strings.LastIndexByte(name, '/') == 0 && !strings.HasPrefix(name, skillPrefix)
	return name, strings.TrimSpace(typed[end:]), ok
}

func (c *chat) command(ctx context.Context, name, argument string) error {
	if name == "/quit" {
		name = "/exit"
	}
	for _, known := range commands() {
		switch {
		case known.name != name:
		case argument == "" && known.argument != "" && known.argument[0] != '[', argument != "" && known.argument == "":
			return arenaerr.Validation.Errorf("the form is %s: %s", strings.TrimSpace(name+" "+known.argument), known.help)
		default:
			return known.run(c, ctx, argument)
		}
	}
	return arenaerr.Validation.Errorf("there is no command %s: see /help", name)
}

// offers returns the commands and skills, as they are typed, with what they do.
func (c *chat) offers() (rows [][2]string) {
	for _, known := range commands() {
		rows = append(rows, [2]string{strings.TrimSpace(known.name + " " + known.argument), known.help})
	}
	for _, skill := range c.skills {
		rows = append(rows, [2]string{skillPrefix + skill.Name, terminal.Shorten(terminal.Line(skill.Description), 200)})
	}
	return rows
}

func (c *chat) list(rows [][2]string) { c.log.print(hang(margin, columns(rows, c.log.inner()))...) }

func (c *chat) help(context.Context, string) error {
	c.list(c.offers())
	c.list([][2]string{
		{"Enter", "send; while the agent works, steer it before its next step"},
		{"Tab", "complete a command; while the agent works, send once it is done"},
		{"Ctrl-J", "new line; so do Shift-Enter, Alt-Enter and \\ before Enter"},
		{"↑ ↓", "earlier messages, or the options of a question"},
		{"Shift-Tab", "next mode"},
		{"Esc", "cancel the turn; at a question, skip it or deny the call"},
		{"Ctrl-C", "cancel the turn, else clear the line, else (twice) leave"},
		{"Ctrl-D", "leave"},
	})
	return nil
}

func (c *chat) exit(context.Context, string) error {
	c.leaving = true
	return nil
}

// typedPath reads a path as people type it, and as a terminal types a dropped file.
func typedPath(typed string) string {
	path := strings.Trim(typed, `"'`)
	if path == typed && filepath.Separator == '/' {
		path = regexp.MustCompile(`\\(.)`).ReplaceAllString(path, "$1")
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

func (c *chat) attach(_ context.Context, source string) error {
	session, attach := c.session, c.Attach
	c.job = func(ctx context.Context) (func(), error) {
		path, err := attach(ctx, session, typedPath(source))
		if err != nil {
			return nil, err
		}
		return func() {
			if c.session.ID() == session.ID() {
				c.attachments = append(c.attachments, path)
				c.log.note("%s goes with your next message.", path)
			}
		}, nil
	}
	return nil
}

func (c *chat) compact(_ context.Context, focus string) error {
	session := c.session
	c.job = func(ctx context.Context) (func(), error) {
		end, err := session.Compact(ctx, focus)
		if end.Reason == entry.Manual { // it began, so the log tells how it ended
			return nil, nil
		}
		return nil, err
	}
	return nil
}

func (c *chat) proceed(ctx context.Context, _ string) error {
	_, err := c.session.Continue(ctx, "")
	return err
}

func (c *chat) export(ctx context.Context, path string) error {
	path, err := Export(ctx, typedPath(path), c.session)
	if err == nil {
		c.log.note("Wrote %s", path)
	}
	return err
}

// Export writes a session as a web page to a new file, and returns its path. Without
// a path, the file is named after the session.
func Export(ctx context.Context, path string, session *agent.Session) (string, error) {
	path = cmp.Or(path, "arena-"+session.ID()+".html")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	if err := cmp.Or(export.HTML(ctx, file, session), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

func (c *chat) history(ctx context.Context, _ string) error {
	whole := &transcript{width: c.log.width}
	err := whole.catchUp(ctx, c.session, func() error { return nil })
	if c.log.lines = append(c.log.lines, whole.lines...); err == nil && len(whole.lines) == 0 {
		c.log.note("Nothing has been said yet.")
	}
	return err
}

func (c *chat) name(ctx context.Context, title string) error {
	err := c.session.SetName(ctx, title)
	if err == nil {
		c.log.note("The session is named %s.", title)
	}
	return err
}

func (c *chat) startAnew(ctx context.Context, _ string) error { return c.moveTo(ctx, "") }

func (c *chat) resume(ctx context.Context, which string) error {
	recent, err := c.Recent(ctx)
	if err != nil {
		return err
	}
	var rows [][2]string
	for _, info := range recent {
		if info.ID == c.session.ID() {
			continue
		}
		number := strconv.Itoa(len(rows) + 1)
		if which == number {
			return c.moveTo(ctx, info.ID)
		}
		rows = append(rows, [2]string{number, info.Updated.Local().Format(time.DateTime) + "  " + terminal.Line(cmp.Or(info.Title, info.ID))})
	}
	switch {
	case which != "":
		return c.moveTo(ctx, which)
	case len(rows) == 0:
		c.log.note("This folder has no other session.")
	default:
		c.list(rows)
		c.log.note("/resume NUMBER goes to one.")
	}
	return nil
}

func (c *chat) moveTo(ctx context.Context, id string) error {
	if c.log.busy() {
		return arenaerr.Busy.Errorf("the agent is at work: wait for it, or cancel with Ctrl-C")
	}
	next, err := c.Open(ctx, id)
	if err != nil {
		return err
	}
	previous := c.session
	if err := c.join(ctx, next); err != nil || previous.ID() == next.ID() {
		return err
	}
	previous.Untend()
	return c.Leave(ctx, previous)
}

func (c *chat) describe(ctx context.Context, _ string) error {
	if err := c.refresh(ctx); err != nil {
		return err
	}
	used := c.snapshot.Usage
	c.list([][2]string{
		{"Session", c.session.ID()},
		{"Model", c.modelName()},
		{"Mode", cmp.Or(string(c.session.Setup().Mode), Modes[0])},
		{"Context", "about " + tokens(c.snapshot.ContextTokens) + " tokens"},
		{"Used", fmt.Sprintf("%s tokens in (%s from the cache), %s out", tokens(used.Input), tokens(used.CacheRead), tokens(used.Output))},
	})
	return nil
}

func (c *chat) tools(ctx context.Context, _ string) error {
	tools, err := c.session.EquippedTools(ctx)
	var rows [][2]string
	for _, tool := range tools {
		summary, _, _ := strings.Cut(terminal.Line(tool.Description), ". ")
		rows = append(rows, [2]string{tool.Name, terminal.Shorten(summary, 200)})
	}
	c.list(rows)
	return err
}
