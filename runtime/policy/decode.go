package policy

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

// decoder turns a file's syntax into rules, and keeps the first mistake.
type decoder struct {
	file   string
	err    error
	keys   []map[string]*ast.MappingValueNode // of each rule
	starts []int                              // the line of each rule
}

func line(node ast.Node) int { return node.GetToken().Position.Line }

func (d *decoder) refuse(node ast.Node, format string, args ...any) {
	if d.err == nil {
		d.err = refusal(d.file, line(node), format, args...)
	}
}

func (d *decoder) rules(root ast.Node) (rules []Rule) {
	for _, entry := range d.entries(root, `the file must start with "rules:"`) {
		if key := keyOf(entry); key != "rules" {
			d.refuse(entry.Key, `unknown key %q; the file has only "rules"`, key)
		}
		switch list := entry.Value.(type) {
		case *ast.NullNode: // every rule is commented out
		case *ast.SequenceNode:
			for _, item := range list.Values {
				rules = append(rules, d.rule(item))
			}
		default:
			d.refuse(entry.Key, `rules must be a list: start each rule with "- "`)
		}
	}
	return rules
}

func (d *decoder) rule(node ast.Node) Rule {
	rule := Rule{File: d.file, Line: line(node)}
	keys := map[string]*ast.MappingValueNode{}
	d.keys, d.starts = append(d.keys, keys), append(d.starts, rule.Line)
	for _, entry := range d.entries(node, "a rule must have keys, such as name, effect and tools") {
		keys[keyOf(entry)] = entry
		d.field(&rule, entry)
	}
	return rule
}

func (d *decoder) field(rule *Rule, entry *ast.MappingValueNode) {
	switch key := keyOf(entry); key {
	case "name":
		rule.Name = d.text(key, entry.Value)
	case "effect":
		rule.Effect = runtime.Effect(strings.ToLower(strings.TrimSpace(d.text(key, entry.Value))))
	case "reason":
		rule.Reason = strings.TrimSpace(d.text(key, entry.Value))
	case "tools":
		rule.Tools = d.texts(entry)
	case "origins":
		for _, origin := range d.texts(entry) {
			rule.Origins = append(rule.Origins, executor.OriginKind(strings.ToLower(origin)))
		}
	case "sources":
		rule.Sources = d.texts(entry)
	case "profiles":
		rule.Profiles = d.profiles(entry)
	case "users":
		rule.Users = d.texts(entry)
	case "read_only":
		rule.ReadOnly = new(d.boolean(entry))
	case "args":
		rule.Args = d.arguments(entry.Value)
	case "paths":
		rule.Paths = d.texts(entry)
	case "commands":
		rule.Commands = d.texts(entry)
	case "redirects":
		rule.Redirects = d.texts(entry)
	case "network":
		rule.Network = d.boolean(entry)
	default:
		d.refuse(entry.Key, "unknown key %q; a rule has name, effect, reason, tools, origins, sources, profiles, users, "+
			"read_only, args, paths, commands, redirects and network", key)
	}
}

func (d *decoder) entries(node ast.Node, otherwise string) []*ast.MappingValueNode {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		d.refuse(node, "%s", otherwise)
		return nil
	}
	seen := map[string]bool{}
	for _, entry := range mapping.Values {
		key := d.text("a key", entry.Key)
		if seen[key] {
			d.refuse(entry.Key, "the key %q appears twice", key)
		}
		seen[key] = true
	}
	return mapping.Values
}

func keyOf(entry *ast.MappingValueNode) string { return entry.Key.GetToken().Value }

// items returns the values of a list, or a single value as one.
func items(node ast.Node) []ast.Node {
	if list, ok := node.(*ast.SequenceNode); ok {
		return list.Values
	}
	return []ast.Node{node}
}

func (d *decoder) list(entry *ast.MappingValueNode) []ast.Node {
	values := items(entry.Value)
	if len(values) == 0 || entry.Value.Type() == ast.NullType {
		d.refuse(entry.Key, "%s: %s", keyOf(entry), emptyList)
	}
	return values
}

func (d *decoder) text(what string, node ast.Node) string {
	switch node := node.(type) {
	case *ast.StringNode:
		return node.Value
	case *ast.LiteralNode:
		return strings.TrimSuffix(node.Value.Value, "\n")
	}
	d.refuse(node, "%s must be text, not a YAML %s; put it in quotes if it is meant as text", what, node.Type().YAMLName())
	return ""
}

func (d *decoder) texts(entry *ast.MappingValueNode) (texts []string) {
	for _, item := range d.list(entry) {
		texts = append(texts, d.text("each of "+keyOf(entry), item))
	}
	return texts
}

func (d *decoder) profiles(entry *ast.MappingValueNode) (profiles []string) {
	for _, item := range d.list(entry) {
		profile := strings.ToLower(d.text("each of profiles", item))
		if !slices.Contains([]string{Chat, Headless, Interactive, Gateway}, profile) {
			d.refuse(item, "%q is no profile; use chat, headless, interactive or gateway", profile)
		}
		profiles = append(profiles, profile)
	}
	return profiles
}

func (d *decoder) boolean(entry *ast.MappingValueNode) bool {
	value, ok := entry.Value.(*ast.BoolNode)
	if !ok {
		d.refuse(entry.Key, "%s must be true or false, without quotes", keyOf(entry))
	}
	return ok && value.Value
}

func (d *decoder) arguments(node ast.Node) map[string]any {
	arguments := map[string]any{}
	for _, entry := range d.entries(node, "args must have the names of arguments as keys") {
		var values []any
		for _, item := range d.list(entry) {
			values = append(values, d.argument(keyOf(entry), item))
		}
		if arguments[keyOf(entry)] = values; len(values) == 1 {
			arguments[keyOf(entry)] = values[0]
		}
	}
	return arguments
}

func (d *decoder) argument(name string, node ast.Node) any {
	switch node := node.(type) {
	case *ast.BoolNode:
		return node.Value
	case *ast.IntegerNode, *ast.FloatNode:
		number := node.GetToken().Value
		if !json.Valid([]byte(number)) { // 010 is eight to YAML
			d.refuse(node, "%s: write %s as a plain decimal number, or in quotes if it is meant as text", name, number)
		}
		return json.Number(number)
	case *ast.MappingNode:
		d.refuse(node, "reach into the argument %s with a dotted name, such as %[1]s.field", name)
	}
	return d.text("the argument "+name, node)
}

// lineOf finds a mistake in the rule at index: the item, else the key, else the rule.
func (d *decoder) lineOf(index int, m *mistake) int {
	entry := d.keys[index][m.key]
	if entry == nil {
		return d.starts[index]
	}
	for _, item := range items(entry.Value) {
		if mapping, ok := item.(*ast.MappingNode); ok {
			if i := slices.IndexFunc(mapping.Values, func(e *ast.MappingValueNode) bool { return keyOf(e) == m.item }); i >= 0 {
				return line(mapping.Values[i].Key)
			}
		} else if strings.EqualFold(item.GetToken().Value, m.item) {
			return line(item)
		}
	}
	return line(entry.Key)
}
