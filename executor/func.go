package executor

import (
	"bytes"
	"context"
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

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
	tool.Parameters, tool.schemaErr = schemaOf(reflect.TypeFor[In]())
	if out := reflect.TypeFor[Out](); isPlainData(out) {
		// A result that has no schema, such as a recursive type, is still a result.
		tool.Returns, _ = schemaOf(out)
	}
	tool.run = func(ctx context.Context, params json.RawMessage) (any, error) {
		var in In
		if err := decodeParams(params, &in); err != nil {
			return nil, err
		}
		out, err := fn(ctx, in)
		if err != nil && reflect.ValueOf(&out).Elem().IsZero() {
			return nil, err
		}
		return out, err
	}
	return tool
}

// Execute decodes params and calls the function.
func (t *Tool) Execute(ctx context.Context, name string, params json.RawMessage) (any, error) {
	if name != t.Name {
		return nil, Unknown(name)
	}
	return t.run(ctx, params)
}

// Descriptors returns the tool's descriptor, or why its parameters have no schema.
func (t *Tool) Descriptors() ([]registry.Descriptor, error) {
	if t.Parameters == nil && t.schemaErr != nil {
		return nil, arenaerr.Configuration.Errorf("tool %q: set Parameters by hand: %w", t.Name, t.schemaErr)
	}
	return []registry.Descriptor{t.Descriptor}, nil
}

func decodeParams(params json.RawMessage, into any) error {
	err := json.Unmarshal(params, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The schema passed, so this is a number that the field cannot hold.
		return arenaerr.Validation.Errorf("invalid arguments: %s: %s is not accepted here", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return arenaerr.Validation.Errorf("invalid arguments: %w", err)
	}
	return nil
}

func schemaOf(t reflect.Type) (json.RawMessage, error) {
	overrides := map[reflect.Type]*jsonschema.Schema{}
	findOverrides(t, overrides, map[reflect.Type]bool{})
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: overrides})
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(schema)
	if err != nil || bytes.Equal(encoded, []byte("true")) {
		return nil, err
	}
	return encoded, nil
}

var (
	marshalerType = reflect.TypeFor[json.Marshaler]()
	blockType     = reflect.TypeFor[widget.Block]()
	resultType    = reflect.TypeFor[interface{ Err() error }]()
)

// findOverrides collects the types whose JSON does not follow from their shape.
func findOverrides(t reflect.Type, overrides map[reflect.Type]*jsonschema.Schema, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		overrides[t] = &jsonschema.Schema{Type: "string", Format: "date-time"}
	case kind == reflect.Pointer:
		findOverrides(t.Elem(), overrides, seen)
	case reflect.PointerTo(t).Implements(marshalerType):
		overrides[t] = &jsonschema.Schema{}
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		overrides[t] = &jsonschema.Schema{Type: "string"}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		overrides[t] = &jsonschema.Schema{Types: []string{"null", "string"}, ContentEncoding: "base64"}
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		findOverrides(t.Elem(), overrides, seen)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			findOverrides(field.Type, overrides, seen)
		}
	}
}

// isPlainData reports whether a value of type t becomes a result's data as it is.
func isPlainData(t reflect.Type) bool {
	return t.Kind() != reflect.Interface && !t.Implements(blockType) && !t.Implements(resultType) && !t.Implements(marshalerType)
}
