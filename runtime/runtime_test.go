package runtime_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	goruntime "runtime"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestBadOptionsAreConfigurationErrors(t *testing.T) {
	fake := new(arenatest.Executor)
	for _, options := range []runtime.Options{
		{}, {ToolExecutor: executor.Switch(nil)}, {ToolExecutor: (*executor.Tool)(nil)},
		{ToolExecutor: fake, MaxParallel: -1}, {ToolExecutor: fake, WidgetTypes: []widget.Type{{}}},
	} {
		_, err := runtime.New(options)
		wantError(t, err, arenaerr.Configuration)
	}
}

func TestEventsOfACall(t *testing.T) {
	journal := new(arenatest.Journal)
	rt, seen := start(t, runtime.Options{Journal: journal}, tool("show", registry.Hints{}, func(ctx context.Context) (any, error) {
		executor.CallFrom(ctx).Progress(executor.Progress{Done: 1})
		return widget.Content{widget.Text{Text: "here"}, note}, nil
	}))
	result := rt.ExecuteCall(t.Context(), runtime.Call{ID: "c1", Name: "show"})
	wantEqual(t, result.StructuredContent.Kind(), widget.KindMixed)
	wantList(t, seen.Names(), "sdk:ready", "tool:invoke", "tool:start", "tool:progress", "widget:mount", "tool:result")
	wantList(t, journal.Names(), "tool:invoke", "tool:start", "widget:mount", "tool:result")
	invoked, _ := json.Marshal(seen.Events()[1])
	wantEqual(t, string(invoked), `{"callId":"c1","name":"show","params":{},"origin":{"kind":"host"}}`)
	wantEqual(t, rt.Widgets().Snapshot().Active[0].CallID, "c1")
	wantList(t, arenatest.Record(rt.Events()).Names(), "sdk:ready")
}

func TestEveryFailureIsOneCodedResult(t *testing.T) {
	fake := new(arenatest.Executor).Fail("fail", io.EOF).Panic("panic", io.EOF).
		Return("big", strings.Repeat("x", 201)).Return("long", widget.Text{Text: strings.Repeat("x", 201)}).
		Return("image", executor.ToolResult{Images: []executor.Image{{Data: make([]byte, 50<<20+1)}}}).
		Return("widget", widget.Config{Type: "note"}).
		Return("failed widget", executor.ToolResult{Error: &arenaerr.Error{}, StructuredContent: widget.Content{note}}).
		Handle("exit", func(context.Context, json.RawMessage) (any, error) { goruntime.Goexit(); return nil, nil })
	liar := executor.Describe(new(arenatest.Executor).Return("liar", "text"), registry.Descriptor{Name: "liar", Returns: json.RawMessage(`{"type":"number"}`)})
	for _, c := range []struct {
		name    string
		params  any
		code    arenaerr.Code
		message string
	}{
		{"absent", nil, arenaerr.UnknownTool, "absent"},
		{"fail", nil, arenaerr.Execution, "EOF"},
		{"panic", nil, arenaerr.Execution, "panicked: EOF"},
		{"exit", nil, arenaerr.Execution, "panicked"},
		{"big", nil, arenaerr.Limit, "limit of 200"},
		{"long", nil, arenaerr.Limit, "limit of 200"},
		{"image", nil, arenaerr.Limit, "ask for less"},
		{"widget", nil, arenaerr.Validation, "widgetId"},
		{"failed widget", nil, arenaerr.Execution, ""},
		{"liar", nil, arenaerr.Validation, "invalid result"},
		{"add", map[string]any{"a": "1", "b": 2}, arenaerr.Validation, "a:"},
		{"add", json.RawMessage(`{"a":1,`), arenaerr.Validation, "cut off"},
		{"add", json.RawMessage(`{a}`), arenaerr.Validation, "invalid arguments"},
		{"add", func() {}, arenaerr.Validation, "invalid arguments"},
		{"add", strings.Repeat("x", 100), arenaerr.Limit, "limit of 100"},
	} {
		t.Run(c.name+" "+c.message, func(t *testing.T) {
			rt, seen := start(t, runtime.Options{MaxInputBytes: 100, MaxOutputBytes: 200, MaxParallel: 1}, fake, liar, adder())
			result := rt.ExecuteTool(t.Context(), c.name, c.params)
			wantError(t, result.Err(), c.code)
			if result.Success || result.Error.Context["tool"] != c.name || !strings.Contains(result.StructuredContent.Text(), c.message) {
				t.Errorf("got %+v", result)
			}
			wantEqual(t, len(result.StructuredContent.Widgets())+len(rt.Widgets().Snapshot().Active), 0)
			wantList(t, finishedNames(seen), c.name)
			_, err := json.Marshal(seen.Events())
			wantError(t, err, nil)
			wantError(t, rt.ExecuteTool(t.Context(), "add", operands{1, 2}).Err(), nil)
		})
	}
}

