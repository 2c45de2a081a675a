package registry_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/arena/arena/registry"
)

func TestCoerce(t *testing.T) {
	const (
		fields = `{"type":"object","properties":{"limit":{"type":"integer"},"ratio":{"type":"number"},"on":{"type":"boolean"},
			"name":{"type":"string"},"any":{},"paths":{"type":"array","items":{"type":"string"}},"inner":{"$ref":"#"},
			"sizes":{"type":"array","items":{"type":["integer","null"]}}}}`
		tagged = `{"oneOf":[{"properties":{"kind":{"const":"count"},"v":{"type":"integer"}}},
			{"properties":{"kind":{"const":"label"},"v":{"type":"string"}}}]}`
		optional = `{"anyOf":[{"$ref":"#/$defs/o"},{"type":"null"}],"$defs":{"o":{"type":"object","properties":{"n":{"type":"integer"}}}}}`
	)
	for _, c := range []struct{ schema, value, want string }{ // an empty want is no change
		{fields, `{"limit":"5"}`, `{"limit":5}`},
		{fields, ` { "name" : "5", "limit" : " -5 " , "any":"5", "z":1.50 }`, `{ "name" : "5", "limit" : -5 , "any":"5", "z":1.50 }`},
		{fields, `{"limit":"5.0","ratio":"1.50","on":"True"}`, `{"limit":5,"ratio":1.50,"on":true}`},
		{fields, `{"limit":"123456789012345678901234567890"}`, `{"limit":123456789012345678901234567890}`},
		{fields, `{"paths":"[\"a.png\",\"1\"]"}`, `{"paths":["a.png","1"]}`},
		{fields, `{"sizes":[1, "2", null, [], "3"]}`, `{"sizes":[1, 2, null, [], 3]}`},
		{fields, `{"on":true,"inner":{"inner":"{\"sizes\":\"[\\\"1\\\"]\"}"}}`, `{"on":true,"inner":{"inner":{"sizes":[1]}}}`},
		{fields, `"{\"l\\u0069mit\":\"5\"}"`, `{"l\u0069mit":5}`},
		{fields, `{"limit":"five","ratio":"NaN","on":"1","paths":"a.png","inner":"[]","name":5}`, ""},
		{fields, `{"limit":"5.5","ratio":"1e9999999","sizes":["007",""],"inner":"{\"a\":1,\"a\":2}"}`, ""},
		{fields, `{"limit":"5"`, ""},
		{optional, `"{\"n\":\"1\"}"`, `{"n":1}`},
		{tagged, `{"kind":"count","v":"1"}`, `{"kind":"count","v":1}`},
		{tagged, `{"kind":"label","v":"1"}`, ""},
		{tagged, `{"v":"1"}`, ""},
		{`{"anyOf":[{"type":"integer"},{"type":"string"}]}`, `"1"`, ""},
		{`{"anyOf":[{"type":"integer"},{"type":"boolean"}]}`, `"false"`, `false`},
		{`{"allOf":[{"type":["string","integer"]},{"type":"number"}]}`, `"1"`, `1`},
		{`{"enum":[1,2]}`, `"2"`, `2`},
		{`{"prefixItems":[{"type":"string"}],"items":{"type":"integer"}}`, `["1","2"]`, `["1",2]`},
		{`{"items":[{"type":"integer"}],"additionalItems":{"type":"boolean"}}`, `["1","true"]`, `[1,true]`},
		{`{"patternProperties":{"^s":{"type":"string"}},"additionalProperties":{"type":"integer"}}`, `{"s":"1","n":"1"}`, `{"s":"1","n":1}`},
	} {
		value := []byte(c.value)
		got := mustCompile(t, c.schema).Coerce(value)
		if string(value) != c.value {
			t.Errorf("%s was overwritten", c.value)
		}
		if c.want == "" && &got[0] != &value[0] || c.want != "" && string(got) != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.value, got, c.want)
		}
	}
}

func TestCoerceLeavesValidValuesAlone(t *testing.T) {
	schemas, values := plainSchema(2), rapid.SliceOfN(anyValue(2), 20, 20)
	rapid.Check(t, func(t *rapid.T) {
		schema := mustCompile(t, string(encode(schemas.Draw(t, "schema"))))
		for _, value := range values.Draw(t, "values") {
			data := encode(value)
			coerced := schema.Coerce(data)
			if registry.CheckJSON(coerced) != nil || schema.Validate(data) == nil && !bytes.Equal(coerced, data) {
				t.Fatalf("%s became %s", data, coerced)
			}
		}
	})
}

func TestCoerceUndoesQuoting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := anyValue(3).Draw(t, "value")
		schema, quoted := quoteSome(t, value)
		if got := mustCompile(t, string(encode(schema))).Coerce(encode(quoted)); !bytes.Equal(got, encode(value)) {
			t.Fatalf("%s became %s, not %s", encode(quoted), got, encode(value))
		}
	})
}

// quoteSome returns a schema of value's types, and value with some parts sent as strings.
func quoteSome(t *rapid.T, value any) (schema map[string]any, quoted any) {
	schema, quoted = map[string]any{"type": "number"}, value
	switch value := value.(type) {
	case nil, string:
		return map[string]any{"type": []string{"string", "null"}}, value
	case bool:
		schema["type"] = "boolean"
	case []any:
		schemas, items := make([]any, len(value)+1), make([]any, len(value))
		for i, item := range value {
			schemas[i], items[i] = quoteSome(t, item)
		}
		schemas[len(value)] = false
		schema, quoted = map[string]any{"type": "array", "prefixItems": schemas}, items
	case map[string]any:
		schemas, members := map[string]any{}, map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			schemas[key], members[key] = quoteSome(t, value[key])
		}
		schema, quoted = map[string]any{"type": "object", "properties": schemas}, members
	}
	if rapid.Bool().Draw(t, "quote") {
		quoted = string(encode(quoted))
	}
	return schema, quoted
}
