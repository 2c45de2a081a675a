package policy

import (
	"context"
	"strconv"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

// Rule gives its effect to the calls that meet all its conditions. A nil
// condition holds for every call, a list holds if one of its items does, and an
// empty list is a mistake.
//
// A rule that allows is read narrowly, and one that asks or denies widely.
type Rule struct {
	Name   string // unique; empty is rule-N, by its place in the list
	Effect runtime.Effect
	Reason string // for the approver, and for a caller that is denied

	Tools    []string // globs
	Origins  []executor.OriginKind
	Sources  []string // globs; "host" stands for the empty source
	Profiles []string
	Users    []string
	ReadOnly *bool // the tool's hint

	// Args holds, by an argument's name or dotted path, a glob, a number, a
	// boolean, or a slice of those.
	Args map[string]any
	// Paths are globs, with **, for the file that a call names, as it is resolved
	// in the workspace.
	Paths []string
	// Commands are patterns such as "go test *" for the argument "command". To
	// allow, all that the line does must be matched, by this rule and those that
	// allow before it. To ask or deny, one command is enough.
	Commands []string
	// Redirects are globs for the files that allowed Commands may be redirected to
	// and from.
	Redirects []string
	// Network extends a rule that allows to commands that want the network, and
	// limits any other rule to those.
	Network bool

	// When is a further condition, tested after the others and concurrently. For a
	// nested call it is tested for each origin, with that as the request's Origin.
	When func(ctx context.Context, request runtime.Request) bool

	// File and Line say where the rule is written, if in a file.
	File string
	Line int

	// Only default rules have these.
	builtin []condition
	guard   guard
	first   bool // it is tried before all others, wherever it stands
}

// mistake is what is wrong with a rule, and under which key of a policy file.
type mistake struct {
	key   string
	item  string // the value at fault, if it is one of several
	cause string
}

// compileAll checks rules and prepares them. Locate finds a mistake's line.
func compileAll(rules []Rule, locate func(index int, m *mistake) int) ([]*compiled, error) {
	all := make([]*compiled, len(rules))
	names := make(map[string]bool, len(rules))
	for i, rule := range rules {
		if rule.Name == "" {
			rule.Name = "rule-" + strconv.Itoa(i+1)
		}
		var m *mistake
		if all[i], m = compile(rule); m == nil && names[rule.Name] {
			m = &mistake{key: "name", cause: "an earlier rule has the same name; give each its own"}
		}
		names[rule.Name] = true
		switch {
		case m == nil:
		case rule.File == "":
			return nil, arenaerr.Configuration.Errorf("policy rule %q: %s: %s", rule.Name, m.key, m.cause)
		default:
			return nil, refusal(rule.File, locate(i, m), "rule %q: %s: %s", rule.Name, m.key, m.cause)
		}
	}
	return all, nil
}
