package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const anyObject = `{"type":"object"}`

func newServer(version string) *sdk.Server {
	return sdk.NewServer(&sdk.Implementation{Name: "fixture"}, &sdk.ServerOptions{SupportedProtocolVersions: []string{version}, PageSize: 5})
}

func tool(name string) *sdk.Tool {
	return &sdk.Tool{Name: name, InputSchema: json.RawMessage(anyObject)}
}

func said(text string) (*sdk.CallToolResult, error) {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
}

func saying(text string) sdk.ToolHandler {
	return func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return said(text) }
}

// mirror returns the result that its arguments spell.
func mirror(_ context.Context, r *sdk.CallToolRequest) (result *sdk.CallToolResult, err error) {
	result = new(sdk.CallToolResult)
	return result, json.Unmarshal(r.Params.Arguments, result)
}

// elicit puts the elicitation that its arguments spell, and returns the answer.
func elicit(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	if answer := r.Params.InputResponses["q"]; answer != nil {
		return said(r.Params.RequestState + encoded(answer))
	}
	params := new(sdk.ElicitParams)
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"q": params}, RequestState: "kept "}, json.Unmarshal(r.Params.Arguments, params)
}

// slow reports progress, and then waits to be cancelled.
func slow(cancelled chan<- struct{}) sdk.ToolHandler {
	return func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		_ = r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 4, Message: "begun"})
		<-ctx.Done()
		cancelled <- struct{}{}
		return nil, ctx.Err()
	}
}

func fixture(version string) *sdk.Server {
	s := newServer(version)
	cancelled := make(chan struct{}, 10)
	var visited atomic.Bool
	s.AddTool(&sdk.Tool{
		Name: "calendar.echo", Description: "Repeats.", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		InputSchema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`),
	}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return said(string(r.Params.Arguments))
	})
	s.AddTool(tool("mirror"), mirror)
	s.AddTool(tool("elicit"), elicit)
	s.AddTool(tool("refuse"), func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "out of ink"}
	})
	s.AddTool(tool("sign_in"), func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if visited.Swap(!visited.Load()) {
			return said("signed in")
		}
		return nil, sdk.URLElicitationRequiredError([]*sdk.ElicitParams{{Mode: "url", Message: "Sign in.", URL: "https://example.com/in", ElicitationID: "1"}})
	})
	s.AddTool(tool("slow"), slow(cancelled))
	s.AddTool(tool("await_cancel"), func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		select {
		case <-cancelled:
		case <-ctx.Done():
		}
		return said("cancelled")
	})
	s.AddTool(tool("swap"), func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		s.RemoveTools("refuse")
		s.AddTool(tool("late"), saying("here"))
		return said("swapped")
	})
	addResource(s, &sdk.ResourceContents{URI: "note://one", MIMEType: "text/plain", Text: "A note."})
	addResource(s, &sdk.ResourceContents{URI: "note://picture", MIMEType: "image/png", Blob: []byte("png")})
	s.AddResourceTemplate(&sdk.ResourceTemplate{Name: "day", URITemplate: "day://{date}"},
		func(_ context.Context, r *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			return nil, sdk.ResourceNotFoundError(r.Params.URI)
		})
	return s
}

func addResource(s *sdk.Server, contents *sdk.ResourceContents) {
	s.AddResource(&sdk.Resource{Name: contents.URI, URI: contents.URI}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{new(*contents)}}, nil
	})
}

// serveStdio is the test binary as a server. Its arguments name its bad habits.
func serveStdio(version string) {
	has := func(habit string) bool { return slices.Contains(os.Args, habit) }
	if has("broken") {
		fmt.Fprintln(os.Stderr, strings.Repeat("noise ", 10000), "bad key", os.Getenv("KEY"))
		os.Exit(3)
	}
	if has("stubborn") {
		signal.Ignore(syscall.SIGTERM)
		defer time.Sleep(time.Minute)
	}
	if has("mute") {
		time.Sleep(time.Minute)
	}
	fmt.Println("Listening on stdio\r\n{\"level\":\"info\"}")
	s := fixture(version)
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
			if method == "server/discover" && has("strict") {
				os.Exit(1)
			}
			return next(ctx, method, r)
		}
	})
	dir, _ := os.Getwd()
	s.AddTool(tool("env"), saying(strings.Join(os.Environ(), "\n")+"\nDIR="+dir))
	s.AddTool(tool("crash"), func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		ledger, _ := os.OpenFile(gjson.GetBytes(r.Params.Arguments, "ledger").Str, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprintln(ledger, "ran")
		os.Exit(7)
		return nil, nil
	})
	s.AddTool(tool("flood"), func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		_, err := os.Stdout.WriteString(strings.Repeat("x", 17<<20))
		return nil, err
	})
	s.AddTool(tool("spawn"), func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		child := exec.Command(os.Args[0], "mute")
		if err := child.Start(); err != nil {
			return nil, err
		}
		return said(fmt.Sprint(os.Getpid(), child.Process.Pid))
	})
	_ = s.Run(context.Background(), &sdk.StdioTransport{})
}
