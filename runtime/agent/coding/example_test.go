package coding_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/coding"
	"github.com/arena/arena/runtime/model"
)

// caller stands in for a model. It calls the tool that the user names, and repeats the result.
type caller struct{}

func (caller) Name() string { return "example" }

func (caller) Stream(_ context.Context, request model.Request, emit func(model.Delta) error) (model.Reply, error) {
	last := request.Messages[len(request.Messages)-1]
	if last.Role == model.Tool {
		return model.Reply{Message: model.Message{Content: last.Content}}, emit(model.Delta{Kind: model.TextDelta, Text: last.Content})
	}
	var call model.ToolCall
	_, err := fmt.Sscan(last.Content, &call.Name, &call.Arguments)
	if err == nil {
		err = emit(model.Delta{Kind: model.CallDelta, Name: call.Name, Text: call.Arguments})
	}
	return model.Reply{Message: model.Message{ToolCalls: []model.ToolCall{call}}}, err
}

type pair struct {
	A int `json:"a"`
	B int `json:"b"`
}

var add = executor.Func("add", "Adds two numbers.", func(_ context.Context, p pair) (int, error) { return p.A + p.B, nil })

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	ctx := context.Background()
	session := check(coding.Create(ctx, coding.Options{
		Model:   caller{}, // leave it out to use ARENA_MODEL
		Storage: coding.InMemory(""),
		Tools:   []executor.ToolExecutor{add},
	}))
	defer session.Close(ctx)
	events.Subscribe(session.Events(), func(e coding.ToolStart) { fmt.Println("calling", e.Name) })

	fmt.Println(check(session.Prompt(ctx, `add {"a":1,"b":2}`)))
	// Output:
	// calling add
	// 3
}

func ExampleResume() {
	ctx, dir := context.Background(), check(os.MkdirTemp("", "conversations"))
	defer os.RemoveAll(dir)
	first := check(coding.Create(ctx, coding.Options{Model: caller{}, Storage: coding.OnDisk(dir, ""), Tools: []executor.ToolExecutor{add}}))
	check(first.Prompt(ctx, `add {"a":2,"b":2}`))
	first.Close(ctx)

	recent := check(coding.Catalog{Dir: dir}.Recent(ctx))
	session := check(coding.Create(ctx, coding.Options{Model: caller{}, Storage: coding.Resume(dir, recent.ID)}))
	defer session.Close(ctx)
	fmt.Println(recent.FirstMessage, "gave", check(session.LastText(ctx)))
	// Output: add {"a":2,"b":2} gave 4
}

func ExampleVerdict() {
	ctx := context.Background()
	session := check(coding.Create(ctx, coding.Options{
		Model: caller{}, Storage: coding.InMemory(""),
		Approve: func(_ context.Context, request agent.Request) coding.Verdict {
			fmt.Println("may it run", request.Name, string(request.Approval.Params))
			return coding.Deny
		},
	}))
	defer session.Close(ctx)
	check(session.Prompt(ctx, `bash {"command":"ls"}`))
	// Output: may it run bash {"command":"ls"}
}

func ExampleHost_Install() {
	ctx := context.Background()
	host := check(coding.NewHost(coding.Options{Model: caller{}}))
	defer host.Close(ctx)
	calculator := coding.Extension{
		Tools: []executor.ToolExecutor{add},
		Hooks: agent.Hooks{ToolCall: func(_ context.Context, call runtime.Request) error {
			fmt.Println("checking", call.Tool.Name)
			return nil
		}},
	}
	check(host.Install(ctx, coding.Agent{
		ID: "calculator", Source: "example", Revision: "1",
		Prepare: func(context.Context) (coding.Extension, func() error, error) { return calculator, nil, nil },
	}))

	session := check(host.Create(ctx, coding.Options{Agent: "calculator", Storage: coding.InMemory("")}))
	fmt.Println(check(session.Prompt(ctx, `add {"a":3,"b":4}`)))
	// Output:
	// checking add
	// 7
}
