package model

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Past these limits a schema is cut down to its type and description. The
// pipeline validates against the original, so the cleaned copy may allow more.
const (
	maxSchemaDepth = 16
	maxSchemaWork  = 256 << 10 // bytes of definitions inlined into one tool
)

const claudeNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

var schemaTypes = []string{"object", "array", "string", "number", "integer", "boolean", "null"}

// cleanSchema returns a tool's parameters in the part of JSON Schema that
// providers agree on. Properties keep their order, which models follow.
func cleanSchema(parameters json.RawMessage, forClaude bool) string {
	c := schemaCleaner{}
	if json.Valid(parameters) {
		c.root = gjson.Parse(strings.ToValidUTF8(string(parameters), "\uFFFD"))
	}
	node := c.flatten(c.root, []string{"#"})
	// The top has to be a plain object, so it offers the properties of all its alternatives.
	for _, alternative := range node.alternatives() {
		for _, property := range c.flatten(alternative, node.refs).properties {
			node.properties.add(property.name, property.value)
		}
	}
	node.keywords = slices.DeleteFunc(node.keywords, func(m member) bool {
		return m.name != "description" && m.name != "additionalProperties" && m.name != "patternProperties"
	})
	node.keywords.add("type", gjson.Parse(`"object"`))
	if forClaude {
		c.describeOddProperties(node)
	}
	return c.write(node, 0)
}

// describeOddProperties moves to the description each parameter whose name, such as
// $filter or ids[], makes Anthropic refuse the whole request. The model still writes
// the real name, so no arguments need translating.
func (c *schemaCleaner) describeOddProperties(node *schemaNode) {
	var lines []string
	node.properties = slices.DeleteFunc(node.properties, func(property member) bool {
		if name := property.name; name != "" && len(name) <= maxToolName && strings.Trim(name, claudeNameCharacters) == "" {
			return false
		}
		need := "optional"
		if slices.Contains(node.required, property.name) {
			need = "required"
		}
		lines = append(lines, quote(property.name)+" ("+need+"): "+c.write(c.flatten(property.value, node.refs), 1))
		return true
	})
	if lines != nil {
		text := node.keywords.get("description").Str + "\nIt has these properties too, under exactly these names:\n" + strings.Join(lines, "\n")
		node.keywords = members{{"type", node.keywords.get("type")}, {"description", gjson.Parse(quote(strings.TrimSpace(text)))}}
	}
}

type member struct {
	name  string
	value gjson.Result
}

// members is a JSON object in its written order.
type members []member

func (m members) get(name string) gjson.Result {
	if i := slices.IndexFunc(m, func(x member) bool { return x.name == name }); i >= 0 {
		return m[i].value
	}
	return gjson.Result{}
}

// add keeps a name's first value.
func (m *members) add(name string, value gjson.Result) {
	if !m.get(name).Exists() {
		*m = append(*m, member{name, value})
	}
}

// schemaNode is a schema with its $ref and allOf merged in.
type schemaNode struct {
	keywords, properties members
	required             []string
	refs                 []string // the references that led here
	recursive            bool     // it is the third copy of one of them; two show the pattern
}

func (n *schemaNode) alternatives() []gjson.Result {
	for _, name := range []string{"anyOf", "oneOf"} {
		if list := n.keywords.get(name); list.IsArray() {
			return list.Array()
		}
	}
	return nil
}

