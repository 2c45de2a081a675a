package registry

import (
	"fmt"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A few hundred bytes of schema and value can ask for 2¹⁰⁰ steps. Steps bound
// the memory that errors take; time bounds the steps that are dear by themselves.
const (
	baseSteps    = 250_000
	stepsPerByte = 16
	maxSteps     = 4_000_000
	baseTime     = 2 * time.Second
	timePerByte  = time.Second >> 20
	matchTimeout = 250 * time.Millisecond
)

// overBudget is the panic that stops a validation, and says why. A mere failure
// would not do: "not" and "anyOf" could turn it into a pass.
type overBudget string

// budget is the work left for the value in hand.
type budget struct {
	steps    int
	deadline time.Time
}

func (b *budget) reset(size int) {
	b.steps = min(baseSteps+stepsPerByte*min(size, maxSteps), maxSteps)
	b.deadline = time.Now().Add(baseTime + timePerByte*time.Duration(size))
}

func (b *budget) spend(steps int) {
	if b.steps -= steps; b.steps < 0 || time.Until(b.deadline) < 0 {
		panic(overBudget("checking it against its schema takes too much work"))
	}
}

// meter makes each use of s draw on the budget. It rides on the format check,
// the only hook that runs before a schema's subschemas do.
func (b *budget) meter(s *jsonschema.Schema) {
	format := jsonschema.Format{Validate: func(any) error { return nil }}
	if s.Format != nil {
		format = *s.Format
	}
	steps := 1 + len(s.AllOf) + len(s.AnyOf) + len(s.OneOf)
	s.Format = &jsonschema.Format{Name: format.Name, Validate: func(value any) error {
		object, _ := value.(map[string]any)
		array, _ := value.([]any)
		b.spend(steps + len(object) + len(array))
		return format.Validate(value)
	}}
}

// compilePattern prefers Go's engine, which runs in linear time, and backtracks
// only for syntax that needs it, such as lookahead.
func (b *budget) compilePattern(pattern string) (jsonschema.Regexp, error) {
	if linear, err := regexp.Compile(pattern); err == nil {
		return linear, nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Unicode mode refuses the needless escapes that many patterns have.
		if compiled, err = regexp2.Compile(pattern, regexp2.ECMAScript); err != nil {
			return nil, err
		}
	}
	compiled.MatchTimeout = matchTimeout
	return &backtrackingPattern{compiled, b}, nil
}

type backtrackingPattern struct {
	*regexp2.Regexp
	budget *budget
}

func (p *backtrackingPattern) MatchString(text string) bool {
	p.budget.spend(1)
	matched, err := p.Regexp.MatchString(text)
	if err != nil {
		panic(overBudget(fmt.Sprintf("matching the pattern %s takes too much work", clip(p.String()))))
	}
	return matched
}
