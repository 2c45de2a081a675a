package widgets

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

const maxSentenceRunes = 500

func formType() widget.Type {
	return widget.Type{
		Name: Form,
		Description: `Fields for the user to fill in. {schema: JSON Schema of type "object", description?, values?: what is filled in at first, submitLabel?}. ` +
			`The call does not wait: end your turn, and what the user submits reaches you afterwards.`,
		Props: propsSchema(`
			"schema": {"type": "object"},
			"description": {"type": "string"},
			"values": {"type": "object"},
			"submitLabel": {"type": "string"}`, "schema"),
		State: stateSchema(`"values": {"type": "object"}, "submitted": {"type": "boolean"}`),
		Text:  formText,
	}
}

func formText(props json.RawMessage) string {
	form := gjson.ParseBytes(props)
	required, values := form.Get("schema.required").Array(), form.Get("values").Map()
	var fields []string
	for name, field := range form.Get("schema.properties").ForEach {
		line := cmp.Or(inline(field.Get("title")), inline(name))
		if slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str }) {
			line += " (required)"
		}
		if value := inline(values[name.Str]); value != "" {
			line += ": " + value
		}
		fields = append(fields, line)
	}
	return paragraphs(form, cmp.Or(opening(escape(form.Get("description").Str, maxSentenceRunes)), "A form to fill in:"), list(fields))
}

func checkForm(props Props) error {
	if _, err := registry.Compile(props["schema"]); err != nil {
		return Invalid("schema", "%s", err.Error())
	}
	schema := gjson.ParseBytes(props["schema"])
	if schema.Get("type").Str != "object" {
		return Invalid("schema.type", `must be "object", with the form's fields under "properties"`)
	}
	fields := schema.Get("properties").Map()
	for _, name := range schema.Get("required").Array() {
		if !fields[name.Str].Exists() {
			return Invalid("schema.required", "%.100q is not among the properties, so the form could never be submitted", name.Str)
		}
	}
	for name := range gjson.ParseBytes(props["values"]).ForEach {
		if !fields[name.Str].Exists() {
			return Invalid("values", "%.100q is not among the schema's properties", name.Str)
		}
	}
	return nil
}
