package registry

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
)

// Coerce repairs a slip that models often make: sending a number, boolean, array
// or object as a string. A string is converted, at any depth, when the schema
// allows no string in that place and the text parses as a type that it does
// allow. All else keeps its bytes, and value itself is returned when nothing
// changes. The result may still be invalid, so validate it.
func (s *Schema) Coerce(value json.RawMessage) (coerced json.RawMessage) {
	if s == nil || CheckJSON(value) != nil {
		return value
	}
	defer func() {
		if recover() != nil {
			coerced = value // over budget; the caller has the original's error to show
		}
	}()
	var c coercer
	c.budget.reset(len(value))
	if text, changed := c.coerce(s.full.root, gjson.Parse(strings.TrimSpace(string(value))), 0); changed {
		return json.RawMessage(text)
	}
	return value
}

// coercer walks a value beside its schema. A nil schema allows anything.
type coercer struct{ budget budget }

func (c *coercer) coerce(s *jsonschema.Schema, value gjson.Result, depth int) (text string, changed bool) {
	if s == nil || depth > maxDepth {
		return value.Raw, false
	}
	if value.Type == gjson.String && !c.allows(s, "string") {
		value, changed = c.unquote(s, value)
	}
	if value.Type != gjson.JSON {
		return value.Raw, changed
	}
	var out strings.Builder
	copied, index := 0, 0
	value.Index = 0 // ForEach counts offsets from it
	parent := newContainer(value)
	value.ForEach(func(key, part gjson.Result) bool {
		if part.Type == gjson.String || part.Type == gjson.JSON {
			if text, ok := c.coerce(c.partSchema(s, parent, key.Str, index), part, depth+1); ok {
				out.WriteString(value.Raw[copied:part.Index])
				out.WriteString(text)
				copied = part.Index + len(part.Raw)
			}
		}
		index++
		return true
	})
	if copied == 0 {
		return value.Raw, changed
	}
	return out.String() + value.Raw[copied:], true
}

// unquote returns what the string holds, if s allows a value of that type.
func (c *coercer) unquote(s *jsonschema.Schema, quoted gjson.Result) (gjson.Result, bool) {
	text := strings.TrimSpace(quoted.Str)
	if text == "True" || text == "False" { // as Python writes them
		text = strings.ToLower(text)
	}
	if CheckJSON([]byte(text)) != nil {
		return quoted, false
	}
	switch inner := gjson.Parse(text); {
	case inner.IsObject() && c.allows(s, "object"),
		inner.IsArray() && c.allows(s, "array"),
		inner.IsBool() && c.allows(s, "boolean"),
		inner.Type == gjson.Number && c.allows(s, "number"):
		return inner, true
	case inner.Type == gjson.Number && c.allows(s, "integer"):
		// Written out in digits, since Go decodes no integer from 5.0 or 1e3.
		if number, ok := new(big.Rat).SetString(text); ok && number.IsInt() {
			return gjson.Parse(number.Num().String()), true
		}
	}
	return quoted, false
}

// allows reports whether s may accept some value of the named type.
func (c *coercer) allows(s *jsonschema.Schema, typeName string) bool {
	return c.holds(s, func(s *jsonschema.Schema) bool { return ownKeywordsAllow(s, typeName) })
}

// holds applies test to s and, by their logic, to the schemas that s combines.
func (c *coercer) holds(s *jsonschema.Schema, test func(*jsonschema.Schema) bool) bool {
	if s == nil {
		return true
	}
	c.budget.spend(1)
	holds := func(s *jsonschema.Schema) bool { return c.holds(s, test) }
	return test(s) && holds(s.Ref) && every(s.AllOf, holds) &&
		(len(s.AnyOf) == 0 || slices.ContainsFunc(s.AnyOf, holds)) &&
		(len(s.OneOf) == 0 || slices.ContainsFunc(s.OneOf, holds))
}

