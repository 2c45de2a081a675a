// Package mcpservers_test runs MCP servers that others have published through the agent.
package mcpservers_test

import (
	"context"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// published returns a server of package.json, which it installs if need be.
func published(t *testing.T, name string, args ...string) mcp.Server {
	arenabin.InstallPackages(t, ".")
	script := filepath.Join("node_modules", "@modelcontextprotocol", "server-"+name, "dist", "index.js")
	return mcp.Server{Name: name, Command: "node", Args: append([]string{script}, args...)}
}

func run(t *testing.T, program string, args ...string) {
	if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
}

// world is a session whose tools are those of one server.
type world struct {
	*testing.T
	ctx     context.Context
	model   *arenatest.ModelServer
	host    *agent.Host
	session *agent.Session
	servers *mcp.Client
}

// step is a call of the model's, and part of what the model must get back.
type step struct{ tool, arguments, want string }

// converse runs a turn in which the model takes the steps. The user types "Ada" for
// each field that must be filled in, and leaves out the rest.
func converse(t *testing.T, server mcp.Server, steps ...step) *world {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	var script []arenatest.Reply
	for _, s := range steps {
		script = append(script, arenatest.Call("mcp_"+server.Name+"_"+s.tool, s.arguments))
	}
	w := &world{T: t, ctx: ctx, model: arenatest.NewModelServer(t, append(script, arenatest.Say("Done."))...)}
	var err error
	w.host, err = agent.NewHost(ctx, agent.Options{Model: w.model.Model(), Runtime: runtime.Options{ToolExecutor: new(executor.Mux)}})
	must(t, err)
	t.Cleanup(func() { must(t, w.host.Close(ctx)) })
	w.servers, err = mcp.Connect(ctx, mcp.Options{
		Servers: []mcp.Server{server}, Tools: w.host.Tools(), Widgets: w.host.WidgetTypes(), Pins: trust.New(w.host.Store()),
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	must(t, err)
	t.Cleanup(func() { w.servers.Close() })
	must(t, w.servers.Ready(ctx))
	if status := w.servers.Status()[0]; status.State != mcp.Connected || len(status.Diagnostics) > 0 {
		t.Fatalf("%s: %v\n%s", status.State, status.Diagnostics, status.Stderr)
	}
	w.session, err = w.host.Create(ctx, agent.SessionOptions{})
	must(t, err)
	_, err = w.session.Submit(ctx, agent.Prompt{Text: "Go."})
	must(t, err)
	w.attend()
	w.check(steps)
	return w
}

// attend answers questions until the turn ends.
func (w *world) attend() {
	for entries, err := range w.session.Follow(w.ctx, 0) {
		must(w.T, err)
		for _, e := range entries {
			switch body := e.Body.(type) {
			case entry.InputRequested:
				must(w.T, w.session.Answer(w.ctx, body.RequestID, fillIn(body.Questions), "user"))
			case entry.TurnEnded:
				if body.Error != nil {
					w.Fatal(body.Error)
				}
				return
			}
		}
	}
}

func fillIn(questions []executor.Question) (answers []executor.Answer) {
	for _, q := range questions {
		answer := executor.Answer{QuestionID: q.ID, CustomResponse: "Ada"}
		for _, option := range q.Options {
			if option.ID == "omit" || option.ID == "default" {
				answer = executor.Answer{QuestionID: q.ID, OptionID: option.ID}
				break
			}
		}
		answers = append(answers, answer)
	}
	return answers
}

func (w *world) lastRequest() arenatest.ModelRequest {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

func (w *world) check(steps []step) {
	var outputs []string
	for _, message := range w.lastRequest().Messages {
		if message.Role == model.Tool {
			outputs = append(outputs, message.Content)
		}
	}
	if len(outputs) != len(steps) {
		w.Fatalf("the model got %d results, want %d", len(outputs), len(steps))
	}
	const failure = `"status":"error"`
	for i, s := range steps {
		if !strings.Contains(outputs[i], s.want) || strings.Contains(outputs[i], failure) != strings.Contains(s.want, failure) {
			w.Errorf("%s gave %.600s, want %s", s.tool, outputs[i], s.want)
		}
	}
}

func (w *world) expectSent(text string, want bool) {
	w.Helper()
	if strings.Contains(string(w.lastRequest().Body), text) != want {
		w.Errorf("the model was sent %q: %t", text, !want)
	}
}
