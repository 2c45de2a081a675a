package todo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/arena/arena/executor/internal/setting"
)

const (
	maxNotes     = 100
	maxNoteRunes = 1000
	digestNotes  = 5
)

// Note is one report of progress.
type Note struct {
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
}

func notesKey(scope string) string { return setting.Key("todo/notes/", scope) }

// Report adds a note. A scope keeps its newest 100.
func (b *Board) Report(ctx context.Context, scope, message string) (Note, error) {
	message, err := oneLine("a progress note", message, maxNoteRunes)
	if err != nil {
		return Note{}, err
	}
	note := Note{time.Now().UTC().Truncate(time.Second), message}
	_, err = setting.Update(ctx, b.settings, notesKey(scope), func(notes *[]Note) error {
		*notes = append(newest(*notes, maxNotes-1), note)
		return nil
	})
	return note, b.notify(scope, err)
}

func newest(notes []Note, n int) []Note { return notes[max(0, len(notes)-n):] }

// Notes returns a scope's notes, oldest first.
func (b *Board) Notes(ctx context.Context, scope string) ([]Note, error) {
	notes, err := setting.Get[[]Note](ctx, b.settings, notesKey(scope))
	return append([]Note{}, notes...), err
}

// ClearNotes removes a scope's notes.
func (b *Board) ClearNotes(ctx context.Context, scope string) error {
	return b.notify(scope, setting.Remove(ctx, b.settings, notesKey(scope)))
}

// Digest returns a scope's list and its last five notes as text for a briefing, or "" if it has neither.
func (b *Board) Digest(ctx context.Context, scope string) (string, error) {
	items, err := b.Items(ctx, scope)
	if err != nil {
		return "", err
	}
	notes, err := b.Notes(ctx, scope)
	var lines []string
	if len(items) > 0 {
		lines = append(lines, "Todos:")
	}
	for _, item := range items {
		lines = append(lines, fmt.Sprintf("%d. [%s] %s", item.ID, item.Status, item.Text))
	}
	if len(notes) > 0 {
		lines = append(lines, "Latest progress:")
	}
	for _, note := range newest(notes, digestNotes) {
		lines = append(lines, "- "+note.Time.Format(time.RFC3339)+" "+note.Message)
	}
	return strings.Join(lines, "\n"), err
}
