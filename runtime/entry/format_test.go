package entry

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

// Bodies hold types of other packages, where a rename does not look like a change of format.
func TestStoredFieldsOnlyGrow(t *testing.T) {
	const path = "testdata/format.txt" // a line for each kind, with its fields
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string][]string{}
	for line := range strings.Lines(string(data)) {
		words := strings.Fields(line)
		listed[words[0]] = words[1:]
	}
	for kind := range decoders {
		if listed[kind] == nil {
			t.Errorf("the kind %s is new: raise the format of both SQL stores, and add it to %s", kind, path)
		}
	}
	for kind, promised := range listed {
		e, err := Decode(store.Record{Kind: kind, Data: []byte("{}")})
		if err != nil {
			t.Fatal(err)
		}
		if diff := gocmp.Diff(promised, fields("", reflect.TypeOf(e.Body)), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s has changed. Add a new field (+) to %s; one that is listed (-) must stay:\n%s", kind, path, diff)
		}
	}
}

// fields lists each value within a type by its path in JSON. A type that encodes itself is only named.
func fields(path string, t reflect.Type) (found []string) {
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return []string{path + ":json"}
	case t.Kind() == reflect.Pointer:
		return fields(path, t.Elem())
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{fmt.Sprint(path, ":", t)}
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Map:
		return fields(path+"[]", t.Elem())
	case t.Kind() != reflect.Struct:
		return []string{fmt.Sprint(path, ":", t.Kind())}
	}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "-" || !field.IsExported():
		case name == "" && field.Anonymous:
			found = append(found, fields(path, field.Type)...)
		default:
			found = append(found, fields(strings.TrimPrefix(path+"."+cmp.Or(name, field.Name), "."), field.Type)...)
		}
	}
	slices.Sort(found)
	return found
}

func TestNewerEntries(t *testing.T) {
	e, err := Decode(store.Record{Kind: "step.start", Data: []byte(`{"step":2,"added":true}`)})
	if err != nil || e.Body != (StepStarted{Step: 2}) {
		t.Errorf("an entry with a new field gave %+v, %v", e.Body, err)
	}
	_, err = Decode(store.Record{Kind: "step.skip", Data: []byte("{}")})
	if !errors.Is(err, arenaerr.Corrupt) || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("an entry of a new kind gave %v", err)
	}
}
