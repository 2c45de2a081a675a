package command

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/policy"
)

func toolsCallCommand() *cobra.Command {
	var dir string
	var options app.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "call NAME [JSON]",
		Short:   "Call a tool in the real folder, under the policy and on the record",
		Example: `  arena tools call read_file '{"path": "README.md"}'`,
		Args:    arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			params, err := callArguments(args)
			if err != nil {
				return err
			}
			ctx, person := cmd.Context(), caller{terminal.NewDialog()}
			if person.dialog != nil {
				options.Confirm = person.confirm
			}
			return withTools(ctx, dir, options, func(a *app.App, folder *workspace.Workspace) error {
				result, err := person.call(ctx, a, folder, runtime.Call{Name: args[0], Params: params})
				if err == nil {
					err = printResult(a, result, asJSON)
				}
				if err != nil {
					return err
				}
				return result.Err()
			})
		},
	}
	workspaceFlag(cmd, &dir)
	allowFlags(cmd, &options)
	return withJSON(cmd, &asJSON)
}

// caller is whoever runs the command: a person, or with no dialog, a program.
type caller struct{ dialog *terminal.Dialog }

func (c caller) call(ctx context.Context, a *app.App, folder *workspace.Workspace, call runtime.Call) (runtime.ToolResult, error) {
	// A built-in tool calls no other, so it need not wait for any server.
	if route, found := a.Host.Tools().Route(call.Name); !found || route.Tool.Source != "builtin" {
		if err := a.LoadTools(ctx, folder, false); err != nil {
			return runtime.ToolResult{}, err
		}
	}
	setup := agent.Setup{Workspace: folder.Dir(), Profile: policy.Interactive, WithoutTools: []string{"ask_user"}}
	if c.dialog == nil {
		setup.Profile, setup.Unattended = policy.Headless, true
	}
	session, err := a.Host.Create(ctx, agent.SessionOptions{Hidden: true, Setup: setup})
	if err != nil {
		return runtime.ToolResult{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var answering sync.WaitGroup
	defer answering.Wait()
	defer cancel()
	if c.dialog != nil {
		answering.Go(func() {
			defer cancel() // nobody answers any more
			c.answerQuestions(ctx, session)
		})
	}
	return session.Call(ctx, call), nil
}

// confirm settles a call before it is put in the log as waiting. From there a server
// would resume it, with other flags and after this command has gone.
func (c caller) confirm(ctx context.Context, request runtime.Request, decision runtime.Decision) runtime.Decision {
	question := fmt.Sprintf("%s\n%s %s\nAllow it?",
		terminal.Line(decision.Rule+": "+decision.Reason), terminal.Line(request.Tool.Name), terminal.Indented(request.Params))
	if c.dialog.Confirm(ctx, question) {
		return runtime.Decision{Effect: runtime.Allow, Rule: decision.Rule, Reason: "allowed on the terminal by " + answerer()}
	}
	return runtime.Decision{Effect: runtime.Deny, Rule: decision.Rule, Reason: "refused on the terminal by " + answerer()}
}

// answerQuestions puts the questions of running tools to the person, until one
// gets no answer.
func (c caller) answerQuestions(ctx context.Context, session *agent.Session) {
	for entries, err := range session.Follow(ctx, 0) {
		if err != nil {
			return
		}
		for _, e := range entries {
			request, asks := e.Body.(entry.InputRequested)
			if !asks {
				continue
			}
			answers := make([]executor.Answer, len(request.Questions))
			for i, question := range request.Questions {
				if answers[i], asks = c.ask(ctx, question); !asks {
					return
				}
			}
			if err := session.Answer(ctx, request.RequestID, answers, answerer()); err != nil && ctx.Err() == nil {
				terminal.Notify("%v", err)
				return
			}
		}
	}
}

func (c caller) ask(ctx context.Context, q executor.Question) (answer executor.Answer, answered bool) {
	custom := q.AllowCustomResponse == nil || *q.AllowCustomResponse
	text := q.Question + "\n"
	for i, option := range q.Options {
		text += fmt.Sprintf("  %d) %s\n", i+1, terminal.Line(option.Label))
	}
	for text += "Your answer, or nothing to cancel:"; ; text = fmt.Sprintf("A number from 1 to %d:", len(q.Options)) {
		line := c.dialog.Ask(ctx, text)
		switch n, _ := strconv.Atoi(line); {
		case line == "":
			return answer, false
		case n >= 1 && n <= len(q.Options):
			return executor.Answer{QuestionID: q.ID, OptionID: q.Options[n-1].ID}, true
		case custom:
			return executor.Answer{QuestionID: q.ID, CustomResponse: line}, true
		}
	}
}

// printResult prints the data, as text if it is a string, and then the widgets.
func printResult(a *app.App, result runtime.ToolResult, asJSON bool) error {
	if asJSON {
		return terminal.WriteJSON(os.Stdout, result)
	}
	var blocks []string
	var text string
	switch {
	case len(result.Data) == 0 && result.Success:
		blocks = append(blocks, result.StructuredContent.Text())
	case json.Unmarshal(result.Data, &text) == nil:
		blocks = append(blocks, text)
	default:
		blocks = append(blocks, terminal.Indented(result.Data))
	}
	for _, config := range result.StructuredContent.Widgets() {
		blocks = append(blocks, a.Host.WidgetTypes().Text(config))
	}
	for i, block := range blocks {
		blocks[i] = terminal.Text(strings.TrimRight(block, "\n"))
	}
	return printBlocks(os.Stdout, blocks)
}
