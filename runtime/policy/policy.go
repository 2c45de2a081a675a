package policy

import (
	"cmp"
	"context"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy/internal/script"
	"github.com/arena/arena/runtime/store"
)

// noRule names the decision for a call that no rule matches.
const noRule = "no-rule"

// Options configure a [Policy].
type Options struct {
	// Rules are tried in order. Put [Defaults] after your own; a call that no rule
	// matches asks.
	Rules []Rule
	// Settings holds the rules that [Remember] adds. Nil leaves them unused.
	Settings store.Settings
	// Workspace resolves the paths of calls whose context carries none. It may be nil.
	Workspace *workspace.Workspace
}

// Policy is a [runtime.Policy] of ordered rules. It is safe for concurrent use.
type Policy struct {
	rules     []*compiled
	settings  store.Settings
	workspace *workspace.Workspace
}

// New returns a policy, or a Configuration error for the first rule with a mistake.
func New(options Options) (*Policy, error) {
	rules, err := compileAll(options.Rules, func(i int, _ *mistake) int { return options.Rules[i].Line })
	if err != nil {
		return nil, err
	}
	return &Policy{rules: arrange(rules), settings: options.Settings, workspace: options.Workspace}, nil
}

// Rules returns the rules in the order in which they are tried. Their slices and
// maps must not be changed.
func (p *Policy) Rules() []Rule {
	rules := make([]Rule, len(p.rules))
	for i, rule := range p.rules {
		rules[i] = rule.Rule
	}
	return rules
}

// Explanation is a decision with the way to it.
type Explanation struct {
	runtime.Decision
	File string `json:"file,omitempty"` // where the deciding rule is written
	Line int    `json:"line,omitempty"`
	// Origin is the one that the decision is for: of a nested call, the strictest judged.
	Origin  executor.Origin `json:"origin"`
	Skipped []Skipped       `json:"skipped,omitempty"` // the rules passed over, in order
}

// Skipped is a rule that did not decide a call.
type Skipped struct {
	Rule string `json:"rule"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Why  string `json:"why"`
}

// Decide implements [runtime.Policy]. A nested call is judged for each origin in
// its chain and gets the strictest result.
func (p *Policy) Decide(ctx context.Context, request runtime.Request) runtime.Decision {
	return p.decide(ctx, request, false).Decision
}

// Explain returns what Decide would, and why.
func (p *Policy) Explain(ctx context.Context, request runtime.Request) Explanation {
	return p.decide(ctx, request, true)
}

func (p *Policy) decide(ctx context.Context, request runtime.Request, explain bool) Explanation {
	c := &call{Request: request, ctx: ctx, workspace: cmp.Or(workspace.FromContext(ctx), p.workspace)}
	result := p.judge(c, request.Origin, explain)
	for _, origin := range request.Via {
		if other := p.judge(c, origin, explain); strictness(other.Effect) > strictness(result.Effect) {
			result = other
		}
	}
	if result.Effect != runtime.Ask || p.settings == nil {
		return result
	}
	if rule, found := recall(ctx, p.settings, request); found {
		result.skip(explain, &Rule{Name: result.Rule, File: result.File, Line: result.Line}, "it asks, and the answer is remembered")
		result.settle(&Rule{Name: rule.Name}, runtime.Allow, "always allowed by "+cmp.Or(rule.By, "the user"))
	}
	return result
}

// judge finds the first rule that holds for one origin. A rule that only may
// hold makes the call ask, unless the first that surely does denies it.
func (p *Policy) judge(c *call, origin executor.Origin, explain bool) Explanation {
	origin.Kind = cmp.Or(origin.Kind, executor.FromHost)
	c.Origin = origin
	t := trial{call: c, explain: explain}
	result := Explanation{Origin: origin}
	var doubt *Explanation
	for _, rule := range p.rules {
		match, why := t.match(rule)
		if match == script.Yes && rule.Effect == runtime.Allow && c.leavesSandbox() && rule.Args["unsandboxed"] == nil {
			match, why = script.No, "the command would leave the sandbox, which a rule allows only with unsandboxed: true under args"
		}
		if match == script.Yes {
			result.settle(&rule.Rule, rule.Effect, rule.Reason)
			break
		}
		if match == script.Maybe && doubt == nil {
			doubt = new(result)
			doubt.settle(&rule.Rule, runtime.Ask, "this rule may apply: "+why)
		}
		result.skip(explain, &rule.Rule, why)
	}
	switch {
	case doubt != nil && (result.Effect == runtime.Allow || result.Effect == ""):
		return *doubt
	case result.Effect == "":
		result.settle(&Rule{Name: noRule}, runtime.Ask, "no rule of the policy covers this call; add one that allows it")
	}
	return result
}

func (e *Explanation) settle(rule *Rule, effect runtime.Effect, reason string) {
	e.Decision, e.File, e.Line = runtime.Decision{Effect: effect, Rule: rule.Name, Reason: reason}, rule.File, rule.Line
}

func (e *Explanation) skip(explain bool, rule *Rule, why string) {
	if explain {
		e.Skipped = append(e.Skipped, Skipped{rule.Name, rule.File, rule.Line, why})
	}
}

func strictness(effect runtime.Effect) int {
	switch effect {
	case runtime.Allow:
		return 0
	case runtime.Ask:
		return 1
	}
	return 2
}
