package runtime

import (
	"context"
	"encoding/json"
	"errors"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
)

// Request is a call that has passed validation, exactly as it would run.
type Request struct {
	CallID string
	Tool   registry.Descriptor // only the name, for a tool of a bare executor
	Params json.RawMessage
	Origin executor.Origin
	// Via holds the origins of the calls that this one is nested in, outermost first.
	Via   []executor.Origin
	Scope Scope
}

// Scope is the session that a forked runtime works for. It is zero for any other.
type Scope struct {
	Session string
	User    string
	Profile string // how the session is used, for policies that differ by it
	Mode    Mode
}

// Mode says how much a user lets one session do unasked. Empty leaves that to the profile.
type Mode string

// The modes that the default policy knows. It takes any other for Plan.
const (
	Plan     Mode = "plan"      // no edits and no commands
	AutoEdit Mode = "auto-edit" // edits need no approval
	Auto     Mode = "auto"      // nor do commands in the sandbox
)

// Policy decides whether a call may run. It is called concurrently, and again
// when a call is resumed. A panic denies the call.
type Policy interface {
	Decide(ctx context.Context, request Request) Decision
}

// PolicyFunc makes a Policy of a function.
type PolicyFunc func(ctx context.Context, request Request) Decision

// Decide calls f.
func (f PolicyFunc) Decide(ctx context.Context, request Request) Decision { return f(ctx, request) }

// Effect is what a decision does. Any value but Allow and Ask denies.
type Effect string

// The effects of a decision.
const (
	Allow Effect = "allow"
	Ask   Effect = "ask"
	Deny  Effect = "deny"
)

// Decision is a policy's answer.
type Decision struct {
	Effect Effect `json:"effect"`
	Rule   string `json:"rule,omitempty"`   // the name of the rule that decided
	Reason string `json:"reason,omitempty"` // shown to the approver, and to a caller that is denied
}

// Consultation is a call that needs a person.
type Consultation struct {
	Request
	Decision Decision
	// Resumable says that, in place of blocking, the hook may return an error with
	// the code Waiting. The call then returns that error without finishing, and
	// whoever made it makes it again, as Resumed, once the answer is there.
	Resumable bool
}

// Approval is a person's answer about one call.
type Approval struct {
	Allowed bool
	By      string // who answered
	Reason  string // why not, for the caller
}

// Approver gets a person's answer when the policy asks. An error denies the call.
type Approver func(ctx context.Context, c Consultation) (Approval, error)

// Asker gets the user's answers to the questions of a running tool.
type Asker func(ctx context.Context, c Consultation, questions []executor.Question) (executor.Answers, error)

// authorize takes the call through policy and approval.
func (c *call) authorize() (err error) {
	options := &c.runtime.options
	c.decision = Decision{Effect: Allow}
	if options.Policy == nil {
		return nil
	}
	defer func() {
		if value := recover(); value != nil {
			c.decision.Effect = Deny
			err = c.panicked(arenaerr.Denied, "the policy or approver", value)
		}
	}()
	c.decision = options.Policy.Decide(c.ctx, c.request())
	switch {
	case c.decision.Effect == Allow:
		return nil
	case c.decision.Effect != Ask:
		return c.denied("is denied", c.decision.Reason)
	case options.Approver == nil:
		return c.denied("needs approval, and nobody is there to give it", c.decision.Reason)
	}
	resumable := c.parent == nil
	approval, err := options.Approver(c.ctx, Consultation{Request: c.request(), Decision: c.decision, Resumable: resumable})
	if err != nil {
		failure := arenaerr.From(err, arenaerr.Denied)
		if failure.Code == arenaerr.Waiting && !resumable {
			return c.denied("needs approval, and cannot be set aside to wait for it", c.decision.Reason)
		}
		c.setAside = failure.Code == arenaerr.Waiting
		return failure
	}
	if c.answeredBy = approval.By; !approval.Allowed {
		return c.denied("was not approved", approval.Reason)
	}
	return nil
}

func (c *call) denied(what, reason string) error {
	message := c.Name + " " + what
	if c.decision.Rule != "" {
		message += " (rule " + c.decision.Rule + ")"
	}
	if reason != "" {
		message += ": " + reason
	}
	return arenaerr.Denied.Errorf("%s", message).With("rule", c.decision.Rule)
}

func (c *call) request() Request {
	request := Request{CallID: c.ID, Tool: c.tool, Params: c.Params, Origin: c.Origin, Scope: c.runtime.scope}
	for outer := c.parent; outer != nil; outer = outer.parent {
		request.Via = append([]executor.Origin{outer.Origin}, request.Via...)
	}
	return request
}

// ask is the handle's way to the user.
func (c *call) ask(ctx context.Context, questions []executor.Question) (executor.Answers, error) {
	asker := c.runtime.options.Asker
	if asker == nil || c.ended.Load() {
		return executor.Skipped(), nil
	}
	resumable := c.parent == nil && c.tool.Hints.Reentrant
	ctx, cancel := c.within(ctx)
	defer cancel()
	answers, err := asker(ctx, Consultation{Request: c.request(), Decision: c.decision, Resumable: resumable}, questions)
	if resumable && errors.Is(err, arenaerr.Waiting) {
		c.toldToWait.Store(true)
	}
	return answers, err
}
