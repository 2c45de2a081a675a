package registry_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

func mustCompile(t interface{ Fatalf(string, ...any) }, schema string) *registry.Schema {
	compiled, err := registry.Compile(json.RawMessage(schema))
	if err != nil {
		t.Fatalf("%.300s: %v", schema, err)
	}
	return compiled
}

func TestNoSchemaAcceptsEverything(t *testing.T) {
	for _, source := range []string{"", " \n", "null"} {
		schema := mustCompile(t, source)
		if schema != nil || schema.Validate([]byte(`"5"`)) != nil || string(schema.Coerce([]byte(`"5"`))) != `"5"` {
			t.Errorf("%q is not the nil schema", source)
		}
	}
}

func TestValidateSaysWhatIsWanted(t *testing.T) {
	const shapes = `{"oneOf":[
		{"properties":{"kind":{"const":"circle"},"radius":{"type":"number"}},"required":["kind","radius"]},
		{"properties":{"kind":{"const":"box"},"w":{"type":"number"}},"required":["kind","w","h"]}]}`
	for _, c := range []struct{ schema, good, bad, message string }{
		{`{"type":"object"}`, `{}`, `[]`, `must be an object, not an array`},
		{`{"properties":{"limit":{"type":"integer"}}}`, `{"limit":5}`, `{"limit":"five"}`, `limit: must be an integer, not a string`},
		{`{"required":["b","a"]}`, `{"a":1,"b":1}`, `{}`, `a: is required; b: is required`},
		{`{"additionalProperties":false}`, `{}`, `{"a.b":1}`, `["a.b"]: is not a known field`},
		{`{"properties":{"a":{"properties":{"0":{"items":{"minimum":0.5}}}}}}`, `{}`, `{"a":{"0":[1,1,0]}}`, `a.0[2]: must be at least 0.5`},
		{`{"maximum":9007199254740992}`, `9007199254740992`, `9007199254740993`, `must be at most 9007199254740992`},
		{`{"const":9007199254740993}`, `9007199254740993`, `9007199254740992`, `must be 9007199254740993`},
		{`{"exclusiveMinimum":1,"exclusiveMaximum":3}`, `2`, `1`, `must be greater than 1`},
		{`{"exclusiveMaximum":3,"multipleOf":0.1}`, `0.3`, `3.01`, `must be a multiple of 0.1; must be less than 3`},
		{`{"enum":["<a>","b",null]}`, `null`, `"c"`, `must be "<a>", "b" or null`},
		{`{"minLength":1,"maxLength":2}`, `"中文"`, `""`, `must have at least 1 character`},
		{`{"maxLength":2,"pattern":"^a"}`, `"a"`, `"bbb"`, `must have at most 2 characters; must match the pattern ^a`},
		{`{"pattern":"^(?!\\.)\\p{L}+$"}`, `"é"`, `".a"`, `must match the pattern ^(?!\.)\p{L}+$`},
		{`{"pattern":"^(?!-)[\\w\\_\\@]+$"}`, `"a@"`, `"-"`, `must match the pattern ^(?!-)[\w\_\@]+$`},
		{`{"format":"date"}`, `"2024-02-29"`, `"2023-02-29"`, `must be a valid date`},
		{`{"$schema":"https://json-schema.org/draft/2020-12/schema","format":"date","maxLength":4}`, `"soon"`, `"later"`, `must have at most 4 characters`},
		{`{"$schema":"http://json-schema.org/draft-04/schema#","minimum":1,"exclusiveMinimum":true}`, `2`, `1`, `must be greater than 1`},
		{`{"minItems":1,"contains":{"const":"a"}}`, `["a"]`, `[]`, `must have at least 1 item; must have at least 1 item of the required kind`},
		{`{"maxItems":1,"uniqueItems":true}`, `[0]`, `[0,0.0]`, `must have at most 1 item; must not repeat an item, but [0] and [1] are equal`},
		{`{"items":[{"type":"string"}],"additionalItems":false}`, `["a"]`, `[1,2]`, `has 1 item too many; [0]: must be a string, not a number`},
		{`{"prefixItems":[{"type":"string"}],"items":false}`, `["a"]`, `["a",2]`, `[1]: is not allowed`},
		{`{"allOf":[{"properties":{"a":true}}],"unevaluatedProperties":false}`, `{"a":1}`, `{"b":1}`, `b: is not allowed`},
		{`{"dependentRequired":{"a":["b"]}}`, `{}`, `{"a":1}`, `b: is required when "a" is given`},
		{`{"items":{"propertyNames":{"maxLength":1}}}`, `[{"a":1}]`, `[{"ab":1},{}]`, `[0].ab: its name must have at most 1 character`},
		{`{"$ref":"#/$defs/n","maximum":3,"$defs":{"n":{"type":"integer"}}}`, `3`, `4`, `must be at most 3`},
		{`{"type":"object","properties":{"next":{"$ref":"#"}}}`, `{"next":{}}`, `{"next":{"next":1}}`, `next.next: must be an object, not a number`},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, `null`, `1`, `must be a string or null, not a number`},
		{`{"anyOf":[{"type":"null"},{"type":"integer","minimum":2}]}`, `2`, `1`, `must be at least 2`},
		{shapes, `{"kind":"circle","radius":1}`, `{"kind":"box","radius":1}`, `h: is required; w: is required`},
		{shapes, `{"kind":"box","w":1,"h":1}`, `{"kind":"dot","radius":1}`, `kind: must be "circle" or "box"`},
		{`{"oneOf":[{"minimum":1},{"maximum":3}]}`, `0`, `2`, `must fit exactly one of the allowed forms, but fits several`},
		{`{"not":{"const":"a"}}`, `"b"`, `"a"`, `has a form that is ruled out`},
		{`{"if":{"required":["a"]},"then":{"minProperties":2}}`, `{}`, `{"a":1}`, `must have at least 2 fields`},
	} {
		schema := mustCompile(t, c.schema)
		if err := schema.Validate([]byte(c.good)); err != nil {
			t.Errorf("%s refuses %s: %v", c.schema, c.good, err)
		}
		if err := arenaerr.From(schema.Validate([]byte(c.bad)), ""); err == nil || err.Code != arenaerr.Validation || err.Message != c.message {
			t.Errorf("%s on %s:\n got %v\nwant %s", c.schema, c.bad, err, c.message)
		}
	}
}

