package executor

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// base64Bytes stands for a byte slice, which JSON holds as text.
type base64Bytes []byte

// schemaOf returns the schema of a wire type, or nil if that can be anything.
func schemaOf(wire reflect.Type) (json.RawMessage, error) {
	if wire.Kind() == reflect.Interface {
		return nil, nil
	}
	schema, err := jsonschema.ForType(wire, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():   {Type: "string", Format: "date-time"},
		reflect.TypeFor[base64Bytes](): {Types: []string{"null", "string"}, ContentEncoding: "base64"},
	}})
	if err != nil {
		return nil, err
	}
	return json.Marshal(schema)
}

// wireType returns a type whose Go shape is what encoding/json makes of t. The
// schema library goes by shape alone, and so knows nothing of nil maps, custom
// encodings or the rules of embedding. Outer holds the types that t is part of.
func wireType(t reflect.Type, outer []reflect.Type) reflect.Type {
	kind, within := t.Kind(), append(slices.Clip(outer), t)
	switch {
	case t == reflect.TypeFor[time.Time]():
		return t
	case t == reflect.TypeFor[json.Number]():
		return reflect.TypeFor[float64]()
	case slices.Contains(outer, t): // from here down, only decoding checks a recursive type
		return reflect.TypeFor[any]()
	case kind == reflect.Pointer:
		return reflect.PointerTo(wireType(t.Elem(), within))
	case can[json.Marshaler](t), can[json.Unmarshaler](t), kind == reflect.Interface:
		return reflect.TypeFor[any]()
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return reflect.TypeFor[string]()
	case can[encoding.TextMarshaler](t), can[encoding.TextUnmarshaler](t): // text only some of the time
		return reflect.TypeFor[any]()
	case kind == reflect.Slice && wireType(t.Elem(), within).Kind() == reflect.Uint8:
		return reflect.TypeFor[base64Bytes]()
	case kind == reflect.Slice:
		return reflect.SliceOf(wireType(t.Elem(), within))
	case kind == reflect.Array:
		return reflect.ArrayOf(t.Len(), wireType(t.Elem(), within))
	case kind == reflect.Map:
		return reflect.PointerTo(reflect.MapOf(reflect.TypeFor[string](), wireType(t.Elem(), within)))
	case kind == reflect.Struct:
		return wireStruct(wireFields(t, within, false))
	}
	return t
}

func can[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

type wireField struct {
	name        string
	wire        reflect.Type
	description string
	optional    bool
	depth       int
}

// wireFields lists a struct's fields, with those of embedded structs in their place.
func wireFields(t reflect.Type, within []reflect.Type, optional bool) (fields []wireField) {
	for field := range t.Fields() {
		tag := strings.Split(field.Tag.Get("json"), ",")
		name, options := tag[0], tag[1:]
		target := indirect(field.Type)
		embedded := field.Anonymous && target.Kind() == reflect.Struct
		switch {
		case field.Tag.Get("json") == "-", !field.IsExported() && !embedded:
		case embedded && name == "":
			if !slices.Contains(within, target) {
				fields = append(fields, wireFields(target, append(slices.Clip(within), target), optional || target != field.Type)...)
			}
		default:
			wire := wireType(field.Type, within)
			if kind := indirect(wire).Kind(); slices.Contains(options, "string") && kind <= reflect.Float64 {
				wire = reflect.TypeFor[*string]()
			}
			fields = append(fields, wireField{
				name: cmp.Or(name, field.Name), wire: wire, description: field.Tag.Get("jsonschema"), depth: len(within),
				optional: optional || slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero"),
			})
		}
	}
	return fields
}

// wireStruct keeps, of the fields that share a name, the least deeply embedded.
func wireStruct(fields []wireField) reflect.Type {
	var kept []reflect.StructField
	for i, field := range fields {
		hidden := false
		for j, rival := range fields {
			if j != i && rival.name == field.name && rival.depth <= field.depth {
				// Of equals, encoding/json may take either or none.
				hidden = hidden || rival.depth < field.depth || j < i
				field.wire, field.optional = reflect.TypeFor[any](), true
			}
		}
		if hidden {
			continue
		}
		jsonTag := field.name + ","
		if field.optional {
			jsonTag += "omitempty"
		}
		tag := fmt.Sprintf("json:%q", jsonTag)
		if field.description != "" {
			tag += fmt.Sprintf(" jsonschema:%q", field.description)
		}
		kept = append(kept, reflect.StructField{Name: fmt.Sprint("F", i), Type: field.wire, Tag: reflect.StructTag(tag)})
	}
	return reflect.StructOf(kept)
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
