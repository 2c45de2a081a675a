package registry_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

func wantNames(t *testing.T, descriptors []registry.Descriptor, want ...string) {
	t.Helper()
	var got []string
	for _, d := range descriptors {
		got = append(got, d.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func register(t *testing.T, descriptor registry.Descriptor) *registry.Tool {
	t.Helper()
	var tools registry.Registry
	if err := tools.Add(descriptor); err != nil {
		t.Fatal(err)
	}
	tool, _ := tools.Lookup(descriptor.Name)
	return tool
}

func TestRegistryKeepsOrderOfRegistration(t *testing.T) {
	var tools registry.Registry
	if _, found := tools.Lookup("b"); found || tools.Remove("b") {
		t.Error("the empty registry has a tool")
	}
	if err := tools.Add(registry.Descriptor{Name: "b"}, registry.Descriptor{Name: "查天气"}, registry.Descriptor{Name: "a"}); err != nil {
		t.Fatal(err)
	}
	removed := tools.Remove("b")
	if _, found := tools.Lookup("b"); found || !removed {
		t.Error("b was not removed")
	}
	if err := tools.Add(registry.Descriptor{Name: "b"}); err != nil {
		t.Fatal(err)
	}
	wantNames(t, tools.List(), "查天气", "a", "b")
}

func TestAddIsAllOrNothing(t *testing.T) {
	for _, c := range []struct {
		bad  registry.Descriptor
		code arenaerr.Code
		text string
	}{
		{registry.Descriptor{}, arenaerr.Configuration, "needs a name"},
		{registry.Descriptor{Name: strings.Repeat("a", 257)}, arenaerr.Configuration, "the limit is 256"},
		{registry.Descriptor{Name: "a\nb"}, arenaerr.Configuration, `tool "a\nb": its name must have no control`},
		{registry.Descriptor{Name: "a\u202eb"}, arenaerr.Configuration, "invisible"},
		{registry.Descriptor{Name: "x", Parameters: []byte(`{"type":1}`)}, arenaerr.Configuration, `tool "x": parameters: invalid schema`},
		{registry.Descriptor{Name: "x", Returns: []byte(`{`)}, arenaerr.Configuration, `tool "x": returns: invalid schema`},
		{registry.Descriptor{Name: "old"}, arenaerr.Conflict, `tool "old"`},
		{registry.Descriptor{Name: "new"}, arenaerr.Conflict, `tool "new"`},
	} {
		var tools registry.Registry
		if err := tools.Add(registry.Descriptor{Name: "old"}); err != nil {
			t.Fatal(err)
		}
		wantError(t, tools.Add(registry.Descriptor{Name: "new"}, c.bad), c.code, c.text)
		wantNames(t, tools.List(), "old")
	}
}

func TestRegistryKeepsItsOwnCopy(t *testing.T) {
	var tools registry.Registry
	schema := []byte(smallSchema)
	if err := tools.Add(registry.Descriptor{Name: "a", Parameters: schema, Returns: schema}); err != nil {
		t.Fatal(err)
	}
	clear(schema)
	tools.List()[0].Parameters = nil
	if tool, _ := tools.Lookup("a"); string(tool.Parameters) != smallSchema || string(tool.Returns) != smallSchema {
		t.Errorf("the tool changed: %q", tool.Parameters)
	}
}

func TestRacingAddsHaveOneWinner(t *testing.T) {
	var tools registry.Registry
	var winners atomic.Int32
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			own := fmt.Sprint("own", i)
			if tools.Add(registry.Descriptor{Name: own}, registry.Descriptor{Name: "shared"}) == nil {
				winners.Add(1)
			}
			tools.List()
			tools.Remove(own)
		})
	}
	group.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d winners", winners.Load())
	}
	wantNames(t, tools.List(), "shared")
}

func TestToolChecksArgumentsAndResult(t *testing.T) {
	tool := register(t, registry.Descriptor{Name: "read", Parameters: []byte(smallSchema), Returns: []byte(`{"type":"string"}`)})
	arguments := []byte(`{"path":"a","limit":"5"}`)
	err := wantError(t, tool.CheckArguments(arguments), arenaerr.Validation, "invalid arguments: limit: must be an integer, not a string")
	if err.Context["field"] != "limit" || err.Context["tool"] != "read" {
		t.Errorf("context %v", err.Context)
	}
	if err := tool.CheckArguments(tool.CoerceArguments(arguments)); err != nil {
		t.Error(err)
	}
	wantError(t, tool.CheckArguments(nil), arenaerr.Validation, "invalid arguments: path: is required")
	wantError(t, tool.CheckArguments([]byte(nested("[", "", "]", 200))), arenaerr.Limit, "invalid arguments: JSON is nested")
	wantError(t, tool.CheckResult(nil), arenaerr.Validation, "invalid result: must be a string, not null")
	if err := tool.CheckResult([]byte(`"text"`)); err != nil {
		t.Error(err)
	}
}

func TestToolWithoutSchemasTakesAnySoundJSON(t *testing.T) {
	tool := register(t, registry.Descriptor{Name: "free"})
	if tool.CheckArguments([]byte(`[1]`)) != nil || tool.CheckArguments(nil) != nil || tool.CheckResult([]byte(`1`)) != nil {
		t.Error("a sound value was refused")
	}
	wantError(t, tool.CheckArguments([]byte(`{"a":1,"a":2}`)), arenaerr.Validation, "appears twice")
}

func TestArgumentsMayNotRespellAParameter(t *testing.T) {
	const schema = `{"properties":{"command":{},"task":{},"n":{},"N":{}}}`
	for _, source := range []string{schema, behindReference(schema), `{"anyOf":[` + schema + `]}`} {
		tool := register(t, registry.Descriptor{Name: "run", Parameters: []byte(source)})
		for arguments, text := range map[string]string{
			`{"command":"ls","Command":"rm"}`: `invalid arguments: Command: must be spelled "command"`,
			`{"\u0043OMMAND":"rm"}`:           `must be spelled "command"`,
			`{"ta\u017f\u212a":1}`:            `must be spelled "task"`, // long s, Kelvin sign
		} {
			wantError(t, tool.CheckArguments([]byte(arguments)), arenaerr.Validation, text)
		}
		if err := tool.CheckArguments([]byte(`{"command":"ls","n":1,"N":2,"other":{"Command":1}}`)); err != nil {
			t.Error(err)
		}
	}
}