func TestValidateKeepsItsMessageShort(t *testing.T) {
	schema := mustCompile(t, `{"properties":{"rows":{"items":{"enum":[`+joined(`"v%d"`, 500)+`]}}},"additionalProperties":false}`)
	err := wantError(t, schema.Validate([]byte(`{"rows":["v0","v1",`+joined(`%d`, 5000)+`]}`)), arenaerr.Validation, "or another allowed value; and more")
	if len(err.Message) > 1000 || err.Context["field"] != "rows[2]" || !strings.Contains(err.Message, "rows[6]") {
		t.Errorf("field %v, message %s", err.Context["field"], err.Message)
	}
	huge := strings.Repeat("长", 100_000)
	err = wantError(t, schema.Validate([]byte(`{"`+huge+`":1,"rows":["`+huge+`"]}`)), arenaerr.Validation, "长…: is not a known field")
	if len(err.Message) > 1000 {
		t.Errorf("the message has %d bytes", len(err.Message))
	}
}

func TestCompileRefuses(t *testing.T) {
	chain := `"d100":{}`
	for i := range 100 {
		chain += fmt.Sprintf(`,"d%d":{"$ref":"#/$defs/d%d"}`, i, i+1)
	}
	for _, c := range []struct{ schema, text string }{
		{`{"type":`, "not valid JSON"},
		{`"object"`, "must be a boolean or an object"},
		{`{"properties":{"a":{"type":"int"}}}`, `properties.a.type: must be "array", "boolean"`},
		{`{"required":true}`, "required: must be an array"},
		{`{"pattern":"("}`, "pattern: must be a valid regex"},
		{`{"maximum":1e9999999}`, "64-bit float"},
		{`{"$ref":"#/$defs/gone"}`, "#/$defs/gone"},
		{`{"$ref":"other.json"}`, `"other.json"`},
		{`{"$ref":"#"}`, `"#" refers to itself`},
		{`{"not":{"$ref":"#"}}`, "refers to itself"},
		{`{"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"$ref":"#/$defs/b"},"b":{"allOf":[{"$ref":"#/$defs/a"}]}}}`, "refers to itself"},
		{`{"$ref":"#/$defs/d0","$defs":{` + chain + `}}`, "more than 64 references"},
		{nested(`{"items":`, "{}", "}", 200), "128 levels"},
		{`{"description":"` + strings.Repeat("a", 1<<20) + `"}`, "the limit is 1048576"},
		{`{"properties":{` + joined(`"p%d":{}`, 5000) + `}}`, "the limit is 5000"},
	} {
		t.Run(fmt.Sprintf("%.40s", c.schema), func(t *testing.T) {
			_, err := registry.Compile([]byte(c.schema))
			wantError(t, err, arenaerr.Configuration, c.text)
		})
	}
}

