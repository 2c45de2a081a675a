package registry_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

// wantError fails unless err has the code and its message contains the text. It returns a copy.
func wantError(t *testing.T, err error, code arenaerr.Code, text string) arenaerr.Error {
	t.Helper()
	coded, ok := errors.AsType[*arenaerr.Error](err)
	if !ok || coded.Code != code || !strings.Contains(coded.Message, text) {
		t.Fatalf("got %#.300v, want a %s error that says %q", err, code, text)
	}
	return *coded
}

func nested(open, inner, closing string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
}

// joined fills format's %[1]d with each number below count.
func joined(format string, count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

func TestCheckJSONAccepts(t *testing.T) {
	for _, value := range []string{
		`null`, ` true `, "{\r\n\t\"a\" : [ 1 , {} , [] ] }\r\n", `"\u00e9\n\/ 中文 \ud83d\ude00"`, "\"\uFFFD\"",
		`-0`, `0.0e0`, `1.7976931348623157e308`, `5e-324`, `1E+2`, `123456789012345678901234567890`,
		`{"a":{"a":1},"A":2,"":3}`, `[{"a":1},{"a":1}]`,
		nested("[", "", "]", 128), "{" + joined(`"k%d":0`, 100_000) + "}",
	} {
		if err := registry.CheckJSON([]byte(value)); err != nil {
			t.Errorf("%.60s: %v", value, err)
		}
	}
}

func TestCheckJSONRefuses(t *testing.T) {
	for text, values := range map[string][]string{
		"ends too early":  {``, ` `, `{`, `{"a":`, `[1,`, `"a`, `"\`, `"\u12`, `tru`, `-`, `1.`, `1e`},
		"unexpected":      {`{,}`, `[1,]`, `{"a":1,}`, `{a:1}`, `{"a" 1}`, `01`, `+1`, `.5`, `1 2`, `NaN`, `"\x"`, "\"\n\"", "1\x00"},
		"byte order mark": {"\uFEFF{}"},
		"not UTF-8":       {"\"\xff\"", "{\"\xc3\":1}"},
		"64-bit float": {
			`1e9999999`, `-1e309`, `1e-400`, `0e999999`, `1e99999999999999999999`,
			strings.Repeat("9", 309), "1." + strings.Repeat("0", 600),
		},
		"appears twice": {
			`{"a":1,"a":2}`, `{"a":1,"\u0061":2}`, `{"/":1,"\/":2}`, `{"😀":1,"\ud83d\ude00":2}`, `{"\ud800":1,"\udc00":2}`,
			`[{"x":{"a":1,"b":{},"a":2}}]`, "{" + joined(`"k%d":0`, 99) + `,"k0":1}`, "{" + joined(`"k%d":0`, 99) + `,"k98":1}`,
		},
	} {
		for _, value := range values {
			t.Run(fmt.Sprintf("%.30q", value), func(t *testing.T) {
				wantError(t, registry.CheckJSON([]byte(value)), arenaerr.Validation, text)
			})
		}
	}
	for _, value := range []string{nested("[", "", "]", 129), nested(`{"a":`, "1", "}", 20_000)} {
		wantError(t, registry.CheckJSON([]byte(value)), arenaerr.Limit, "128 levels")
	}
}

func TestCheckJSONDoesNotAllocateForSmallInput(t *testing.T) {
	value := []byte(`{"path":"a\tb/é.txt","limit":1.5e3,"flags":[true,null,{"deep":-1}]}`)
	if allocations := testing.AllocsPerRun(100, func() { _ = registry.CheckJSON(value) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzCheckJSON(f *testing.F) {
	f.Add([]byte(`{"a":[1,-2.5e+3,true,false,null],"b\u0041":"\"\\é"}`))
	f.Fuzz(func(t *testing.T, value []byte) { checkSyntaxVerdict(t, value) })
}

func TestCheckJSONAgreesWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := encode(anyValue(3).Draw(t, "value"))
		for at := range value {
			damaged := append([]byte(nil), value...)
			damaged[at] = rapid.SampledFrom([]byte("{}[]\",:\\ -.0eEu\x00\xff")).Draw(t, "byte")
			checkSyntaxVerdict(t, damaged)
			checkSyntaxVerdict(t, value[:at+1])
		}
	})
}

func checkSyntaxVerdict(t interface{ Fatalf(string, ...any) }, value []byte) {
	err, valid := registry.CheckJSON(value), json.Valid(value) && utf8.Valid(value)
	if err == nil && !valid || err != nil && valid && strings.Contains(err.Error(), "not valid JSON:") {
		t.Fatalf("%q: got %v, but encoding/json says valid is %t", value, err, valid)
	}
}

func BenchmarkCheckJSON(b *testing.B) {
	for name, value := range map[string][]byte{"small": smallValue, "wide": []byte("{" + joined(`"k%d":0`, 100_000) + "}")} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(value)))
			for b.Loop() {
				if err := registry.CheckJSON(value); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
