package registry

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
)

const maxNameBytes = 256

// Tool is a registered descriptor with its schemas compiled. All callers share
// it, so none may change it.
type Tool struct {
	Descriptor

	parameters, returns *Schema
	declared            map[string]bool   // the names of the parameters
	spellings           map[string]string // the same names, by their folded form
}

func newTool(descriptor Descriptor) (*Tool, error) {
	refuse := func(format string, args ...any) error {
		name := clip(descriptor.Name)
		return arenaerr.Configuration.Errorf("tool %q: "+format, append([]any{name}, args...)...).With("tool", name)
	}
	switch name := descriptor.Name; {
	case strings.TrimSpace(name) == "":
		return nil, refuse("a tool needs a name")
	case len(name) > maxNameBytes:
		return nil, refuse("its name has %d bytes, and the limit is %d", len(name), maxNameBytes)
	case !utf8.ValidString(name) || !every([]rune(name), unicode.IsPrint):
		return nil, refuse("its name must have no control or invisible characters")
	}
	t := &Tool{Descriptor: descriptor.clone(), declared: map[string]bool{}, spellings: map[string]string{}}
	var err error
	if t.parameters, err = Compile(t.Parameters); err != nil {
		return nil, refuse("parameters: %w", err)
	}
	if t.returns, err = Compile(t.Returns); err != nil {
		return nil, refuse("returns: %w", err)
	}
	if t.parameters != nil {
		for _, s := range reachable([]*jsonschema.Schema{t.parameters.full.root}, sameValueSubschemas) {
			for name := range s.Properties {
				t.declared[name], t.spellings[foldCase(name)] = true, name
			}
		}
	}
	return t, nil
}

func (d Descriptor) clone() Descriptor {
	d.Parameters, d.Returns = slices.Clip(bytes.Clone(d.Parameters)), slices.Clip(bytes.Clone(d.Returns))
	return d
}

// CheckArguments applies [CheckJSON] and the tool's Parameters. No arguments
// count as {}.
//
// It also refuses a top-level key that differs from a declared parameter only by
// case. encoding/json would take it for that parameter, and so hand the tool a
// value that neither the schema nor a policy had seen.
func (t *Tool) CheckArguments(arguments json.RawMessage) error {
	if len(arguments) == 0 {
		arguments = json.RawMessage("{}")
	}
	err := CheckJSON(arguments)
	if err == nil {
		err = t.checkSpelling(arguments)
	}
	if err == nil && t.parameters != nil {
		err = t.parameters.validateChecked(arguments)
	}
	return t.introduce("invalid arguments", err)
}

// CoerceArguments applies [Schema.Coerce] with the tool's Parameters.
func (t *Tool) CoerceArguments(arguments json.RawMessage) json.RawMessage {
	return t.parameters.Coerce(arguments)
}

// CheckResult checks a result's data against the tool's Returns, if it has any.
// No data counts as null.
func (t *Tool) CheckResult(data json.RawMessage) error {
	if len(data) == 0 {
		data = json.RawMessage("null")
	}
	return t.introduce("invalid result", t.returns.Validate(data))
}

func (t *Tool) checkSpelling(arguments []byte) (err error) {
	if len(t.declared) == 0 {
		return nil
	}
	gjson.ParseBytes(arguments).ForEach(func(key, _ gjson.Result) bool {
		if key.Type != gjson.String || t.declared[key.Str] {
			return true
		}
		if name, ok := t.spellings[foldCase(key.Str)]; ok {
			field := formatPath([]string{key.Str}, nil)
			err = arenaerr.Validation.Errorf("%s: must be spelled %q", field, clip(name)).With("field", field)
		}
		return err == nil
	})
	return err
}

// introduce puts what in front of err's message, and keeps its code and context.
func (t *Tool) introduce(what string, err error) error {
	if err == nil {
		return nil
	}
	introduced := arenaerr.From(err, arenaerr.Validation).With("tool", t.Name)
	introduced.Message = what + ": " + introduced.Message
	return introduced
}

// foldCase gives one form to all strings that strings.EqualFold finds equal.
func foldCase(text string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, text)
}