// partSchema returns a schema for one member or item of parent. It mirrors the
// combinations in s, less the alternatives that parent cannot be meant for.
func (c *coercer) partSchema(s *jsonschema.Schema, parent container, key string, index int) *jsonschema.Schema {
	c.budget.spend(1)
	var all []*jsonschema.Schema
	if parent.members != nil {
		all = memberSchemas(s, key)
	} else {
		all = itemSchemas(s, index)
	}
	for _, also := range appendSchemas(nil, s.Ref, s.AllOf) {
		all = appendSchemas(all, c.partSchema(also, parent, key, index))
	}
	for _, alternatives := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
		var either []*jsonschema.Schema
		for _, alternative := range alternatives {
			if c.holds(alternative, parent.couldFit) {
				either = append(either, c.partSchema(alternative, parent, key, index))
			}
		}
		if len(either) > 0 && !slices.Contains(either, nil) {
			all = append(all, combine(either, &jsonschema.Schema{AnyOf: either}))
		}
	}
	return combine(all, &jsonschema.Schema{AllOf: all})
}

// combine returns combination, or something simpler that means the same.
func combine(parts []*jsonschema.Schema, combination *jsonschema.Schema) *jsonschema.Schema {
	switch {
	case len(parts) == 0:
		return nil
	case every(parts, func(s *jsonschema.Schema) bool { return s == parts[0] }):
		return parts[0]
	default:
		return combination
	}
}

func memberSchemas(s *jsonschema.Schema, key string) []*jsonschema.Schema {
	found := appendSchemas(nil, s.Properties[key])
	for pattern, schema := range s.PatternProperties {
		linear, ok := pattern.(*regexp.Regexp)
		if !ok {
			return appendSchemas(nil, s.Properties[key]) // no repair is worth backtracking for
		}
		if linear.MatchString(key) {
			found = append(found, schema)
		}
	}
	if len(found) > 0 {
		return found
	}
	if allowed, ok := s.AdditionalProperties.(bool); ok {
		return []*jsonschema.Schema{{Bool: &allowed}}
	}
	return appendSchemas(nil, s.AdditionalProperties)
}

func itemSchemas(s *jsonschema.Schema, index int) []*jsonschema.Schema {
	leading, rest := s.PrefixItems, []any{s.Items, s.Items2020}
	if tuple, ok := s.Items.([]*jsonschema.Schema); ok {
		leading, rest = tuple, []any{s.AdditionalItems}
	}
	if index < len(leading) {
		return []*jsonschema.Schema{leading[index]}
	}
	return appendSchemas(nil, rest...)
}

// container is an object or an array whose parts are being coerced.
type container struct {
	members map[string]gjson.Result // nil for an array
}

func newContainer(value gjson.Result) container {
	if value.IsObject() {
		return container{value.Map()}
	}
	return container{}
}

// couldFit is false when s's own keywords refuse the container for a reason that
// coercion cannot cure: its type, a missing field, or another alternative's tag.
func (c container) couldFit(s *jsonschema.Schema) bool {
	if c.members == nil {
		return ownKeywordsAllow(s, "array")
	}
	for name, property := range s.Properties {
		tags, member := fixedValues(property), c.members[name]
		if member.Type == gjson.String && len(tags) > 0 && every(tags, isString) && !slices.Contains(tags, any(member.Str)) {
			return false
		}
	}
	return ownKeywordsAllow(s, "object") && every(s.Required, func(name string) bool { return c.members[name].Exists() })
}

func ownKeywordsAllow(s *jsonschema.Schema, typeName string) bool {
	if s.Bool != nil {
		return *s.Bool
	}
	covers := func(name string) bool { return name == typeName || name == "number" && typeName == "integer" }
	if s.Types != nil && !slices.ContainsFunc(s.Types.ToStrings(), covers) {
		return false
	}
	values := fixedValues(s)
	return values == nil || slices.ContainsFunc(values, func(value any) bool { return covers(typeOf(value)) })
}

// fixedValues returns the only values that s allows, or nil if it lists none.
func fixedValues(s *jsonschema.Schema) []any {
	switch {
	case s.Const != nil:
		return []any{*s.Const}
	case s.Enum != nil:
		return s.Enum.Values
	default:
		return nil
	}
}

func isString(value any) bool { return typeOf(value) == "string" }

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	default:
		return "null"
	}
}
