package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
)

// field is one property of a form.
type field struct {
	name      string
	kind      string
	schema    gjson.Result
	check     *registry.Schema
	required  bool
	choices   []choice
	complaint string // about the last answer
}

type choice struct {
	label string
	value any
}

// fieldsOf returns a form's fields: the required ones in that list's order, then
// the rest by name.
func fieldsOf(form gjson.Result) (fields []field, err error) {
	required := stringsOf(form.Get("required"))
	for name, schema := range form.Get("properties").ForEach {
		f := field{name: name.Str, kind: schema.Get("type").Str, schema: schema, required: slices.Contains(required, name.Str)}
		if f.check, err = registry.Compile(json.RawMessage(schema.Raw)); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.name, err)
		}
		switch f.kind {
		case "boolean":
			f.choices = []choice{{"Yes", true}, {"No", false}}
		case "array":
			f.choices = choicesOf(schema.Get("items"))
		case "object":
			return nil, fmt.Errorf("field %q is an object, and a form is flat", f.name)
		default:
			f.choices = choicesOf(schema)
		}
		if fields = append(fields, f); len(fields) > maxFields {
			return nil, fmt.Errorf("it has more than %d fields", maxFields)
		}
	}
	rank := func(f field) uint { return uint(slices.Index(required, f.name)) } // absent is the largest
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(rank(a), rank(b)) })
	return fields, nil
}

func stringsOf(list gjson.Result) (texts []string) {
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}

func choicesOf(schema gjson.Result) (choices []choice) {
	for i, value := range schema.Get("enum").Array() {
		choices = append(choices, choice{cmp.Or(schema.Get("enumNames."+strconv.Itoa(i)).Str, value.String()), value.Value()})
	}
	for _, titled := range append(schema.Get("oneOf").Array(), schema.Get("anyOf").Array()...) {
		if value := titled.Get("const"); value.Exists() {
			choices = append(choices, choice{cmp.Or(titled.Get("title").Str, value.String()), value.Value()})
		}
	}
	return choices
}

func (f field) question() executor.Question {
	text := cmp.Or(f.schema.Get("title").Str, f.name)
	if description := f.schema.Get("description").Str; description != "" {
		text += ": " + description
	}
	if hint := cmp.Or(map[string]string{
		"integer": "a whole number", "number": "a number", "array": "choose one, or type several with commas between",
	}[f.kind], f.schema.Get("format").Str); hint != "" {
		text += " (" + hint + ")"
	}
	if f.complaint != "" {
		text += "\nThat answer does not fit: " + f.complaint
	}
	q := executor.Question{ID: cmp.Or(f.name, "field"), Question: note(text), AllowCustomResponse: new(f.choices == nil || f.kind == "array")}
	for i, c := range f.choices {
		q.Options = append(q.Options, executor.Option{ID: strconv.Itoa(i + 1), Label: note(c.label)})
	}
	if preset := f.schema.Get("default"); preset.Type != gjson.Null {
		q.Options = append(q.Options, executor.Option{ID: "default", Label: note("Default: " + preset.String())})
	}
	if !f.required {
		q.Options = append(q.Options, executor.Option{ID: "omit", Label: "Leave out"})
	}
	return q
}

// value returns an answer as the field's type, or nil for a field left out.
func (f field) value(answer executor.Answer) (value any, err error) {
	number, _ := strconv.Atoi(answer.OptionID)
	switch {
	case answer.OptionID == "omit" && !f.required:
		return nil, nil
	case answer.OptionID == "default":
		value = f.schema.Get("default").Value()
	case number >= 1 && number <= len(f.choices):
		if value = f.choices[number-1].value; f.kind == "array" {
			value = []any{value}
		}
	case f.kind == "array":
		items := []any{}
		for item := range strings.SplitSeq(answer.CustomResponse, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, f.typed(item))
			}
		}
		value = items
	default:
		value = f.typed(answer.CustomResponse)
	}
	encoded, _ := json.Marshal(value) // text, or what was decoded from JSON
	encoded = f.check.Coerce(encoded)
	return json.RawMessage(encoded), f.check.Validate(encoded)
}

// typed returns the value of the choice that text names, or else text.
func (f field) typed(text string) any {
	for _, c := range f.choices {
		if strings.EqualFold(c.label, text) {
			return c.value
		}
	}
	return text
}
