package todo

import (
	"context"
	"encoding/json"
	"fmt"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/widget"
)

// WidgetID is the id of the widget that shows a session's list.
const WidgetID = "todo-list"

type scopeKey struct{}

// WithScope returns a context whose calls of the todo tool use that scope. Without
// one they use the folder of the context's workspace.
func WithScope(ctx context.Context, scope string) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

func listScope(ctx context.Context) (string, error) {
	if scope, ok := ctx.Value(scopeKey{}).(string); ok {
		return scope, nil
	}
	return notesScope(ctx)
}

func notesScope(ctx context.Context) (string, error) {
	if w := workspace.FromContext(ctx); w != nil {
		return w.Dir(), nil
	}
	if scope, ok := ctx.Value(scopeKey{}).(string); ok {
		return scope, nil
	}
	return "", arenaerr.Configuration.Errorf("the call has no scope: use todo.WithScope or workspace.NewContext")
}

const todoSchema = `{"type": "object", "required": ["action"], "additionalProperties": false, "properties": {
	"action": {"type": "string", "enum": ["create", "update", "list", "clear"]},
	"items": {"type": "array", "items": {"type": "string"}, "description": "For create: the steps, in order."},
	"id": {"type": "integer", "description": "For update: which item."},
	"status": {"type": "string", "enum": ["pending", "in_progress", "done"], "description": "For update: its new status."}}}`

type todoArgs struct {
	Action string   `json:"action"`
	Items  []string `json:"items"`
	ID     int      `json:"id"`
	Status Status   `json:"status"`
}

type list struct {
	Items []Item `json:"items"`
}

type reportArgs struct {
	Message string `json:"message" jsonschema:"What is done and what comes next, in a sentence or two."`
}

// Tools returns todo and report_progress, ready for an [executor.Mux]. Notes belong
// to the folder of the call's workspace, or without one to its scope.
func (b *Board) Tools() []executor.ToolExecutor {
	todo := executor.Func("todo", "Plan a task of several steps in a list that the user sees. Create it once, "+
		"update each item as you start and finish it, and clear it before you create another.", b.runTodo)
	todo.Parameters = json.RawMessage(todoSchema)
	report := executor.Func("report_progress", "Leave a note on how the work stands, for the user and for whoever works here next.", b.runReport)
	todo.Source, report.Source = "builtin", "builtin"
	return []executor.ToolExecutor{todo, report}
}

func (b *Board) runReport(ctx context.Context, args reportArgs) (Note, error) {
	scope, err := notesScope(ctx)
	if err != nil {
		return Note{}, err
	}
	return b.Report(ctx, scope, args.Message)
}

func (b *Board) runTodo(ctx context.Context, args todoArgs) (result executor.Result[list], _ error) {
	items, err := b.act(ctx, args)
	if err != nil {
		return result, err
	}
	result.Data.Items = items
	if len(items) > 0 {
		result.StructuredContent = widget.Content{Widget(items)}
		return result, nil
	}
	result.StructuredContent = widget.Content{widget.Text{Text: "There is no todo list."}}
	widgets := executor.CallFrom(ctx).Widgets
	if _, shown := widgets.Get(WidgetID); shown {
		err = widgets.Unmount(ctx, WidgetID, "cleared")
	}
	return result, err
}

func (b *Board) act(ctx context.Context, args todoArgs) ([]Item, error) {
	scope, err := listScope(ctx)
	if err != nil {
		return nil, err
	}
	switch args.Action {
	case "create":
		return b.Create(ctx, scope, args.Items)
	case "update":
		if args.ID == 0 || args.Status == "" {
			return nil, arenaerr.Validation.Errorf("update needs an item's id, which starts at 1, and its new status")
		}
		return b.Update(ctx, scope, Item{ID: args.ID, Status: args.Status})
	case "clear":
		return []Item{}, b.Clear(ctx, scope)
	}
	return b.Items(ctx, scope)
}

// Widget returns a list as a widget of the built-in type progress.
func Widget(items []Item) widget.Config {
	steps, done := make([]map[string]string, len(items)), 0
	for i, item := range items {
		steps[i] = map[string]string{"label": item.Text, "status": string(item.Status)}
		switch item.Status {
		case InProgress:
			steps[i]["status"] = "running"
		case Done:
			done++
		}
	}
	props := map[string]any{"steps": steps, "status": "running", "message": fmt.Sprintf("%d / %d", done, len(items)), "value": float64(done) / float64(max(1, len(items)))}
	if done == len(items) {
		props["status"] = "done"
	}
	config, _ := widget.NewConfig(WidgetID, "progress", props) // strings and a finite number always encode
	return config
}
