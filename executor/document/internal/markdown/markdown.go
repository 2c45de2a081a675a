// Package markdown writes the tables of documents.
package markdown

import "strings"

var escapes = strings.NewReplacer("|", `\|`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")

// Cell returns text on one line, as a table can hold it.
func Cell(text string) string { return escapes.Replace(strings.TrimSpace(text)) }

// Row returns a row of a table, with the rule that follows a first one.
func Row(cells []string, first bool) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + Cell(cell) + " ")
	}
	if row.WriteString("|\n"); first {
		row.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
	}
	return row.String()
}
