package runtime_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

type operands struct {
	A int `json:"a"`
	B int `json:"b"`
}

func adder() *executor.Tool {
	return executor.Func("add", "Adds two numbers.", func(_ context.Context, in operands) (int, error) { return in.A + in.B, nil })
}

func BenchmarkCall(b *testing.B) {
	for _, c := range []struct {
		name string
		tool executor.ToolExecutor
	}{{"bare", executor.Switch(adder().Execute)}, {"validated", adder()}} {
		b.Run(c.name, func(b *testing.B) {
			rt, err := runtime.New(runtime.Options{ToolExecutor: c.tool})
			wantError(b, err, nil)
			succeeded := 0
			events.Subscribe(rt.Events(), func(e runtime.ToolFinished) {
				if e.Result.Success {
					succeeded++
				}
			})
			var params any = json.RawMessage(`{"a":2,"b":3}`)
			b.ReportAllocs()
			for b.Loop() {
				rt.ExecuteTool(context.Background(), "add", params)
			}
			wantEqual(b, succeeded, b.N)
		})
	}
}
