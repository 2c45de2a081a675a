package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/widget"
)

func Example() {
	type Pair struct{ A, B int }
	add := executor.Func("add", "Adds two numbers.", func(_ context.Context, p Pair) (int, error) { return p.A + p.B, nil })
	rt, err := runtime.New(runtime.Options{ToolExecutor: add})
	if err != nil {
		log.Fatal(err)
	}
	events.Subscribe(rt.Events(), func(e runtime.ToolInvoked) { fmt.Println("calling", e.Name) })
	result := rt.ExecuteTool(context.Background(), "add", Pair{A: 2, B: 3})
	fmt.Println(result.Success, result.StructuredContent.Text())
	// Output:
	// calling add
	// true 5
}

func Example_bareSwitch() {
	tools := executor.Switch(func(_ context.Context, name string, _ json.RawMessage) (any, error) {
		switch name {
		case "greet":
			return "Hello!", nil
		default:
			return nil, executor.Unknown(name)
		}
	})
	rt, err := runtime.New(runtime.Options{ToolExecutor: tools})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rt.ExecuteTool(context.Background(), "greet", nil).StructuredContent.Text())
	fmt.Println(errors.Is(rt.ExecuteTool(context.Background(), "wave", nil).Err(), arenaerr.UnknownTool))
	// Output:
	// Hello!
	// true
}

func ExampleExecute() {
	type Query struct {
		City string `json:"city" jsonschema:"the city to look up"`
	}
	type Forecast struct{ Celsius float64 }
	weather := executor.Func("weather", "Today's forecast.", func(context.Context, Query) (Forecast, error) {
		return Forecast{Celsius: 21.5}, nil
	})
	weather.Hints.ReadOnly = true
	rt, err := runtime.New(runtime.Options{ToolExecutor: weather})
	if err != nil {
		log.Fatal(err)
	}
	result := runtime.Execute[Forecast](context.Background(), rt, "weather", Query{City: "Oslo"})
	fmt.Println(result.Data.Celsius)
	// Output: 21.5
}

func Example_widgets() {
	type Level struct{ Percent int }
	gauge := executor.Func("gauge", "Shows a level.", func(_ context.Context, level Level) (widget.Config, error) {
		return widget.NewConfig("tank", "gauge", level)
	})
	rt, err := runtime.New(runtime.Options{ToolExecutor: gauge})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	events.Subscribe(rt.Events(), func(e widget.Unmounted) { fmt.Println(e.WidgetID, e.Reason) })
	rt.ExecuteTool(ctx, "gauge", Level{Percent: 40}) // mounts
	rt.ExecuteTool(ctx, "gauge", Level{Percent: 75}) // updates
	tank, _ := rt.Widgets().Snapshot().Get("tank")
	fmt.Println(tank.Revision, string(tank.Props))
	if err := rt.Widgets().Unmount(ctx, "tank", "dismissed"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 2 {"Percent":75}
	// tank dismissed
}

func ExamplePolicy() {
	wipe := executor.Func("wipe", "Deletes all.", func(context.Context, struct{}) (string, error) { return "gone", nil })
	wipe.Hints.Destructive = true
	policy := runtime.PolicyFunc(func(_ context.Context, r runtime.Request) runtime.Decision {
		if r.Tool.Hints.Destructive {
			return runtime.Decision{Effect: runtime.Deny, Reason: "nothing may be deleted"}
		}
		return runtime.Decision{Effect: runtime.Allow}
	})
	rt, err := runtime.New(runtime.Options{ToolExecutor: wipe, Policy: policy})
	if err != nil {
		log.Fatal(err)
	}
	failure := rt.ExecuteTool(context.Background(), "wipe", nil).Error
	fmt.Println(failure.Code, "-", failure.Message)
	// Output: denied - wipe is denied: nothing may be deleted
}
