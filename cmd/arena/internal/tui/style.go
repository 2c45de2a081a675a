package tui

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/arena/arena/cmd/arena/internal/terminal"
)

// A style turns one attribute on and off, so that styles nest. The colours are the
// terminal's own sixteen, which suit its background whatever that is.
type style struct{ on, off int }

var (
	bold      = style{1, 22}
	faint     = style{2, 22}
	italic    = style{3, 23}
	underline = style{4, 24}
	struck    = style{9, 29}
	red       = style{31, 39}
	green     = style{32, 39}
	yellow    = style{33, 39}
	accent    = style{36, 39}
	unstyled  = style{}
)

// of styles text that is already safe to show.
func (s style) of(text string) string {
	if text == "" || s == unstyled {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[%dm", s.on, text, s.off)
}

func (s style) each(lines []string) []string {
	for i, line := range lines {
		lines[i] = s.of(line)
	}
	return lines
}

const (
	unlimited = 1 << 30 // the width of a pipe
	minWidth  = 8       // what is left for text, however deep it is nested
	margin    = "  "
)

func untab(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// wrap breaks safe, styled text between words.
func wrap(text string, width int) []string {
	return strings.Split(lipgloss.Wrap(text, max(width, minWidth), ""), "\n")
}

// prose makes anyone's words safe, and wraps them.
func prose(text string, width int) []string {
	return wrap(untab(terminal.Prose(strings.TrimRight(text, "\r\n"))), width)
}

// verbatim makes anyone's text safe, and breaks its lines only at the edge.
func verbatim(text string, width int) []string {
	safe := untab(terminal.Text(strings.TrimSuffix(text, "\n")))
	return strings.Split(ansi.Hardwrap(safe, max(width, minWidth), true), "\n")
}

// diff is verbatim in the colours of a unified diff.
func diff(text string, width int) (lines []string) {
	for line := range strings.Lines(text) {
		colour := unstyled
		switch line[0] {
		case '+':
			colour = green
		case '-':
			colour = red
		case '@', '\\':
			colour = faint
		}
		lines = append(lines, colour.each(verbatim(strings.TrimSuffix(line, "\r\n"), width))...)
	}
	return lines
}

// hang puts a mark before the first line, and as much space before the others.
func hang(mark string, lines []string) []string {
	indent := strings.Repeat(" ", ansi.StringWidth(mark))
	for i, line := range lines {
		if i == 0 {
			lines[i] = mark + line
		} else if line != "" {
			lines[i] = indent + line
		}
	}
	return lines
}

// beside puts a mark before every line.
func beside(mark string, lines []string) []string {
	for i, line := range lines {
		lines[i] = mark + line
	}
	return lines
}

// head keeps the first lines, and says how many more there are.
func head(lines []string, most int) []string {
	if len(lines) <= most+1 {
		return lines
	}
	return append(lines[:most], faint.of(fmt.Sprintf("… %d more lines", len(lines)-most)))
}

// tail keeps the last lines, and says how many more there are.
func tail(lines []string, most int) []string {
	if len(lines) <= most+1 {
		return lines
	}
	return append([]string{faint.of(fmt.Sprintf("… %d earlier lines", len(lines)-most))}, lines[len(lines)-most:]...)
}

// columns lays out names with what they mean. Both may be anyone's text.
func columns(rows [][2]string, width int) (lines []string) {
	widest := 0
	for _, row := range rows {
		widest = max(widest, ansi.StringWidth(terminal.Line(row[0])))
	}
	for _, row := range rows {
		name := terminal.Line(row[0])
		name += strings.Repeat(" ", widest+2-ansi.StringWidth(name))
		lines = append(lines, hang(accent.of(name), prose(row[1], width-widest-2))...)
	}
	return lines
}

func tokens(count int) string {
	if count < 1000 {
		return fmt.Sprint(count)
	}
	return fmt.Sprintf("%.1fk", float64(count)/1000)
}
