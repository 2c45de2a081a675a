package registry_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/xeipuuv/gojsonschema"
	"pgregory.net/rapid"
)

// behindReference means the same as schema, but is never plain.
func behindReference(schema string) string {
	return `{"$ref":"#/$defs/it","$defs":{"it":` + schema + `}}`
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// The pools are small so that values often meet the schemas' bounds and names.
var (
	names   = rapid.SampledFrom([]string{"a", "b", "id", "0"})
	numbers = rapid.SampledFrom([]json.Number{"-1", "0", "0.5", "1", "1.0", "2", "3e0", "9007199254740993"})
	texts   = rapid.SampledFrom([]string{"", "a", "ab", "中文", "1", "true", "[1]", `{"a":"2"}`})
	words   = rapid.OneOf(texts.AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
)

func anyValue(depth int) *rapid.Generator[any] {
	if depth == 0 {
		return rapid.OneOf(words, numbers.AsAny())
	}
	part := anyValue(depth - 1)
	return rapid.OneOf(anyValue(0), rapid.SliceOfN(part, 0, 3).AsAny(), rapid.MapOfN(names, part, 0, 3).AsAny())
}

// plainSchema makes schemas of the keywords that both engines are given.
func plainSchema(depth int) *rapid.Generator[any] {
	types := rapid.SampledFrom([]string{"null", "boolean", "integer", "number", "string", "array", "object"})
	keywords := map[string]*rapid.Generator[any]{}
	add := func(values *rapid.Generator[any], names ...string) {
		for _, name := range names {
			keywords[name] = values
		}
	}
	add(rapid.OneOf(types.AsAny(), rapid.SliceOfNDistinct(types, 1, 3, rapid.ID).AsAny()), "type")
	add(numbers.AsAny(), "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
	add(rapid.SampledFrom([]any{0.5, 2}), "multipleOf")
	add(rapid.IntRange(0, 2).AsAny(), "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
	add(rapid.SampledFrom([]any{"^a", `\d`, "^.{2}$"}), "pattern")
	add(words, "const")
	add(rapid.SliceOfNDistinct(words, 1, 3, rapid.ID).AsAny(), "enum")
	add(rapid.SliceOfNDistinct(names, 1, 2, rapid.ID).AsAny(), "required")
	if depth > 0 {
		part := rapid.OneOf(plainSchema(depth-1), plainSchema(depth-1), rapid.Bool().AsAny())
		list := rapid.SliceOfN(part, 1, 3).AsAny()
		add(part, "additionalItems", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else")
		add(list, "allOf", "anyOf", "oneOf")
		add(rapid.OneOf(part, list), "items")
		add(rapid.MapOfN(names, part, 1, 3).AsAny(), "properties")
	}
	chosen := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(keywords))), 1, 5)
	return rapid.Custom(func(t *rapid.T) any {
		schema := map[string]any{}
		for _, keyword := range chosen.Draw(t, "keywords") {
			schema[keyword] = keywords[keyword].Draw(t, keyword)
		}
		return schema
	})
}

func TestEnginesAgree(t *testing.T) {
	schemas, values := plainSchema(2), rapid.SliceOfN(anyValue(2), 20, 20)
	rapid.Check(t, func(t *rapid.T) {
		source := string(encode(schemas.Draw(t, "schema")))
		bare, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(source))
		if err != nil {
			t.Skip("only one engine takes a minimum above its maximum")
		}
		plain, full := mustCompile(t, source), mustCompile(t, behindReference(source))
		for _, value := range values.Draw(t, "values") {
			data := encode(value)
			got, want := plain.Validate(data), full.Validate(data)
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("%s on %s: plain says %v, full says %v", source, data, got, want)
			}
			if result, err := bare.Validate(gojsonschema.NewBytesLoader(data)); err != nil || result.Valid() != (want == nil) {
				t.Fatalf("%s on %s: gojsonschema says %v, %v; full says %v", source, data, result, err, want)
			}
		}
	})
}
