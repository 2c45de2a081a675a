package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/runtime/entry"
)

const (
	menuRows = 6
	// liveBytes is how much of an unfinished block is drawn for each frame.
	liveBytes = 16 << 10
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// View draws what may still change: the work in hand, the editor and the status.
func (s *screen) View() tea.View {
	if s.leaving {
		return tea.NewView("")
	}
	width, rows := s.log.width, max(1, s.height-s.batchRows())
	s.editor.Placeholder = s.placeholder()
	rule := faint.of(strings.Repeat("─", width))
	below := slices.Concat([]string{rule}, strings.Split(s.editor.View(), "\n"), []string{rule}, s.footer())
	below = below[:min(len(below), rows)]
	above := s.work(rows - len(below))
	lines := slices.Concat(above, below)
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width, "…")
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	if view.Cursor = s.editor.Cursor(); view.Cursor != nil {
		view.Cursor.Y += len(above) + 1
	}
	return view
}

// work draws the open question, or else the turn, in so many rows at most.
func (s *screen) work(rows int) []string {
	if s.dialog != nil {
		lines, focus := s.dialog.draw(s.log.width)
		lines = append([]string{""}, lines...)
		start := min(max(0, len(lines)-rows), focus+1)
		return lines[start:min(len(lines), start+rows)]
	}
	lines := []string{""}
	// An unfinished block follows the final ones, so it waits until those are out.
	if open := s.log.open; len(s.outbox) == 0 {
		if block := s.log.draw(open[max(0, len(open)-liveBytes):]); len(block) > 0 {
			lines = append(append(lines, block...), "")
		}
	}
	if s.log.busy() {
		lines = append(lines, s.progress()...)
	}
	for _, input := range s.log.queue {
		when := "before the next step"
		if input.Purpose != entry.Steering {
			when = "when this is done"
		}
		lines = append(lines, faint.of("↳ "+when+": "+terminal.Line(input.Text)))
	}
	for _, path := range s.attachments {
		lines = append(lines, faint.of("+ "+terminal.Line(path)))
	}
	return lines[max(0, len(lines)-rows):]
}

func (s *screen) progress() (lines []string) {
	mark := accent.of(string(spinner[s.frame%len(spinner)]))
	for _, c := range s.log.calls {
		if c.started.IsZero() {
			lines = append(lines, c.title(faint.of("·"), s.log.width))
		} else {
			lines = append(lines, c.title(mark, s.log.width))
			mark = " "
		}
	}
	elapsed := time.Since(s.log.since).Truncate(time.Second)
	return append(lines, mark+" "+faint.of(terminal.Line(s.log.activity)+" · "+elapsed.String()+" · Ctrl-C cancels"))
}

func (s *screen) placeholder() string {
	switch d := s.dialog; {
	case d != nil && d.request.Approval != nil:
		return "y, a or n, or say what to do instead"
	case d != nil && d.takesWords():
		return "Choose one, or type your own answer"
	case d != nil:
		return "Choose one"
	case s.log.busy():
		return "Type to steer"
	}
	return "Ask anything, or type / for commands"
}

func (s *screen) footer() []string {
	if menu := s.menu(); len(menu) > 0 {
		lines := columns(menu, unlimited)
		for i := range lines {
			if i == s.choice {
				lines[i] = accent.of("▸ ") + lines[i]
			} else {
				lines[i] = margin + faint.of(ansi.Strip(lines[i]))
			}
		}
		start := max(0, s.choice+1-menuRows)
		return lines[start:min(len(lines), start+menuRows)]
	}
	var hint string
	switch {
	case !s.warned.IsZero():
		hint = "Ctrl-C again leaves"
	case s.dialog != nil && s.drafting:
		hint = "Enter sends your message, and the question stays"
	case s.dialog != nil && s.dialog.request.Approval != nil:
		hint = "↑ ↓ choose · Enter confirms · Esc denies · Ctrl-C cancels the turn"
	case s.dialog != nil:
		hint = "↑ ↓ choose · Enter confirms · Esc skips · Ctrl-C cancels the turn"
	case s.log.busy() && !s.editor.empty():
		hint = "Enter steers now · Tab sends when this is done"
	default:
		return []string{margin + s.status()}
	}
	return []string{margin + faint.of(hint)}
}