func TestOnlyAModelsArgumentsAreCoerced(t *testing.T) {
	rt, _ := start(t, runtime.Options{}, adder())
	call := runtime.Call{Name: "add", Params: json.RawMessage(`{"a":"1","b":2}`)}
	wantError(t, rt.ExecuteCall(t.Context(), call).Err(), arenaerr.Validation)
	call.Origin.Kind = executor.FromModel
	wantEqual(t, string(rt.ExecuteCall(t.Context(), call).Data), "3")
}

func TestTypedDataThatDoesNotFit(t *testing.T) {
	rt, _ := start(t, runtime.Options{}, constant("text", "seven"), constant("nothing", nil))
	result := runtime.Execute[int](t.Context(), rt, "text", nil)
	wantError(t, result.Err(), arenaerr.Validation)
	wantEqual(t, result.Success, false)
	wantEqual(t, runtime.Execute[int](t.Context(), rt, "nothing", nil).Success, true)
}

func TestFailingWidgetRuntimeLeavesTheResultIntact(t *testing.T) {
	host := new(arenatest.WidgetRuntime)
	host.Panic(arenatest.Mount, "boom")
	rt, seen := start(t, runtime.Options{WidgetRuntime: host}, constant("show", note))
	result := rt.ExecuteTool(t.Context(), "show", nil)
	wantError(t, result.Err(), nil)
	wantEqual(t, len(result.StructuredContent.Widgets()), 1)
	wantEqual(t, len(rt.Widgets().Snapshot().Active), 0)
	wantError(t, arenatest.Await[widget.Failed](t, seen, nil).Error, arenaerr.Widget)
}

func TestToolCannotTakeOverAnotherSourcesWidget(t *testing.T) {
	remote := executor.Describe(new(arenatest.Executor).Return("remote", note), registry.Descriptor{Name: "remote", Source: "elsewhere"})
	rt, _ := start(t, runtime.Options{}, constant("show", note), remote)
	wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), nil)
	wantError(t, rt.ExecuteTool(t.Context(), "remote", nil).Err(), arenaerr.Denied)
}

func TestNothingRunsUnrecorded(t *testing.T) {
	for refused, want := range map[string]struct{ runs, results int }{
		"tool:invoke": {0, 0}, "tool:start": {0, 1}, "widget:mount": {1, 1}, "tool:result": {1, 1},
	} {
		for _, refuse := range []func() error{func() error { return io.EOF }, func() error { panic("boom") }} {
			fake := new(arenatest.Executor).Return("show", note)
			journal := &arenatest.Journal{Refuse: func(e events.Event) error {
				if e.EventName() == refused {
					return refuse()
				}
				return nil
			}}
			rt, seen := start(t, runtime.Options{Journal: journal, MaxParallel: 1}, fake)
			wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), arenaerr.Storage)
			wantEqual(t, len(fake.Calls()), want.runs)
			wantEqual(t, len(finishedNames(seen)), want.results)
			journal.Refuse = nil
			wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), nil)
		}
	}
}

