package tui

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
)

const (
	editorRows = 6
	// A longer paste, or one with tabs, which the editor would turn into spaces,
	// stands in the text as a label.
	maxPastedLines = 5
	maxPastedBytes = 1000
)

// editor is where the user types.
type editor struct {
	textarea.Model
	pastes   []string // labels and their texts, in turn
	sent     []string
	recalled int    // how far back in sent the text is from; zero is the draft
	draft    string // what was typed before going back
}

func newEditor() editor {
	area := textarea.New()
	area.ShowLineNumbers, area.DynamicHeight = false, true
	area.MinHeight, area.MaxHeight, area.MaxContentHeight, area.MaxWidth = 1, editorRows, unlimited, 0
	area.KeyMap.InsertNewline.SetKeys("ctrl+j", "shift+enter", "alt+enter")
	area.KeyMap.Paste.SetEnabled(false) // the terminal pastes
	area.SetPromptFunc(len(margin), func(info textarea.PromptInfo) string {
		if info.LineNumber == 0 {
			return accent.of("❯ ")
		}
		return margin
	})
	area.SetStyles(textarea.Styles{
		Focused: textarea.StyleState{Placeholder: lipgloss.NewStyle().Faint(true), Selection: lipgloss.NewStyle().Reverse(true)},
		Cursor:  textarea.CursorStyle{Blink: true},
	})
	area.SetVirtualCursor(false)
	area.SetHeight(1)
	area.Focus()
	return editor{Model: area}
}

func (e *editor) empty() bool { return strings.TrimSpace(e.Value()) == "" }

// text returns what was typed, with the pastes in place of their labels.
func (e *editor) text() string {
	return strings.TrimSpace(strings.NewReplacer(e.pastes...).Replace(e.Value()))
}

func (e *editor) press(msg tea.Msg) (cmd tea.Cmd) {
	e.Model, cmd = e.Update(msg)
	return cmd
}

func (e *editor) paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1; lines > maxPastedLines || len(text) > maxPastedBytes || strings.Contains(text, "\t") {
		label := fmt.Sprintf("[paste %d: %d lines]", len(e.pastes)/2+1, lines)
		e.pastes, text = append(e.pastes, label, text), label
	}
	e.press(tea.PasteMsg{Content: text})
}

// clear empties the editor. What it held can be recalled.
func (e *editor) clear() {
	if value := e.Value(); !e.empty() && (len(e.sent) == 0 || e.sent[len(e.sent)-1] != value) {
		e.sent = append(e.sent, value)
	}
	e.recalled = 0
	e.SetValue("")
}

// recall goes back or forth among the texts that were sent, if the cursor is at that edge.
func (e *editor) recall(back int) bool {
	row, to := e.LineInfo(), e.recalled+back
	atEdge := e.Line() == 0 && row.RowOffset == 0
	if back < 0 {
		atEdge = e.Line() == e.LineCount()-1 && row.RowOffset >= row.Height-1
	}
	if !atEdge || to < 0 || to > len(e.sent) {
		return false
	}
	if e.recalled == 0 {
		e.draft = e.Value()
	}
	if e.recalled = to; to == 0 {
		e.SetValue(e.draft)
	} else {
		e.SetValue(e.sent[len(e.sent)-to])
	}
	return true
}
