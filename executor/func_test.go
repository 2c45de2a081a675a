package executor_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"net/netip"
	"testing"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

type box[T any] struct{ V T }

type Base struct {
	ID   int `json:"id"`
	Name int `json:"name"`
}

type Label string

type tree struct {
	Name     string
	Children []tree
	Next     *tree
}

func echo[T any]() *executor.Tool {
	return executor.Func("echo", "", func(_ context.Context, in T) (T, error) { return in, nil })
}

func run(t *testing.T, tool *executor.Tool, params any) executor.ToolResult {
	t.Helper()
	rt, err := runtime.New(runtime.Options{ToolExecutor: tool})
	if err != nil {
		t.Fatal(err)
	}
	return rt.ExecuteTool(t.Context(), tool.Name, params)
}

// passes checks that value, and the zero value, get through both schemas
// unchanged, and that the JSON in refused does not get in.
func passes[T any](t *testing.T, value T, refused ...string) {
	t.Helper()
	tool := echo[box[T]]()
	if tool.Parameters == nil || tool.Returns == nil {
		t.Errorf("%T lacks a schema", value)
	}
	for _, sent := range []box[T]{{value}, {}} {
		want, _ := json.Marshal(sent)
		if got := run(t, tool, sent); !got.Success || string(got.Data) != string(want) {
			t.Errorf("%T: %s gave %s, %v", value, want, got.Data, got.Error)
		}
	}
	for _, bad := range refused {
		if got := run(t, tool, json.RawMessage(`{"V":`+bad+`}`)); !errors.Is(got.Err(), arenaerr.Validation) {
			t.Errorf("%T: %s gave %s, %v", value, bad, got.Data, got.Error)
		}
	}
}

func TestFuncFollowsEncodingJSON(t *testing.T) {
	raw := json.RawMessage(`{"a":[1]}`)
	passes(t, time.Unix(1e9, 0).UTC(), `"noon"`, "null")
	passes(t, new(time.Unix(1e9, 0).UTC()), "7")
	passes(t, raw)
	passes(t, &raw)
	passes(t, []byte("hi"), "[1]", `"!"`)
	passes(t, [2]byte{1, 2}, "[1]")
	passes(t, map[string][]int{"a": nil}, `{"a":1}`)
	passes(t, map[int]map[string]bool{1: nil}, `{"a":{}}`)
	passes(t, []*int{nil, new(1)}, "[1.5]", "[1e30]")
	passes(t, any([]any{1, "a"}))
	passes(t, json.Number("1.5"), "true")
	passes(t, big.NewInt(7))
	passes(t, netip.MustParseAddr("127.0.0.1"), "7")
	passes(t, tree{Children: []tree{{Next: &tree{}}}}, `{"Name":"","Next":null,"Children":[{"Name":7}]}`)
	passes(t, struct{ Base }{Base{ID: 1}}, `{"id":1}`, `{"id":1,"name":1,"more":1}`)
	passes(t, struct{ *Base }{&Base{ID: 1}}, `{"id":"a"}`)
	passes(t, struct {
		Name string `json:"name"`
		Base
		Label
	}{Name: "a", Label: "b"})
	passes(t, struct {
		Base    `json:"base"`
		Count   int64    `json:"count,string"`
		Skipped chan int `json:"-"`
	}{Count: 7})
}

func TestFuncSchema(t *testing.T) {
	type query struct {
		City string `json:"city" jsonschema:"the \"city\""`
		Days int    `json:"days,omitzero"`
	}
	const want = `{"type":"object","properties":{"city":{"type":"string","description":"the \"city\""},"days":{"type":"integer"}},` +
		`"required":["city"],"additionalProperties":false}`
	if got := echo[*query]().Parameters; string(got) != want {
		t.Errorf("got %s", got)
	}
	for i, tool := range []*executor.Tool{echo[any](), echo[widget.Content](), echo[*widget.Config](), echo[executor.Result[int]]()} {
		if tool.Returns != nil {
			t.Errorf("tool %d returns %s", i, tool.Returns)
		}
	}
}

func returning[T any](value T, err error) *executor.Tool {
	return executor.Func("tool", "", func(context.Context, struct{}) (T, error) { return value, err })
}

func TestFuncResults(t *testing.T) {
	for i, c := range []struct {
		tool *executor.Tool
		data string
		err  error
	}{
		{returning[map[string]int](nil, nil), "", nil},
		{returning[[]int](nil, nil), "", nil},
		{returning[*Base](nil, nil), "", nil},
		{returning(0, (*arenaerr.Error)(nil)), "0", nil},
		{returning(0, io.EOF), "", io.EOF},
		{returning(3, io.EOF), "3", io.EOF},
	} {
		if got := run(t, c.tool, nil); string(got.Data) != c.data || !errors.Is(got.Err(), c.err) {
			t.Errorf("case %d: got %s, %v", i, got.Data, got.Error)
		}
	}
}
