package policy

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/runtime/policy/internal/script"
)

// valuesAt returns the values under a name or dotted path, with arrays spread
// out. Letter case is ignored, as it is when a Go tool decodes its arguments.
func valuesAt(value gjson.Result, name string) (values []gjson.Result) {
	value.ForEach(func(key, member gjson.Result) bool {
		n := len(key.Str)
		switch {
		case value.IsArray():
			values = append(values, valuesAt(member, name)...)
		case !value.IsObject():
		case strings.EqualFold(key.Str, name) && member.IsArray():
			values = append(values, member.Array()...)
		case strings.EqualFold(key.Str, name):
			values = append(values, member)
		case n < len(name) && name[n] == '.' && strings.EqualFold(key.Str, name[:n]):
			values = append(values, valuesAt(member, name[n+1:])...)
		}
		return true
	})
	return values
}

// argumentTest compiles one entry of [Rule.Args]. If narrow, every value under
// the name must match, in its type too; otherwise any may, by its text.
func argumentTest(name string, want any, narrow bool) (func(*call) bool, error) {
	encoded, err := json.Marshal(want)
	if err != nil {
		return nil, err
	}
	var tests []func(gjson.Result) bool
	for _, choice := range gjson.ParseBytes(encoded).Array() {
		test, err := valueTest(choice, narrow)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	if tests == nil {
		return nil, errors.New(emptyList)
	}
	matches := func(value gjson.Result) bool {
		return slices.ContainsFunc(tests, func(test func(gjson.Result) bool) bool { return test(value) })
	}
	return func(c *call) bool {
		values := c.argument(name)
		if narrow {
			return len(values) > 0 && !slices.ContainsFunc(values, func(value gjson.Result) bool { return !matches(value) })
		}
		return slices.ContainsFunc(values, matches)
	}, nil
}

func valueTest(want gjson.Result, narrow bool) (func(gjson.Result) bool, error) {
	const exactFloats = 1 << 53
	switch want.Type {
	case gjson.String:
		matches, err := script.CompileGlob(want.Str)
		return func(got gjson.Result) bool {
			if got.Type == gjson.String {
				return matches(got.Str)
			}
			return !narrow && matches(got.Raw)
		}, err
	case gjson.Number, gjson.True, gjson.False:
		return func(got gjson.Result) bool {
			if got.Type != want.Type {
				return !narrow && got.Str == want.Raw
			}
			return got.Num == want.Num && (!narrow || math.Abs(got.Num) < exactFloats || got.Raw == want.Raw)
		}, nil
	}
	return nil, errors.New("a value must be text, a number, true or false; reach into an object with a dotted name")
}
