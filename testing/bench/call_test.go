package bench_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

const arguments = `{"a":2,"b":3}`

type operands struct {
	A int `json:"a"`
	B int `json:"b"`
}

func add(_ context.Context, in operands) (int, error) { return in.A + in.B, nil }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkCall has each library call the same typed function, with its defaults.
func BenchmarkCall(b *testing.B) {
	described := executor.Func("add", "Adds two numbers.", add)
	for _, c := range []struct {
		name string
		call func() string
	}{
		{"arena", arenaCall(executor.Switch(described.Execute))},
		{"eino", einoCall(b.Context())},
		{"arena-validating", arenaCall(described)},
		{"mcp-go-validating", mcpGoCall(b.Context())},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if sum := c.call(); sum != "5" {
					b.Fatalf("2 + 3 = %q", sum)
				}
			}
		})
	}
}

// arenaCall takes the answer from a subscriber, so events are part of the cost.
func arenaCall(tools executor.ToolExecutor) func() string {
	rt := must(runtime.New(runtime.Options{ToolExecutor: tools}))
	var sum string
	events.Subscribe(rt.Events(), func(e runtime.ToolFinished) { sum = string(e.Result.Data) })
	var params any = json.RawMessage(arguments)
	return func() string {
		sum = ""
		rt.ExecuteTool(context.Background(), "add", params)
		return sum
	}
}

func einoCall(ctx context.Context) func() string {
	adder := must(utils.InferTool("add", "Adds two numbers.", add))
	node := must(compose.NewToolNode(ctx, &compose.ToolsNodeConfig{Tools: []tool.BaseTool{adder}}))
	message := schema.AssistantMessage("", []schema.ToolCall{{ID: "1", Function: schema.FunctionCall{Name: "add", Arguments: arguments}}})
	return func() string { return must(node.Invoke(context.Background(), message))[0].Content }
}

func mcpGoCall(ctx context.Context) func() string {
	server := mcpserver.NewMCPServer("bench", "1", mcpserver.WithInputSchemaValidation())
	server.AddTool(mcp.NewTool("add", mcp.WithInputSchema[operands]()),
		mcp.NewTypedToolHandler(func(ctx context.Context, _ mcp.CallToolRequest, in operands) (*mcp.CallToolResult, error) {
			sum, err := json.Marshal(must(add(ctx, in)))
			return mcp.NewToolResultText(string(sum)), err
		}))
	client := must(mcpclient.NewInProcessClient(server))
	check(client.Start(ctx))
	must(client.Initialize(ctx, mcp.InitializeRequest{}))
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "add", Arguments: json.RawMessage(arguments)}}
	return func() string {
		return must(client.CallTool(context.Background(), request)).Content[0].(mcp.TextContent).Text
	}
}
