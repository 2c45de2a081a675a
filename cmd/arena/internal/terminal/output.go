package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// rowsPerBlock bounds how much of a table is held to align its columns.
const rowsPerBlock = 1000

// Table writes rows in aligned columns.
type Table struct {
	writer *tabwriter.Writer
	header []string
	rows   int
	err    error
}

// NewTable returns a table, which writes its header with the first row.
func NewTable(w io.Writer, header ...string) *Table {
	return &Table{writer: tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), header: header}
}

// Row adds one line.
func (t *Table) Row(cells ...string) {
	if t.rows == 0 {
		t.write(t.header)
	}
	t.write(cells)
	if t.rows++; t.rows%rowsPerBlock == 0 && t.err == nil {
		t.err = t.writer.Flush()
	}
}

func (t *Table) write(cells []string) {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		if shown[i] = Line(cell); cell == "" {
			shown[i] = "-"
		}
	}
	if t.err == nil {
		_, t.err = fmt.Fprintln(t.writer, strings.Join(shown, "\t"))
	}
}

// End writes the rest, or if there was no row, says so on stderr.
func (t *Table) End(none string) error {
	if t.rows == 0 {
		Notify("%s", none)
	}
	if t.err != nil {
		return t.err
	}
	return t.writer.Flush()
}

// WriteJSON writes a value on one line.
func WriteJSON(w io.Writer, value any) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, Text(line.String()))
	return err
}

// Indented returns JSON whole, laid out for a person.
func Indented(data json.RawMessage) string {
	var laidOut bytes.Buffer
	if json.Indent(&laidOut, data, "", "  ") != nil {
		return Text(string(data))
	}
	return Text(laidOut.String())
}

// Shorten cuts text to a width, and marks the cut.
func Shorten(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}
