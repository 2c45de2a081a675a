package runtime_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	note     = widget.Config{ID: "a", Type: "note"}
	readOnly = registry.Hints{ReadOnly: true}
)

// reporter is a *testing.T or a *rapid.T.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// start returns a quiet runtime, of tools unless options has an executor, and its events.
func start(t reporter, options runtime.Options, tools ...executor.ToolExecutor) (*runtime.Runtime, *arenatest.Recorder) {
	t.Helper()
	mux, err := executor.NewMux(tools...)
	wantError(t, err, nil)
	if options.ToolExecutor == nil {
		options.ToolExecutor = mux
	}
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	rt, err := runtime.New(options)
	wantError(t, err, nil)
	return rt, arenatest.Record(rt.Events())
}

func tool(name string, hints registry.Hints, run func(context.Context) (any, error)) executor.ToolExecutor {
	fake := new(arenatest.Executor).Handle(name, func(ctx context.Context, _ json.RawMessage) (any, error) { return run(ctx) })
	return executor.Describe(fake, registry.Descriptor{Name: name, Hints: hints})
}

func constant(name string, value any) executor.ToolExecutor {
	return tool(name, registry.Hints{}, func(context.Context) (any, error) { return value, nil })
}

// sleeper takes d of a synctest bubble's time, whatever its context says.
func sleeper(name string, hints registry.Hints, d time.Duration) executor.ToolExecutor {
	return tool(name, hints, func(context.Context) (any, error) { time.Sleep(d); return name, nil })
}

// caller returns a tool whose result is that of another.
func caller(name, callee string) executor.ToolExecutor {
	return tool(name, registry.Hints{}, func(ctx context.Context) (any, error) {
		return executor.CallFrom(ctx).Tool(context.Background(), callee, nil), nil
	})
}

// deciding returns a policy that allows all tools but those in effects.
func deciding(effects map[string]runtime.Effect) runtime.Policy {
	return runtime.PolicyFunc(func(_ context.Context, r runtime.Request) runtime.Decision {
		return runtime.Decision{Effect: cmp.Or(effects[r.Tool.Name], runtime.Allow), Rule: "house", Reason: "because"}
	})
}

func step(names ...string) (calls []runtime.Call) {
	for _, name := range names {
		calls = append(calls, runtime.Call{Name: name, Origin: executor.Origin{Kind: executor.FromModel}})
	}
	return calls
}

// wantError fails unless err is target, which may be nil.
func wantError(t reporter, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v", err, target)
	}
}

func wantEqual[T comparable](t reporter, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func wantList[T comparable](t reporter, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func finishedNames(seen *arenatest.Recorder) (names []string) {
	for _, e := range arenatest.EventsOf[runtime.ToolFinished](seen) {
		names = append(names, e.Name)
	}
	return names
}

type operands struct {
	A int `json:"a"`
	B int `json:"b"`
}

func adder() *executor.Tool {
	return executor.Func("add", "Adds two numbers.", func(_ context.Context, in operands) (int, error) { return in.A + in.B, nil })
}
