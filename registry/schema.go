package registry

import (
	"bytes"
	"encoding/json"

	"github.com/santhosh-tekuri/jsonschema/v6"

	arenaerr "github.com/arena/arena/errors"
)

const maxSchemaBytes = 1 << 20

// Schema is a compiled JSON Schema, safe for concurrent use. The nil *Schema
// accepts everything.
//
// Two engines stand behind it. gojsonschema, the faster, passes good values of
// plain draft-07 schemas. santhosh-tekuri/jsonschema takes all other schemas and
// words every refusal, so that no message depends on the engine.
type Schema struct {
	plain *plainEngine // nil unless the schema is plain
	full  *fullEngine
}

// Compile prepares a schema. Empty input and null give a nil *Schema. A schema
// that is malformed, over the package's limits, endlessly self-referring or
// dependent on another document is a Configuration error.
func Compile(schema json.RawMessage) (compiled *Schema, err error) {
	schema = bytes.TrimSpace(schema)
	if len(schema) == 0 || string(schema) == "null" {
		return nil, nil
	}
	defer func() {
		if fault := recover(); fault != nil {
			compiled, err = nil, arenaerr.Configuration.Errorf("invalid schema: it cannot be compiled: %v", fault)
		}
	}()
	if compiled, err = compile(schema); err != nil {
		// The cause is left out because its code would make the error match two.
		return nil, arenaerr.Configuration.Errorf("invalid schema: %s", err.Error())
	}
	return compiled, nil
}

func compile(schema []byte) (*Schema, error) {
	if len(schema) > maxSchemaBytes {
		return nil, arenaerr.Limit.Errorf("it has %d bytes, and the limit is %d", len(schema), maxSchemaBytes)
	}
	if err := CheckJSON(schema); err != nil {
		return nil, err
	}
	document, err := decode(schema)
	if err != nil {
		return nil, err
	}
	full, err := newFullEngine(document)
	if err != nil {
		return nil, err
	}
	return &Schema{plain: newPlainEngine(schema, document), full: full}, nil
}

// Validate checks value with [CheckJSON] and then against the schema. A breach
// is a Validation error that lists the first few problems, each in the form
// "rows[2].size: must be at least 1", with the first path as Context["field"].
// The path of the whole value is empty. A value that would take too much work
// to check is a Limit error.
func (s *Schema) Validate(value json.RawMessage) error {
	if s == nil {
		return nil
	}
	if err := CheckJSON(value); err != nil {
		return err
	}
	return s.validateChecked(value)
}

// validateChecked validates a value that has passed CheckJSON.
func (s *Schema) validateChecked(value []byte) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case overBudget:
			err = arenaerr.Limit.Errorf("%s; send a smaller or simpler value", string(fault))
		default:
			err = arenaerr.Validation.Errorf("cannot be checked against its schema: %v", fault)
		}
	}()
	document, err := decode(value)
	if err != nil {
		return arenaerr.Validation.Errorf("not valid JSON: %w", err)
	}
	if s.plain.accepts(document, len(value)) {
		return nil
	}
	if breach := s.full.validate(document, len(value)); breach != nil {
		return report(breach, document)
	}
	return nil
}

// decode keeps each number's digits.
func decode(data []byte) (any, error) {
	return jsonschema.UnmarshalJSON(bytes.NewReader(data))
}