func TestNothingIsLoaded(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{server.URL, "file:///" + strings.TrimPrefix(filepath.ToSlash(file), "/")} {
		for _, format := range []string{`{"$ref":%q}`, `{"$schema":%q}`, `{"$id":%q,"items":{"$ref":"/schema2.json"}}`} {
			_, err := registry.Compile(fmt.Appendf(nil, format, address))
			wantError(t, err, arenaerr.Configuration, "never loaded")
		}
		mustCompile(t, fmt.Sprintf(`{"default":{"$ref":%q}}`, address))
	}
}

func TestValidateEndsOnCostlyInput(t *testing.T) {
	doubling := `"d30":{}`
	for i := range 30 {
		doubling += fmt.Sprintf(`,"d%d":{"allOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	backtracks := `"` + strings.Repeat("a", 60) + `!"`
	for name, c := range map[string]struct {
		schema, value string
		code          arenaerr.Code
		text          string
	}{
		"huge number":          {`{"maximum":1}`, `1e9999999`, arenaerr.Validation, "64-bit float"},
		"nested repeats":       {`{"pattern":"^(a+)+$"}`, backtracks, arenaerr.Validation, "must match"},
		"backtracking negated": {`{"not":{"pattern":"^(?=a)(a|aa)+\\1$"}}`, backtracks, arenaerr.Limit, "matching the pattern"},
		"doubling references":  {`{"$ref":"#/$defs/d0","$defs":{` + doubling + `}}`, `1`, arenaerr.Limit, "too much work"},
		"doubling by level": {
			`{"type":"array","anyOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`,
			nested("[", `"x"`, "]", 100), arenaerr.Limit, "too much work",
		},
		"doubling behind a dynamic anchor": {
			`{"$ref":"inner","$defs":{` + doubling + `,"a/b c":{"$dynamicAnchor":"x","$ref":"#/$defs/d0"},
				"inner":{"$id":"inner","items":{"$dynamicRef":"#x"},"$defs":{"x":{"$dynamicAnchor":"x"}}}}}`,
			`[1]`, arenaerr.Limit, "too much work",
		},
	} {
		t.Run(name, func(t *testing.T) {
			schema := mustCompile(t, c.schema)
			wantError(t, schema.Validate([]byte(c.value)), c.code, c.text)
			if coerced := schema.Coerce([]byte(c.value)); string(coerced) != c.value {
				t.Errorf("coerced to %s", coerced)
			}
		})
	}
}

func TestLargeValuesValidateInParallel(t *testing.T) {
	schema := mustCompile(t, `{"items":{"properties":{"id":{"type":"integer"},"name":{"type":"string"}},"required":["id"]}}`)
	rows := joined(`{"id":%[1]d,"name":"row %[1]d"}`, 3000)
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			if err := schema.Validate([]byte("[" + rows + "]")); err != nil {
				t.Error(err)
			}
			if err := schema.Validate([]byte("[" + rows + ",{}]")); fmt.Sprint(err) != "[3000].id: is required" {
				t.Errorf("got %v", err)
			}
		})
	}
	group.Wait()
}

const smallSchema = `{"type":"object","required":["path"],"additionalProperties":false,"properties":{
	"path":{"type":"string","minLength":1},"offset":{"type":"integer"},"limit":{"type":"integer","maximum":2000},
	"raw":{"type":"boolean"},"note":{"type":"string"}}}`

var smallValue = []byte(`{"path":"src/main.go","offset":10,"limit":200,"raw":false,"note":"why"}`)

func BenchmarkValidate(b *testing.B) {
	for name, source := range map[string]string{"plain": smallSchema, "referring": behindReference(smallSchema)} {
		b.Run(name, func(b *testing.B) {
			schema := mustCompile(b, source)
			b.ReportAllocs()
			for b.Loop() {
				if err := schema.Validate(smallValue); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	for name, source := range map[string]string{"small": smallSchema, "widest": `{"properties":{` + joined(`"p%d":{}`, 4990) + `}}`} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustCompile(b, source)
			}
		})
	}
}
