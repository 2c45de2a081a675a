package builtin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/widget"
)

// The bounds of a table's text form. The widget itself has none of them.
const (
	maxTextRows    = 50
	maxTextColumns = 20
	maxCellRunes   = 120
	maxTextBytes   = 8000 // the runtime cuts at 8 KB, which would lose the last line
)

func tableType() widget.Type {
	return widget.Type{
		Name:        "table",
		Description: "Rows of data under column headings. Each row is an object that has a value under each column's key.",
		Props: json.RawMessage(`{
			"type": "object",
			"properties": {
				"title": {"type": "string"},
				"columns": {
					"type": "array", "minItems": 1,
					"items": {
						"type": "object",
						"properties": {"key": {"type": "string"}, "label": {"type": "string"}},
						"required": ["key"],
						"additionalProperties": false
					}
				},
				"rows": {"type": "array", "items": {"type": "object"}}
			},
			"required": ["columns", "rows"],
			"additionalProperties": false
		}`),
		Text: tableText,
	}
}

// tableText returns the top left of a table in Markdown.
func tableText(props json.RawMessage) string {
	table := gjson.ParseBytes(props)
	allColumns, allRows := table.Get("columns").Array(), table.Get("rows").Array()
	columns, rows := allColumns[:min(len(allColumns), maxTextColumns)], allRows[:min(len(allRows), maxTextRows)]

	var lines []string
	if title := cellText(table.Get("title")); title != "" {
		lines = append(lines, "**"+title+"**", "")
	}
	addRow := func(cell func(column gjson.Result) string) {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = cell(column)
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	addRow(func(column gjson.Result) string {
		return cmp.Or(cellText(column.Get("label")), cellText(column.Get("key")))
	})
	addRow(func(gjson.Result) string { return "---" })
	for i, row := range rows {
		values := row.Map()
		addRow(func(column gjson.Result) string { return cellText(values[column.Get("key").Str]) })
		if len(strings.Join(lines, "\n")) > maxTextBytes {
			lines, rows = lines[:len(lines)-1], rows[:i]
			break
		}
	}
	if len(rows) < len(allRows) || len(columns) < len(allColumns) {
		lines = append(lines, "", fmt.Sprintf("Showing %d of %d rows and %d of %d columns.", len(rows), len(allRows), len(columns), len(allColumns)))
	}
	return strings.Join(lines, "\n")
}

// cellText returns a value as one short line that means nothing to Markdown or
// to a terminal. A number keeps the digits that it was written with.
func cellText(value gjson.Result) string {
	words := value.Raw
	if value.Type == gjson.String || value.Type == gjson.Null {
		words = value.Str
	}
	words = strings.Join(strings.FieldsFunc(words, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")

	var out strings.Builder
	count := 0
	for _, r := range words {
		if count++; count > maxCellRunes {
			return out.String() + "…"
		}
		if strings.ContainsRune("\\`*_~[]<>|&$", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
