package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	// readingTime passes before a bare Enter answers a question. Any sooner, it was
	// meant for what came before.
	readingTime = 400 * time.Millisecond
	// secondPress is how soon a second Ctrl-C leaves.
	secondPress = 2 * time.Second
)

func (s *screen) press(key tea.KeyPressMsg) tea.Cmd {
	warned := time.Since(s.warned) < secondPress
	s.warned = time.Time{}
	switch name := key.String(); {
	case s.leaving:
	case name == "ctrl+c":
		s.interrupt(warned)
	case name == "ctrl+d" && s.editor.Value() == "":
		s.leaving = true
	case name == "ctrl+z":
		return tea.Suspend
	case name == "ctrl+l":
		return tea.ClearScreen
	case name == "esc" && s.dialog != nil:
		s.report(s.decline(s.ctx))
	case name == "esc" && s.log.busy():
		s.cancel()
	case name == "enter":
		s.submit()
	case name == "tab":
		s.tab()
	case name == "shift+tab":
		s.report(s.chooseMode(s.ctx, ""))
	case name == "up" && s.move(-1), name == "down" && s.move(1):
	default:
		s.choice = 0
		return s.editor.press(key)
	}
	return nil
}

func (s *screen) interrupt(warned bool) {
	switch {
	case s.log.busy():
		s.cancel()
	case s.dialog != nil: // a sub-agent's, which outlasts the turn
		s.report(s.decline(s.ctx))
	case s.editor.Value() != "":
		s.editor.clear()
	case warned:
		s.leaving = true
	default:
		s.warned = time.Now()
	}
}

// cancel is a job, since a command gets a moment to stop.
func (s *screen) cancel() {
	session := s.session
	s.log.activity = "Cancelling"
	s.job = func(ctx context.Context) (func(), error) {
		_, err := session.Cancel(ctx)
		return nil, err
	}
}

// move reports whether an arrow key had a list to move in.
func (s *screen) move(by int) bool {
	if count := len(s.menu()); count > 0 && s.editor.recalled == 0 {
		s.choice = (s.choice + by + count) % count
		return true
	}
	if d := s.dialog; d != nil && s.editor.empty() {
		count := max(1, len(d.question().Options))
		d.selected, d.opened = (d.selected+by+count)%count, time.Time{}
		return true
	}
	s.choice = 0
	return s.editor.recall(-by)
}

// menu returns the commands that start with the word being typed, an exact match first.
func (s *screen) menu() [][2]string {
	word := strings.ToLower(s.editor.Value())
	if !strings.HasPrefix(word, "/") || strings.ContainsAny(word, " \n") {
		return nil
	}
	offers := slices.DeleteFunc(s.offers(), func(offer [2]string) bool { return !strings.HasPrefix(strings.ToLower(offer[0]), word) })
	if i := slices.IndexFunc(offers, func(offer [2]string) bool { return strings.EqualFold(strings.Fields(offer[0])[0], word) }); i > 0 {
		offers[0], offers[i] = offers[i], offers[0]
	}
	return offers
}

// complete takes the menu's choice, and reports whether that needs more to be typed.
func (s *screen) complete() (needsMore bool) {
	menu := s.menu()
	if len(menu) == 0 {
		return false
	}
	name, argument, _ := strings.Cut(menu[min(s.choice, len(menu)-1)][0], " ")
	s.editor.SetValue(name + " ")
	s.choice = 0
	return argument != "" && argument[0] != '['
}

func (s *screen) tab() {
	if len(s.menu()) > 0 {
		s.complete()
	} else if _, _, isCommand := parseCommand(s.editor.text()); s.log.busy() && !s.editor.empty() && !isCommand {
		s.accept(s.send(s.ctx, s.editor.text(), s.session.FollowUp))
	}
}

func (s *screen) submit() {
	switch d, typed := s.dialog, s.editor.Value(); {
	case strings.HasSuffix(typed, `\`):
		s.editor.SetValue(strings.TrimSuffix(typed, `\`) + "\n")
	case s.complete():
	case !s.editor.empty():
		s.accept(s.enter(s.ctx, s.editor.text(), !s.drafting))
	case d != nil && time.Since(d.opened) >= readingTime && len(d.question().Options) > 0:
		s.report(s.choose(s.ctx, d.selected))
	}
}

// accept clears the editor unless a message was refused, which then stays to be mended.
func (s *screen) accept(refusal error) {
	_, _, isCommand := parseCommand(s.editor.text())
	if s.report(refusal); refusal == nil || isCommand {
		s.editor.clear()
	}
}