// types returns the declared types that exist, or else the one that the keywords imply.
func (n *schemaNode) types() (types []string) {
	for _, declared := range n.keywords.get("type").Array() {
		if name := strings.ToLower(declared.Str); slices.Contains(schemaTypes, name) && !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	values := n.values()
	switch {
	case len(types) > 0:
		return types
	case len(n.properties) > 0:
		return []string{"object"}
	case n.keywords.get("items").Exists() || n.keywords.get("prefixItems").Exists():
		return []string{"array"}
	case len(values) > 0 && !slices.ContainsFunc(values, func(raw string) bool { return raw[0] != '"' }):
		return []string{"string"}
	}
	return nil
}

// values returns the JSON of what enum or const allows.
func (n *schemaNode) values() (values []string) {
	if only := n.keywords.get("const"); only.Exists() {
		return []string{only.Raw}
	}
	if list := n.keywords.get("enum"); list.IsArray() {
		for _, value := range list.Array() {
			values = append(values, value.Raw)
		}
	}
	return values
}

type schemaCleaner struct {
	root gjson.Result
	work int
}

func (c *schemaCleaner) flatten(schema gjson.Result, refs []string) *schemaNode {
	node := &schemaNode{refs: slices.Clip(refs)}
	c.merge(node, schema, refs, 0)
	return node
}

func (c *schemaCleaner) merge(node *schemaNode, schema gjson.Result, outer []string, depth int) {
	if !schema.IsObject() || depth > maxSchemaDepth {
		return
	}
	var bases []gjson.Result
	var ref string
	for key, value := range schema.ForEach {
		switch {
		case key.Str == "$ref":
			ref = value.Str
		case key.Str == "allOf":
			bases = value.Array()
		case key.Str == "properties" && value.IsObject():
			for name, property := range value.ForEach {
				node.properties.add(name.Str, property)
			}
		case key.Str == "required":
			for _, name := range value.Array() {
				node.required = append(node.required, name.Str)
			}
		default:
			node.keywords.add(key.Str, value)
		}
	}
	if ref != "" && c.work < maxSchemaWork {
		target := c.resolve(ref)
		c.work += len(ref) + len(target.Raw)
		if first := slices.Index(outer, ref); first >= 0 && slices.Contains(outer[first+1:], ref) {
			node.recursive = true
		}
		node.refs = append(node.refs, ref)
		c.merge(node, target, outer, depth+1)
	}
	for _, base := range bases {
		c.merge(node, base, outer, depth+1)
	}
}

// resolve follows a JSON Pointer within the schema. Any other reference finds nothing.
func (c *schemaCleaner) resolve(ref string) gjson.Result {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return gjson.Result{}
	}
	at := c.root
	for _, step := range steps[1:] {
		at = at.Get(gjson.Escape(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")))
	}
	return at
}

func (c *schemaCleaner) write(node *schemaNode, depth int) string {
	var out []string
	put := func(name, value string) { out = append(out, quote(name)+":"+value) }
	child := func(schema gjson.Result) string { return c.write(c.flatten(schema, node.refs), depth+1) }
	cut := depth > 0 && (node.recursive || depth >= maxSchemaDepth)

	types := node.types()
	if len(types) == 1 {
		put("type", quote(types[0]))
	} else if len(types) > 1 {
		put("type", array(types, quote))
	}
	for _, keyword := range node.keywords {
		if keepsKeyword(keyword.name, keyword.value) && (!cut || keyword.name == "description") {
			put(keyword.name, keyword.value.Raw)
		}
	}
	if values := node.values(); len(values) > 0 {
		put("enum", "["+strings.Join(values, ",")+"]")
	}
	if slices.Contains(types, "array") {
		items := node.keywords.get("items")
		if cut || node.keywords.get("prefixItems").Exists() {
			items = gjson.Result{}
		}
		put("items", child(items))
	}
	if alternatives := node.alternatives(); len(alternatives) > 0 && !cut {
		put("anyOf", array(alternatives, child))
	}
	if slices.Contains(types, "object") && !cut {
		out = append(out, objectKeywords(node, child)...)
	}
	return "{" + strings.Join(out, ",") + "}"
}

func objectKeywords(node *schemaNode, child func(gjson.Result) string) []string {
	var properties, required []string
	for _, property := range node.properties {
		properties = append(properties, quote(property.name)+":"+child(property.value))
		if slices.Contains(node.required, property.name) {
			required = append(required, property.name)
		}
	}
	out := []string{`"properties":{` + strings.Join(properties, ",") + "}"}
	if len(required) > 0 {
		out = append(out, `"required":`+array(required, quote))
	}
	switch others := node.keywords.get("additionalProperties"); {
	case node.keywords.get("patternProperties").Exists(): // is dropped, and its names must stay allowed
	case others.IsBool():
		out = append(out, `"additionalProperties":`+others.Raw)
	case others.IsObject():
		out = append(out, `"additionalProperties":`+child(others))
	}
	return out
}

// keepsKeyword reports whether a keyword that holds no schema goes to the provider as it is.
func keepsKeyword(name string, value gjson.Result) bool {
	switch name {
	case "default":
		return true
	case "description", "title", "format":
		return value.Type == gjson.String
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return value.Type == gjson.Number
	case "minLength", "maxLength", "minItems", "maxItems":
		_, err := strconv.ParseUint(value.Raw, 10, 63)
		return err == nil
	case "pattern": // providers compile it, each in a dialect of its own
		_, err := regexp.Compile(value.Str)
		return value.Type == gjson.String && err == nil && !strings.Contains(strings.ToLower(value.Str), `\p`)
	}
	return false
}

func array[T any](items []T, encode func(T) string) string {
	encoded := make([]string, len(items))
	for i, item := range items {
		encoded[i] = encode(item)
	}
	return "[" + strings.Join(encoded, ",") + "]"
}
