package registry

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const (
	// schemaURL is what the compiler calls the schema. Nothing is loaded from it.
	schemaURL = schemaBase + "schema"
	// schemaBase is hierarchical so that relative references resolve.
	schemaBase = "arena:///"
	// maxSubschemas bounds compiling, whose time grows with the square of it.
	maxSubschemas = 5000
	// maxIdleValidators bounds what a burst of parallel calls leaves behind.
	maxIdleValidators = 8
)

// fullEngine is santhosh-tekuri/jsonschema, held to a budget for each value.
// The library passes no state to hooks, so a budget belongs to a compiled copy
// of the schema, and calls that overlap use a copy each.
type fullEngine struct {
	document       any
	dynamicAnchors []string // JSON pointers
	draft          *jsonschema.Draft
	root           *jsonschema.Schema // only to be read: validating would spend a budget

	mu   sync.Mutex
	idle []*validator
}

type validator struct {
	root   *jsonschema.Schema
	budget budget
}

func newFullEngine(document any) (*fullEngine, error) {
	e := &fullEngine{document: document, draft: jsonschema.Draft2020}
	if count := e.survey(document, "", false); count > maxSubschemas {
		return nil, fmt.Errorf("it has %d subschemas, and the limit is %d", count, maxSubschemas)
	}
	first, err := e.compile()
	if err != nil {
		e.draft = jsonschema.Draft2019 // the last in which "items" may be a list
		var olderErr error
		if first, olderErr = e.compile(); olderErr != nil {
			return nil, explainCompileError(err, document)
		}
	}
	e.root, e.idle = first.root, []*validator{first}
	return e, nil
}

// survey notes the dynamic anchors in value, and counts what could be a
// subschema: a reference can make one of any object or boolean.
func (e *fullEngine) survey(value any, pointer string, isFlag bool) (count int) {
	switch value := value.(type) {
	case bool:
		if !isFlag {
			count++
		}
	case []any:
		for i, item := range value {
			count += e.survey(item, pointer+"/"+strconv.Itoa(i), false)
		}
	case map[string]any:
		count++
		if _, ok := value["$dynamicAnchor"].(string); ok {
			e.dynamicAnchors = append(e.dynamicAnchors, pointer)
		}
		for key, member := range value {
			token := strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
			count += e.survey(member, pointer+"/"+url.PathEscape(token), key == "additionalProperties")
		}
	}
	return count
}

func (e *fullEngine) compile() (*validator, error) {
	v := &validator{}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(e.draft)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(v.budget.compilePattern)
	if keywords, _ := e.document.(map[string]any); keywords["$schema"] == nil {
		compiler.AssertFormat()
	}
	err := compiler.AddResource(schemaURL, e.document)
	if err != nil {
		return nil, err
	}
	if v.root, err = compiler.Compile(schemaURL); err != nil {
		return nil, err
	}
	// A dynamic reference can land where no other reference leads.
	entries := []*jsonschema.Schema{v.root}
	for _, pointer := range e.dynamicAnchors {
		if anchor, err := compiler.Compile(schemaURL + "#" + pointer); err == nil {
			entries = append(entries, anchor)
		}
	}
	subschemas := reachable(entries, allSubschemas)
	if err := checkChains(subschemas); err != nil {
		return nil, err
	}
	for _, s := range subschemas {
		v.budget.meter(s)
		if s.PropertyNames != nil {
			s.Extensions, s.PropertyNames = append(s.Extensions, propertyNames{s.PropertyNames}), nil
		}
	}
	return v, nil
}

// validate returns how document, of size bytes, breaks the schema, or nil. It
// panics with an overBudget when the work is too much.
func (e *fullEngine) validate(document any, size int) *jsonschema.ValidationError {
	v := e.borrow()
	defer e.giveBack(v)
	v.budget.reset(size)
	breach, _ := errors.AsType[*jsonschema.ValidationError](v.root.Validate(document))
	return breach
}

func (e *fullEngine) borrow() *validator {
	e.mu.Lock()
	if last := len(e.idle) - 1; last >= 0 {
		defer e.mu.Unlock()
		v := e.idle[last]
		e.idle = e.idle[:last]
		return v
	}
	e.mu.Unlock()
	v, err := e.compile()
	if err != nil {
		panic(err) // the same document has compiled before
	}
	return v
}

func (e *fullEngine) giveBack(v *validator) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.idle) < maxIdleValidators {
		e.idle = append(e.idle, v)
	}
}

// propertyNames replaces the library's keyword, whose errors share their path's
// memory with later siblings and so name the wrong object.
type propertyNames struct{ schema *jsonschema.Schema }

func (p propertyNames) Validate(ctx *jsonschema.ValidatorContext, value any) {
	object, _ := value.(map[string]any)
	for name := range object {
		if breach, ok := errors.AsType[*jsonschema.ValidationError](p.schema.Validate(name)); ok {
			ctx.AddErrors(breach.Causes, &kind.PropertyNames{Property: name})
		}
	}
}

func explainCompileError(err error, document any) error {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if breach, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return report(breach, document)
		}
	}
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Errorf("it refers to %q, and other documents are never loaded; copy what it needs into $defs",
			clip(strings.TrimPrefix(load.URL, schemaBase)))
	}
	return errors.New(strings.ReplaceAll(err.Error(), schemaURL, ""))
}
