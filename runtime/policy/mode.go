package policy

import (
	"slices"

	"github.com/arena/arena/runtime"
)

func inMode(modes ...runtime.Mode) condition {
	return condition{func(c *call) bool { return slices.Contains(modes, c.Scope.Mode) }, "the session is in another mode"}
}

// planning also holds for a mode that is misspelled, or from a newer version.
func planning(c *call) bool {
	return !slices.Contains([]runtime.Mode{"", runtime.AutoEdit, runtime.Auto}, c.Scope.Mode)
}

// planRule comes before the user's own rules, which were not written for that mode.
func planRule() Rule {
	return Rule{
		Name: "default:plan-mode", Effect: runtime.Deny, first: true,
		Reason: "the session is in plan mode: describe the change, and leave making it to a session in another mode",
		builtin: []condition{
			{planning, "the session is in another mode"},
			{func(c *call) bool { return c.isCommand() || c.isEdit() }, "the call runs no command and edits no file"},
		},
	}
}