func TestDebugAddsLogsAndDetail(t *testing.T) {
	for _, debug := range []bool{false, true} {
		var log bytes.Buffer
		logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		rt, _ := start(t, runtime.Options{Debug: debug, Logger: logger}, new(arenatest.Executor).Panic("panic", io.EOF))
		failure := rt.ExecuteTool(t.Context(), "panic", map[string]string{"key": "secret"}).Error
		wantError(t, failure, io.EOF)
		wantEqual(t, failure.Context["stack"] != nil, debug)
		wantEqual(t, failure.Context["params"] != nil, debug)
		wantEqual(t, strings.Contains(log.String(), "secret"), debug)
	}
}

func TestCloseUnmountsAndRefuses(t *testing.T) {
	host := new(arenatest.WidgetRuntime)
	rt, _ := start(t, runtime.Options{WidgetRuntime: host}, constant("show", note))
	wantError(t, rt.Tools().Add(tool("close", registry.Hints{}, func(ctx context.Context) (any, error) { return note, rt.Close(ctx) })), nil)
	wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), nil)
	wantError(t, rt.ExecuteTool(t.Context(), "close", nil).Err(), arenaerr.Closed)
	wantEqual(t, len(host.Drawn()), 0)
	wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), arenaerr.Closed)
	wantError(t, rt.Close(t.Context()), nil)
}

func TestToolRemovedWhileItRunsFinishes(t *testing.T) {
	rt, _ := start(t, runtime.Options{})
	wantError(t, rt.Tools().Add(tool("once", registry.Hints{}, func(context.Context) (any, error) { return rt.Tools().Remove("once"), nil })), nil)
	wantEqual(t, string(rt.ExecuteTool(t.Context(), "once", nil).Data), "true")
	wantError(t, rt.ExecuteTool(t.Context(), "once", nil).Err(), arenaerr.UnknownTool)
}

func TestForkSharesToolsAndPolicyOnly(t *testing.T) {
	var scope runtime.Scope
	host, forkHost, journal := new(arenatest.WidgetRuntime), new(arenatest.WidgetRuntime), new(arenatest.Journal)
	rt, seen := start(t, runtime.Options{WidgetRuntime: host, Policy: runtime.PolicyFunc(func(_ context.Context, r runtime.Request) runtime.Decision {
		scope = r.Scope
		return runtime.Decision{Effect: runtime.Allow}
	})})
	var ledger widget.Ledger
	ledger.Apply(widget.Mounted{WidgetID: note.ID, Config: widget.Instance{Config: note, Revision: 4}})
	fork := rt.Fork(runtime.ForkOptions{Scope: runtime.Scope{Session: "s1"}, Journal: journal, Widgets: ledger, WidgetRuntime: forkHost})
	wantError(t, rt.Tools().Add(constant("show", note)), nil)
	wantError(t, fork.ExecuteTool(t.Context(), "show", nil).Err(), nil)
	wantEqual(t, scope.Session, "s1")
	wantEqual(t, fork.Widgets().Snapshot().Active[0].Revision, 5)
	wantList(t, journal.Names(), "tool:invoke", "tool:start", "widget:update", "tool:result")
	wantList(t, []int{len(host.Calls()), len(forkHost.Calls()), len(rt.Widgets().Snapshot().Active)}, 0, 1, 0)
	wantList(t, seen.Names(), "sdk:ready")

	fork.Tools().Remove("show")
	wantError(t, fork.Tools().Add(constant("own", 1)), nil)
	wantError(t, fork.ExecuteTool(t.Context(), "show", nil).Err(), arenaerr.UnknownTool)
	wantError(t, rt.ExecuteTool(t.Context(), "own", nil).Err(), arenaerr.UnknownTool)
	wantError(t, rt.ExecuteTool(t.Context(), "show", nil).Err(), nil)
}
