package registry

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/xeipuuv/gojsonschema"
)

// maxPlainWork bounds subschemas × bytes of value. gojsonschema cannot be
// stopped once started, so larger jobs go to the engine that can.
const maxPlainWork = 1 << 17

// plainEngine is gojsonschema, given only what it is known to judge rightly.
type plainEngine struct {
	schema   *gojsonschema.Schema
	maxBytes int
}

// newPlainEngine returns nil for a schema that is not plain.
func newPlainEngine(source []byte, document any) *plainEngine {
	var survey plainSurvey
	if !survey.schema(document) {
		return nil
	}
	loader := gojsonschema.NewSchemaLoader()
	loader.Draft, loader.AutoDetect = gojsonschema.Draft7, false
	schema, err := loader.Compile(offlineLoader{gojsonschema.NewBytesLoader(source)})
	if err != nil {
		return nil // as for a pattern beyond Go's syntax
	}
	return &plainEngine{schema: schema, maxBytes: maxPlainWork / survey.subschemas}
}

// accepts reports whether document, of size bytes, is known to be valid.
func (e *plainEngine) accepts(document any, size int) bool {
	if e == nil || size > e.maxBytes {
		return false
	}
	result, err := e.schema.Validate(gojsonschema.NewRawLoader(document))
	return err == nil && result.Valid()
}

// plainSurvey finds out whether a schema is plain, and counts its subschemas.
type plainSurvey struct{ subschemas int }

func (p *plainSurvey) schema(schema any) bool {
	p.subschemas++
	keywords, _ := schema.(map[string]any)
	for keyword, value := range keywords {
		if !p.keyword(keyword, value) {
			return false
		}
	}
	return true
}

// keyword lists what is allowed, since gojsonschema ignores what it does not
// know. It also compares numbers as floats and has its own idea of each format,
// which rules out uniqueItems, format and enums of numbers.
func (p *plainSurvey) keyword(keyword string, value any) bool {
	switch keyword {
	case "title", "description", "default", "examples", "$comment", "deprecated", "readOnly", "writeOnly",
		"type", "required", "minProperties", "maxProperties", "minItems", "maxItems",
		"minLength", "maxLength", "pattern",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return true
	case "$schema":
		draft, _ := value.(string)
		return strings.Contains(draft, "/draft-07/") || strings.Contains(draft, "/2020-12/")
	case "const":
		return comparesExactly(value)
	case "enum":
		values, _ := value.([]any)
		return len(values) > 0 && every(values, comparesExactly)
	case "properties":
		properties, _ := value.(map[string]any)
		return every(slices.Collect(maps.Values(properties)), p.schema)
	case "items", "additionalItems", "contains", "additionalProperties", "propertyNames",
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else":
		if schemas, ok := value.([]any); ok {
			return every(schemas, p.schema)
		}
		return p.schema(value)
	}
	return false
}

func comparesExactly(value any) bool {
	switch value.(type) {
	case nil, bool, string:
		return true
	}
	return false
}

func every[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return !holds(value) })
}

// offlineLoader is a document whose references all fail to load.
type offlineLoader struct{ gojsonschema.JSONLoader }

func (l offlineLoader) LoaderFactory() gojsonschema.JSONLoaderFactory { return failingLoader(l) }

type failingLoader struct{ gojsonschema.JSONLoader }

func (l failingLoader) New(string) gojsonschema.JSONLoader { return l }

func (failingLoader) LoadJSON() (any, error) { return nil, errors.New("loading is off") }
