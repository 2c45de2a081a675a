package coding

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
)

// watchScripts makes a source of each folder of scripts.
func (s *Session) watchScripts(ctx context.Context) error {
	if len(s.options.Scripts) == 0 {
		return nil
	}
	pool, err := script.NewPool(script.Options{})
	if err != nil {
		return err
	}
	s.onClose(pool.Close)
	for _, dir := range s.options.Scripts {
		tools := new(executor.Mux)
		folder, err := script.Watch(ctx, pool, script.FolderOptions{Dir: dir, Tools: tools, Widgets: s.kit.Host().WidgetTypes()})
		if err != nil {
			return err
		}
		s.addSource(scriptSource(dir, folder, tools))
	}
	return nil
}

func scriptSource(dir string, folder *script.Folder, tools *executor.Mux) *source {
	src := &source{Source: Source{ID: dir, Close: folder.Close}}
	src.Read = func(ctx context.Context) (revision string, extensions []Extension, err error) {
		if src.read { // a save may not have been noticed yet
			err = folder.Reload(ctx)
		}
		listed := tools.List()
		for _, tool := range listed {
			if route, ok := tools.Route(tool.Name); ok {
				extensions = append(extensions, scriptExtension(filepath.Join(dir, tool.Name), tool, route.Executor))
				described, _ := json.Marshal(tool) // it was registered
				revision += fmt.Sprintf("%p%s", route.Tool, described)
			}
		}
		return revision, extensions, err
	}
	src.flaws = func() (found []Diagnostic) {
		for _, d := range folder.Diagnostics() {
			found = append(found, failed(extensionFailed, filepath.Join(dir, d.File), d.Message))
		}
		return found
	}
	return src
}

type object = map[string]any

// scriptExtension makes of one script what its name says: a hook, a command or a tool.
func scriptExtension(path string, tool registry.Descriptor, code executor.ToolExecutor) Extension {
	e, h := Extension{Name: path}, scriptHook{tool.Name, code}
	switch name, isCommand := strings.CutPrefix(tool.Name, "command_"); {
	case isCommand:
		e.Commands = []Command{{Name: name, Description: tool.Description, Run: h.command}}
	case name == "on_input":
		e.Hooks.Input = h.input
	case name == "on_before_turn":
		e.Hooks.BeforeTurn = h.beforeTurn
	case name == "on_context":
		e.Hooks.Context = h.context
	case name == "on_tool_call":
		e.Hooks.ToolCall = h.toolCall
	case name == "on_tool_result":
		e.Hooks.ToolResult = h.toolResult
	case name == "on_before_compaction":
		e.Hooks.BeforeCompaction = h.beforeCompaction
	default:
		e.Tools = []executor.ToolExecutor{executor.Describe(code, tool)}
	}
	return e
}

type scriptHook struct {
	name string
	code executor.ToolExecutor
}

// verdict is all that a hook may return.
type verdict struct {
	CommandResult
	Block        bool            `json:"block"`
	Reason       string          `json:"reason"`
	Text         *string         `json:"text"`
	Instructions *string         `json:"instructions"`
	Messages     []model.Message `json:"messages"`
	Data         json.RawMessage `json:"data"`
	Summary      string          `json:"summary"`
}

// run gives the script none of ctx's values, and so no call to reach tools through.
func (h scriptHook) run(ctx context.Context, event object) (v verdict, err error) {
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	params, err := json.Marshal(event)
	if err != nil {
		return v, err
	}
	result := executor.Normalize(h.code.Execute(bare, h.name, params))
	if err = result.Err(); err == nil && len(result.Data) > 0 {
		err = json.Unmarshal(result.Data, &v)
	}
	if err != nil {
		return verdict{}, arenaerr.Execution.Errorf("the script %s failed: %w", h.name, err)
	} else if v.Block {
		return v, arenaerr.Denied.Errorf("the script %s says no: %s", h.name, v.Reason)
	}
	return v, nil
}

// consult is run for a hook that cannot refuse.
func (h scriptHook) consult(ctx context.Context, event object) verdict {
	v, err := h.run(ctx, event)
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		slog.WarnContext(ctx, "a hook was passed over", "error", err)
	}
	return v
}

func (h scriptHook) command(ctx context.Context, _ *Session, arguments string) (CommandResult, error) {
	v, err := h.run(ctx, object{"arguments": arguments})
	return v.CommandResult, err
}

func (h scriptHook) input(ctx context.Context, prompt agent.Prompt) (agent.Prompt, error) {
	v, err := h.run(ctx, object{"text": prompt.Text})
	if v.Text != nil {
		prompt.Text = *v.Text
	}
	return prompt, err
}

func (h scriptHook) beforeTurn(ctx context.Context, turn agent.Turn, instructions string) string {
	if v := h.consult(ctx, object{"prompt": turn.Prompt, "instructions": instructions}); v.Instructions != nil {
		return *v.Instructions
	}
	return instructions
}

func (h scriptHook) context(ctx context.Context, messages []model.Message) []model.Message {
	return h.consult(ctx, object{"messages": messages}).Messages
}

func (h scriptHook) toolCall(ctx context.Context, request runtime.Request) error {
	_, err := h.run(ctx, object{"name": request.Tool.Name, "params": request.Params, "origin": request.Origin.Kind})
	return err
}

func (h scriptHook) toolResult(ctx context.Context, call runtime.Call, result runtime.ToolResult) runtime.ToolResult {
	event := object{"name": call.Name, "data": result.Data, "error": result.Error}
	if json.Valid(call.Params) {
		event["params"] = call.Params
	}
	if v := h.consult(ctx, event); v.Data != nil {
		result.Data, result.StructuredContent = v.Data, nil
	}
	return result
}

func (h scriptHook) beforeCompaction(ctx context.Context, plan agent.CompactionPlan) (string, error) {
	v, err := h.run(ctx, object{"reason": plan.Reason, "instructions": plan.Instructions, "previous": plan.Previous, "messages": plan.Messages})
	return v.Summary, err
}
