package streamjson_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/streamjson"
	arenatest "github.com/arena/arena/testing"
)

func newSession(t *testing.T, script ...arenatest.Reply) *agent.Session {
	host, err := agent.NewHost(t.Context(), agent.Options{
		Model:   arenatest.NewModelServer(t, script...).Model(),
		Runtime: runtime.Options{ToolExecutor: new(arenatest.Executor).Return("add", 3)},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close(context.Background()) })
	session, err := host.Create(t.Context(), agent.SessionOptions{ID: "s1"})
	if err != nil {
		t.Fatal(err)
	}
	return session
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestRun(t *testing.T) {
	type script = []arenatest.Reply
	const textStep = " model.start assistant.delta model.complete message "
	for _, scenario := range []struct {
		name, prompt string
		script       script
		options      streamjson.Options
		cancelAt     string // a passage of the output
		code         arenaerr.Code
		order        string
		fields       map[string]string // by a path into the array of lines
	}{{
		name: "calls", prompt: "go",
		script: script{arenatest.Think("Hm.").Then(arenatest.CallWithID("a", "add", "{}"), arenatest.CallWithID("b", "add", "{}")), arenatest.Say("3")},
		order:  "start" + textStep + "tool.start message tool.complete tool.start message tool.complete" + textStep + "result",
		fields: map[string]string{
			"0.messages.#.role": `["system","user"]`, "1.step": "1", "2.delta": `{"reasoning_content":"Hm."}`,
			`#(delta.tool_calls.0.id=="b").delta.tool_calls.0.index`: "1", `#(delta.tool_calls.0.id=="b").delta.tool_calls.0.function.name`: "add",
			`#(type=="model.complete")#.finish_reason`: `["tool_calls","stop"]`, `#(type=="model.complete").usage.prompt_tokens`: "10",
			`#(type=="message")#.message.role`: `["assistant","tool","tool","assistant"]`, `#(type=="message")#.messages.#`: "[3,4,5,6]",
			`#(type=="tool.complete")#.tool_call_id`: `["a","b"]`, `#(type=="result").status`: "success",
		},
	}, {
		name: "a retry that differs", prompt: "go",
		script: script{arenatest.Say("One").Then(arenatest.Cut()), arenatest.Say("Two")},
		order:  "start model.start assistant.delta model.retry model.reset assistant.delta model.complete message result",
		fields: map[string]string{"3.attempt": "1", "5.delta.content": "Two"},
	}, {
		name: "only the result", prompt: "go", script: script{arenatest.Say("Hi.")}, options: streamjson.Options{ResultOnly: true},
		order: "result", fields: map[string]string{"0.messages.2.content": "Hi.", "0.error": ""},
	}, {
		name: "a failing model", prompt: "go", script: script{arenatest.Status(400, "no")}, code: arenaerr.Model,
		order: "start model.start result", fields: map[string]string{"2.status": "error", "2.code": "model", "2.messages.#": "2"},
	}, {
		name: "a refused prompt", code: arenaerr.Validation,
		order: "result", fields: map[string]string{"0.status": "error", "0.messages": "[]"},
	}, {
		name: "a context that ends", prompt: "go", script: script{arenatest.Say("Half").Then(arenatest.Hang())}, cancelAt: "Half", code: arenaerr.Cancelled,
		order:  "start model.start assistant.delta message result",
		fields: map[string]string{"4.error": "operation cancelled", "4.messages.2.content": "Half"},
	}} {
		t.Run(scenario.name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var output strings.Builder
			buffered := bufio.NewWriterSize(writerFunc(func(p []byte) (int, error) {
				if scenario.cancelAt != "" && strings.Contains(string(p), scenario.cancelAt) {
					cancel()
				}
				return output.Write(p)
			}), 1<<20)
			err := streamjson.Run(ctx, newSession(t, scenario.script...), agent.Prompt{Text: scenario.prompt}, buffered, scenario.options)
			if (err == nil) != (scenario.code == "") || err != nil && !errors.Is(err, scenario.code) {
				t.Errorf("the error is %v, want the code %q", err, scenario.code)
			}
			lines := slices.Collect(strings.Lines(output.String()))
			var types []string
			for _, line := range lines {
				if !json.Valid([]byte(line)) || gjson.Get(line, "session_id").Str != "s1" {
					t.Fatalf("a line is %q", line)
				}
				types = append(types, gjson.Get(line, "type").Str)
			}
			if want := strings.Fields(scenario.order); !slices.Equal(slices.Compact(types), want) {
				t.Errorf("the lines are %s, want %s", types, want)
			}
			for path, want := range scenario.fields {
				if got := gjson.Get("["+strings.Join(lines, ",")+"]", path).String(); got != want {
					t.Errorf("%s is %q, want %q", path, got, want)
				}
			}
		})
	}
}

func TestAFailingWriterEndsTheTurn(t *testing.T) {
	session := newSession(t, arenatest.Hang())
	closed := writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
	if err := streamjson.Run(t.Context(), session, agent.Prompt{Text: "go"}, closed, streamjson.Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the error is %v", err)
	}
	if now, err := session.Snapshot(t.Context()); err != nil || now.Turn != nil {
		t.Errorf("the turn is %v, %v", now.Turn, err)
	}
}
