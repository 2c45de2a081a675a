package registry

import (
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxChain bounds how many schemas hand one value on to another. Together with
// maxDepth it bounds the validator's stack.
const maxChain = 64

// sameValueSubschemas returns the schemas that s applies to the very value it is given.
func sameValueSubschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	found := slices.Concat(s.AllOf, s.AnyOf, s.OneOf)
	found = appendSchemas(found, s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else)
	if s.DynamicRef != nil {
		found = append(found, s.DynamicRef.Ref)
	}
	found = appendSchemas(found, slices.Collect(maps.Values(s.Dependencies))...)
	return slices.AppendSeq(found, maps.Values(s.DependentSchemas))
}

// allSubschemas adds the schemas that s applies to the parts of its value.
func allSubschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	found := appendSchemas(sameValueSubschemas(s),
		s.PropertyNames, s.AdditionalProperties, s.UnevaluatedProperties,
		s.Items, s.Items2020, s.PrefixItems, s.AdditionalItems, s.UnevaluatedItems, s.Contains)
	found = slices.AppendSeq(found, maps.Values(s.Properties))
	return slices.AppendSeq(found, maps.Values(s.PatternProperties))
}

// appendSchemas appends whichever of fields hold a schema or a list of them.
func appendSchemas(found []*jsonschema.Schema, fields ...any) []*jsonschema.Schema {
	for _, field := range fields {
		switch field := field.(type) {
		case *jsonschema.Schema:
			if field != nil {
				found = append(found, field)
			}
		case []*jsonschema.Schema:
			found = append(found, field...)
		}
	}
	return found
}

// reachable returns each schema that next leads to from pending, once.
func reachable(pending []*jsonschema.Schema, next func(*jsonschema.Schema) []*jsonschema.Schema) []*jsonschema.Schema {
	var found []*jsonschema.Schema
	seen := map[*jsonschema.Schema]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if s := pending[0]; !seen[s] {
			seen[s] = true
			found = append(found, s)
			pending = append(pending, next(s)...)
		}
	}
	return found
}

// checkChains refuses a schema that hands a value on for ever, or nearly so,
// without ever going into a part of it.
func checkChains(schemas []*jsonschema.Schema) error {
	const measuring = -1
	lengths := map[*jsonschema.Schema]int{}
	var measure func(*jsonschema.Schema) error
	measure = func(s *jsonschema.Schema) error {
		if length, known := lengths[s]; length == measuring {
			return fmt.Errorf("%q refers to itself without end", s.Location)
		} else if known {
			return nil
		}
		lengths[s] = measuring
		longest := 0
		for _, next := range sameValueSubschemas(s) {
			if err := measure(next); err != nil {
				return err
			}
			longest = max(longest, lengths[next]+1)
		}
		if lengths[s] = longest; longest > maxChain {
			return fmt.Errorf("%q leads through more than %d references or combinations in a row", s.Location, maxChain)
		}
		return nil
	}
	for _, s := range schemas {
		if err := measure(s); err != nil {
			return err
		}
	}
	return nil
}
