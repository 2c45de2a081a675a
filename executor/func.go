package executor

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// Tool is an executor of one tool, made by [Func]. Its descriptor may be
// changed, to add hints or a stricter schema, until the tool is registered.
type Tool struct {
	registry.Descriptor

	run       func(context.Context, json.RawMessage) (any, error)
	schemaErr error
}

// Func makes a tool of a typed function. The schema of its parameters comes from
// In, a struct or a map: a field is required unless tagged omitempty or omitzero,
// and a jsonschema tag describes it. The schema of its result comes from Out,
// unless that is content or encodes itself.
//
//	type Query struct {
//		City string `json:"city" jsonschema:"the city to look up"`
//	}
//	weather := executor.Func("weather", "Today's forecast.", forecast)
//	weather.Hints.ReadOnly = true
func Func[In, Out any](name, description string, fn func(context.Context, In) (Out, error)) *Tool {
	tool := &Tool{Descriptor: registry.Descriptor{Name: name, Description: description}}
	tool.Parameters, tool.schemaErr = schemaOf(indirect(wireType(reflect.TypeFor[In](), nil)))
	if out := reflect.TypeFor[Out](); isPlainData(out) {
		// A type that has no schema fails, if at all, when a value of it is encoded.
		tool.Returns, _ = schemaOf(wireType(out, nil))
	}
	if fn == nil {
		return tool
	}
	tool.run = func(ctx context.Context, params json.RawMessage) (any, error) {
		var in In
		if err := decodeParams(params, &in); err != nil {
			return nil, err
		}
		out, err := fn(ctx, in)
		if !isNil(err) && reflect.ValueOf(&out).Elem().IsZero() {
			return nil, err
		}
		return out, err
	}
	return tool
}

// Execute decodes params and calls the function.
func (t *Tool) Execute(ctx context.Context, name string, params json.RawMessage) (any, error) {
	if name != t.Name || t.run == nil {
		return nil, Unknown(name)
	}
	return t.run(ctx, params)
}

// Descriptors returns the tool's descriptor, or why its parameters have no schema.
func (t *Tool) Descriptors() ([]registry.Descriptor, error) {
	if t.run == nil {
		return nil, arenaerr.Configuration.Errorf("tool %q has no function: make it with executor.Func", t.Name)
	}
	if t.Parameters == nil && t.schemaErr != nil {
		return nil, arenaerr.Configuration.Errorf("tool %q: set Parameters by hand: %w", t.Name, t.schemaErr)
	}
	return []registry.Descriptor{t.Descriptor}, nil
}

func decodeParams(params json.RawMessage, into any) error {
	err := json.Unmarshal(params, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		// What the schema cannot tell, such as a number that the field cannot hold.
		return arenaerr.Validation.Errorf("invalid arguments: %s: %s is not accepted here", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return arenaerr.Validation.Errorf("invalid arguments: %w", err)
	}
	return nil
}

// isPlainData reports whether a value of type t becomes a result's data as it is.
func isPlainData(t reflect.Type) bool {
	if t = indirect(t); t.Kind() == reflect.Slice {
		return !t.Elem().Implements(reflect.TypeFor[widget.Block]())
	}
	return !can[widget.Block](t) && !can[anyResult](t)
}
