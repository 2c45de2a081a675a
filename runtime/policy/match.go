package policy

import (
	"fmt"
	"slices"

	"github.com/arena/arena/runtime/internal/redact"
	"github.com/arena/arena/runtime/policy/internal/script"
)

// trial takes one call, from one origin, down the rules.
type trial struct {
	*call
	explain bool
	allowed []bool // by step of the command line: a rule so far has allowed it
}

// match says whether a rule holds, and if not surely, why.
func (t *trial) match(r *compiled) (match script.Match, why string) {
	for _, condition := range r.conditions {
		if !condition.holds(t.call) {
			return script.No, condition.miss
		}
	}
	if r.allows() {
		return t.matchNarrowly(r)
	}
	if match, why = t.catchCommands(r); match != script.No && r.paths != nil {
		if byPath, whyNot := t.catchPaths(r); byPath < match {
			match, why = byPath, whyNot
		}
	}
	if match != script.No && !t.when(r) {
		return script.No, whenFailed
	}
	return match, why
}

const whenFailed = "its When function returned false"

func (t *trial) when(r *compiled) bool { return r.When == nil || r.When(t.ctx, t.Request) }

func (t *trial) matchNarrowly(r *compiled) (script.Match, string) {
	switch {
	case r.paths != nil && len(t.files()) == 0:
		return script.No, "the call names no file"
	case r.paths != nil && slices.ContainsFunc(t.files(), func(f file) bool { return f.mentioned || !allowsFile(r.paths, f) }):
		return script.No, "the call does not keep to the rule's paths"
	case r.commands != nil && len(t.line().Steps) == 0:
		return script.No, "the call has no command"
	case !t.when(r):
		return script.No, whenFailed
	case r.commands != nil:
		return t.allowCommands(r)
	}
	if name, found := t.unnamed(r, nil, r.Paths); found {
		return script.No, mustName(name)
	}
	return script.Yes, ""
}

// allowCommands adds the steps that r allows to those allowed before. Only the
// rule that completes the line holds, so one that allows a part of it never
// gets the rest past a rule in between.
func (t *trial) allowCommands(r *compiled) (script.Match, string) {
	line := t.line()
	if t.allowed == nil {
		t.allowed = make([]bool, len(line.Steps))
	}
	var guarded string
	for i := range line.Steps {
		step := &line.Steps[i]
		allow := func(globs []string) {
			if name, found := t.unnamed(r, step, globs); found {
				guarded = name
			} else {
				t.allowed[i] = true
			}
		}
		if t.allowsRedirect(r, step) {
			allow(r.Redirects)
		}
		for j, pattern := range r.commands {
			if !t.allowed[i] && pattern.Allows(step) {
				allow(namesIn(r.Commands[j]))
			}
		}
	}
	switch open := slices.Index(t.allowed, false); {
	case open < 0:
		return script.Yes, ""
	case !t.explain:
		return script.No, ""
	case guarded != "":
		return script.No, mustName(guarded)
	case line.Err != nil:
		return script.No, "the command cannot be parsed: " + line.Err.Error()
	default:
		return script.No, "no rule so far allows all of " + quote(line.Steps[open].Source)
	}
}

func (t *trial) allowsRedirect(r *compiled, step *script.Step) bool {
	if r.redirects == nil || t.line().Moves || step.Action != script.Read && step.Action != script.Write {
		return false
	}
	// A quoted ~ is a folder of that name, and the word no longer shows its quotes.
	target := step.Words[0]
	return target.Kind == script.Literal && target.Text != "" && target.Text[0] != '~' &&
		allowsFile(r.redirects, locate(t.workspace, t.fromCwd(target.Text)))
}

func (t *trial) catchCommands(r *compiled) (script.Match, string) {
	if r.commands == nil {
		return script.Yes, ""
	}
	var unclear *script.Step
	steps := t.line().Steps
	for i := range steps {
		for _, pattern := range r.commands {
			switch match := pattern.Catches(&steps[i]); {
			case match == script.Yes:
				return script.Yes, ""
			case match == script.Maybe && unclear == nil:
				unclear = &steps[i]
			}
		}
	}
	if unclear != nil {
		return script.Maybe, "what " + quote(unclear.Source) + " runs cannot be told beforehand; write the command out in plain words"
	}
	return script.No, "no command in the call matches"
}

func (t *trial) catchPaths(r *compiled) (script.Match, string) {
	switch {
	case slices.ContainsFunc(t.files(), func(f file) bool { return catchesFile(r.paths, f) }):
		return script.Yes, ""
	case t.lacksWorkspace():
		return script.Maybe, noWorkspace
	}
	return script.No, "no file that the call names matches"
}

const noWorkspace = "the policy has no workspace to resolve the path in; set policy.Options.Workspace, or use workspace.NewContext"

func (c *call) lacksWorkspace() bool {
	return c.workspace == nil && slices.ContainsFunc(c.files(), func(f file) bool { return !f.mentioned })
}

// quote shows a part of a command in a reason, which the audit trail keeps.
func quote(source string) string { return fmt.Sprintf("%.80q", redact.Text(source, nil)) }
