// Package widgets declares the built-in widget types: their schemas, grants and
// text forms, and the checks that a schema cannot make.
package widgets

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// The names of the types.
const (
	Table    = "table"
	Chart    = "chart"
	Form     = "form"
	Diff     = "diff"
	File     = "file"
	Progress = "progress"
	Output   = "output"
)

// Types returns the built-in types. Each description spells out its props, which
// costs a model far less than the schema.
func Types() []widget.Type {
	return []widget.Type{tableType(), chartType(), formType(), diffType(), fileType(), progressType(), outputType()}
}

// IsBuiltin tells a built-in type from one that a host declares under its name.
func IsBuiltin(t widget.Type) bool {
	return slices.ContainsFunc(Types(), func(own widget.Type) bool { return own.Name == t.Name && bytes.Equal(own.Props, t.Props) })
}

// Props are a widget's props, each still as it was written.
type Props map[string]json.RawMessage

// CheckShape holds props to the schema of t, but for the rows, which may be many,
// and for what the server fills in.
func CheckShape(t widget.Type, props Props) error {
	brief := maps.Clone(props)
	hasSource := props["source"] != nil
	if hasSource || bytes.HasPrefix(props["rows"], []byte("[")) {
		brief["rows"] = json.RawMessage("[]")
	}
	if hasSource && t.Name == Table && props["columns"] == nil {
		brief["columns"] = json.RawMessage(`[{"key": ""}]`)
	}
	schema, err := registry.Compile(t.Props)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(brief)
	if err != nil {
		return arenaerr.From(err, arenaerr.Validation)
	}
	return schema.Validate(encoded)
}

// CheckMeaning checks that well-shaped props of the named type fit together.
func CheckMeaning(name string, props Props) error {
	switch name {
	case Table:
		return checkTable(props)
	case Chart:
		return checkChart(props)
	case Form:
		return checkForm(props)
	}
	return nil
}

// Invalid returns an error that names a field of the props, as a schema's does.
func Invalid(field, format string, args ...any) error {
	return arenaerr.Validation.Errorf("%s: %s", field, fmt.Sprintf(format, args...)).With("field", field)
}

// object returns the schema of an object that has no properties but these.
func object(properties string, required ...string) string {
	var list string
	if len(required) > 0 {
		names, _ := json.Marshal(required) // strings always encode
		list = `"required": ` + string(names) + `, `
	}
	return `{"type": "object", "properties": {` + properties + `}, ` + list + `"additionalProperties": false}`
}

func propsSchema(properties string, required ...string) json.RawMessage {
	return json.RawMessage(object(`"title": {"type": "string"}, `+properties, required...))
}

func stateSchema(properties string) json.RawMessage { return json.RawMessage(object(properties)) }

// grantOf permits one tool, with one argument of one value.
func grantOf(tool, argument, value string) widget.Grant {
	constant, _ := json.Marshal(value) // strings always encode
	arguments := object(`"`+argument+`": {"const": `+string(constant)+`}`, argument)
	return widget.Grant{Tools: []widget.Permit{{Name: tool, Arguments: json.RawMessage(arguments)}}}
}
