package widget

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

const (
	maxNameBytes  = 128      // an id or a type's name
	maxPropsBytes = 16 << 20 // a table of 50,000 wide rows
)

// checkValue holds one lane of a widget to a size and a schema, which may be nil.
func checkValue(id, lane string, value json.RawMessage, schema *registry.Schema, limit int) error {
	if len(value) > limit {
		return arenaerr.Limit.Errorf("widget %q: %s of %d bytes exceed the limit of %d", id, lane, len(value), limit)
	}
	check := schema.Validate
	if schema == nil {
		check = func(value json.RawMessage) error { return registry.CheckJSON(value) }
	}
	if err := check(value); err != nil {
		return arenaerr.From(fmt.Errorf("widget %q: invalid %s: %w", id, lane, err), arenaerr.Validation)
	}
	return nil
}

func checkObject(id, lane string, value json.RawMessage, schema *registry.Schema, limit int) error {
	err := checkValue(id, lane, value, schema, limit)
	if err == nil && !bytes.HasPrefix(bytes.TrimSpace(value), []byte("{")) {
		return arenaerr.Validation.Errorf("widget %q: %s must be an object", id, lane)
	}
	return err
}

func absent(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

func orEmpty(value json.RawMessage) json.RawMessage {
	if absent(value) {
		return json.RawMessage("{}")
	}
	return value
}

const nameRule = "must be 1 to 128 bytes of text without control characters, and not only dots"

// validName refuses dots alone because an id is also a segment of a URL.
func validName(name string) bool {
	return strings.Trim(name, ".") != "" && len(name) <= maxNameBytes && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, unicode.IsControl)
}
