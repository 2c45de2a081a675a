package agent

import (
	"context"

	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/entry"
)

// The rules under which a session's own refusals are audited.
const (
	hookRule     = "hook"
	inactiveRule = "inactive"
)

// sessionPolicy is the host's policy, which may be nil, with what a session adds to
// it: inactive tools, hooks, and that a person's no stands even if a rule which
// allows the call has been added while it waited.
type sessionPolicy struct{ host runtime.Policy }

func (p sessionPolicy) Decide(ctx context.Context, request runtime.Request) runtime.Decision {
	decision := runtime.Decision{Effect: runtime.Allow}
	if p.host != nil {
		decision = p.host.Decide(ctx, request)
	}
	j, inSession := ctx.Value(journalKey{}).(journal)
	if !inSession || decision.Effect != runtime.Allow && decision.Effect != runtime.Ask {
		return decision
	}
	var refused *entry.Approval
	active := true
	j.read(func(st *state) { // without an owner, the journal will refuse to start it
		if c := st.call(request.CallID); c != nil && !c.approved {
			refused = c.approval
		}
		active = request.Origin != byModel || st.turn == nil || isActive(request.Tool, st.turn.activeTools)
	})
	if !active {
		return runtime.Decision{Effect: runtime.Deny, Rule: inactiveRule, Reason: "the tool is switched off in this session"}
	}
	if refused != nil && decision.Effect == runtime.Allow {
		decision = refused.Decision
	}
	if reason, blocked := equipmentOf(ctx).veto(ctx, request); blocked {
		return runtime.Decision{Effect: runtime.Deny, Rule: hookRule, Reason: reason}
	}
	return decision
}
