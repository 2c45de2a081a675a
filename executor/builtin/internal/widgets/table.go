package widgets

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/widget"
)

// ReloadTool reads a widget's source again.
const ReloadTool = "reload_widget"

// SourceHelp teaches a model the source of a table or chart.
const SourceHelp = `To show data that is in a workspace file, give a table or chart source: {path} in place of rows, and do not retype it. ` +
	`The file is CSV, TSV, JSON or JSON Lines; keys are its headers, and a table may leave out columns. The result tells you what was read. ` +
	`Add to source only what an error asks for: separator, decimal, headerRow, encoding, format or key.`

// fieldsSchema is that of a table's columns and a chart's series.
func fieldsSchema() string {
	return `{"type": "array", "minItems": 1, "maxItems": 500, "items": ` + object(`"key": {"type": "string"}, "label": {"type": "string"}`, "key") + `}`
}

// dataProperties are the rows, and the file that they may come from. The server
// sets allColumns when it chose the columns, so that a reload chooses them again.
func dataProperties() string {
	return `"rows": {"type": "array", "items": {"type": "object"}}, "source": ` + object(`
		"path": {"type": "string", "minLength": 1},
		"format": {"enum": ["csv", "tsv", "json", "jsonl"]},
		"separator": {"type": "string", "minLength": 1, "maxLength": 1},
		"decimal": {"enum": [".", ","]},
		"headerRow": {"type": "integer", "minimum": 0},
		"encoding": {"type": "string"},
		"key": {"type": "string"},
		"allColumns": {"type": "boolean"}`, "path")
}

func reloadGrant(config widget.Config) widget.Grant {
	if !gjson.GetBytes(config.Props, "source").Exists() {
		return widget.Grant{}
	}
	return grantOf(ReloadTool, "widgetId", config.ID)
}

func tableType() widget.Type {
	return widget.Type{
		Name:        Table,
		Description: "Rows that the user can sort, filter, select and export. {columns: [{key, label?}], rows: [{<key>: value}]}",
		Props:       propsSchema(`"columns": `+fieldsSchema()+`, `+dataProperties(), "columns", "rows"),
		State: stateSchema(`
			"sort": ` + object(`"key": {"type": "string"}, "direction": {"enum": ["asc", "desc"]}`, "key", "direction") + `,
			"filter": {"type": "string"},
			"selected": {"type": "array", "items": {"type": "integer", "minimum": 0}}`),
		Grant: reloadGrant,
		Text: func(props json.RawMessage) string {
			table := gjson.ParseBytes(props)
			return paragraphs(table, grid(columnsOf(table.Get("columns")), table.Get("rows")))
		},
	}
}

// checkTable lets a column be empty, as one that a patch will fill, but not all.
func checkTable(props Props) error {
	keys, rows := Keys(props["columns"]), gjson.ParseBytes(props["rows"])
	if !rows.Get("0").Exists() {
		return nil
	}
	for _, row := range rows.ForEach {
		for key := range row.ForEach {
			if slices.Contains(keys, key.Str) {
				return nil
			}
		}
	}
	return notAKey("columns[0].key", keys[0], rows)
}

// Keys returns the keys of a table's columns or a chart's series.
func Keys(fields json.RawMessage) (keys []string) {
	for _, field := range gjson.ParseBytes(fields).Array() {
		keys = append(keys, field.Get("key").Str)
	}
	return keys
}

func notAKey(field, key string, rows gjson.Result) error {
	first := rows.Get("0")
	if !first.IsObject() {
		return Invalid("rows[0]", "must be an object that has each value under its key")
	}
	known, _ := Head(fmt.Sprintf("%q", slices.Sorted(maps.Keys(first.Map()))), 1000)
	return Invalid(field, "%.100q is not a key of the rows; the first has %s", key, known)
}
