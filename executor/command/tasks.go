package command

import (
	"context"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/registry"
)

const taskSchema = `"task_id": {"type": "string", "minLength": 1, "description": "The id that bash returned, such as b1."}`

type taskArgs struct {
	ID        string  `json:"task_id"`
	FromStart bool    `json:"from_start"`
	Wait      float64 `json:"wait"`
}

type taskData struct {
	ID        string `json:"task_id"`
	Status    Status `json:"status"`
	ExitCode  *int   `json:"exit_code,omitempty"`
	Output    string `json:"output,omitempty"`
	Remaining int64  `json:"unread_bytes"`
	Hint      string `json:"hint,omitempty"`
}

// TaskTools returns task_output and task_stop, which go with a builtin.Bash that has
// this manager in its options.
func (m *Manager) TaskTools() []executor.ToolExecutor {
	return []executor.ToolExecutor{
		toolkit.New(registry.Descriptor{
			Name:        "task_output",
			Description: "Get a background task's status and the output that you have not read yet. If unread_bytes is above zero, call again for more.",
			Parameters: toolkit.Object(taskSchema+`, "from_start": {"type": "boolean", "description": "Read from the beginning again."}, `+
				waitSchema("Seconds to wait for new output or the end, if there is none yet."), "task_id"),
			Hints: reading,
		}, m.taskOutput),
		toolkit.New(registry.Descriptor{
			Name:        "task_stop",
			Description: "Stop a background task, with all that it started. Its output can still be read.",
			Parameters:  toolkit.Object(taskSchema, "task_id"),
			Hints:       registry.Hints{StopGrace: stopGrace},
		}, m.taskStop),
	}
}

func (m *Manager) taskOutput(ctx context.Context, args taskArgs) (taskData, error) {
	e, err := m.find(m.Owner(ctx), args.ID)
	if err != nil {
		return taskData{}, err
	}
	if grown := e.output.growth(); !args.FromStart && e.unreadBytes() == 0 {
		e.await(ctx, grown, seconds(args.Wait))
	}
	if err := ctx.Err(); err != nil { // nobody would see the page
		return taskData{}, err
	}
	e.reading.Lock()
	defer e.reading.Unlock()
	if args.FromStart {
		e.unread = 0
	}
	page, err := e.read(ctx, Range{Offset: e.unread})
	if err != nil {
		return taskData{}, err
	}
	e.unread = page.NextOffset
	return taskData{page.ID, page.Status, page.ExitCode, page.Output, page.TotalBytes - page.NextOffset, e.hinted(page, "bash").Hint}, nil
}

func (m *Manager) taskStop(ctx context.Context, args taskArgs) (taskData, error) {
	e, err := m.find(m.Owner(ctx), args.ID)
	if err != nil {
		return taskData{}, err
	}
	info := e.halt()
	return taskData{ID: info.ID, Status: info.Status, ExitCode: info.ExitCode, Remaining: e.unreadBytes()}, nil
}

func (e *entry) unreadBytes() int64 {
	e.reading.Lock()
	defer e.reading.Unlock()
	return e.snapshot().TotalBytes - e.unread
}
