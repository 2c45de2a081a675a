package policy

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/arena/arena/runtime/policy/internal/script"
)

// guard is a kind of file that a default rule asks about. An earlier rule allows a
// call on such a file only by naming it, so "cat *" does not allow "cat .env".
type guard func(file) bool

// arrange puts the rules that nothing may lift first, and tells each other rule
// which guards follow it.
func arrange(rules []*compiled) []*compiled {
	var first, rest []*compiled
	var guards []guard
	for _, rule := range slices.Backward(rules) {
		if rule.guards = guards; rule.guard != nil {
			guards = append(slices.Clip(guards), rule.guard)
		}
	}
	for _, rule := range rules {
		if rule.first {
			first = append(first, rule)
		} else {
			rest = append(rest, rule)
		}
	}
	return append(first, rest...)
}

// unnamed returns a guarded file of the call, or of one step of its command, for
// which none of the globs is a name.
func (t *trial) unnamed(r *compiled, step *script.Step, globs []string) (name string, found bool) {
	if r.guards == nil || !t.isBuiltin() {
		return "", false
	}
	for _, f := range t.files() {
		if step != nil && f.step != step {
			continue
		}
		for _, guarded := range r.guards {
			if guarded(f) && !slices.ContainsFunc(globs, func(glob string) bool { return t.names(glob, f, guarded) }) {
				return f.given, true
			}
		}
	}
	return "", false
}

// names reports whether a glob covers f, and is itself of the guarded kind, as
// *.pem is and * is not.
func (t *trial) names(glob string, f file, guarded guard) bool {
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	if f.mentioned {
		glob = t.fromCwd(glob)
	}
	spelled := locate(t.workspace, glob)
	spelled.written = true
	return guarded(spelled) && (doublestar.MatchUnvalidated(spelled.given, f.given) && (f.rel == "" || f.rel == f.given) ||
		f.rel != "" && doublestar.MatchUnvalidated(spelled.rel, f.rel))
}

// namesIn returns whatever in a command pattern may be the name of a file.
func namesIn(pattern string) []string {
	return strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(nameSeparators+` '"`, r) })
}

func mustName(name string) string {
	return quote(name) + " is guarded, so only a rule that names it can allow the call"
}
