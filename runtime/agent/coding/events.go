package coding

import (
	"encoding/json"
	"time"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/runtime/agent/kit"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// A turn's events nest like this, and every start gets its end, on an abort too:
//
//	TurnStart
//	  StepStart
//	    MessageStart, MessageEnd                 each message of the user
//	    MessageStart, MessageUpdate*, MessageEnd the reply
//	    ToolStart, ToolUpdate*, ToolEnd          each call, and then
//	    MessageStart, MessageEnd                 its result
//	  StepEnd
//	TurnEnd
//
// The bus also carries widget.Mounted, widget.Updated and widget.Unmounted.
type (
	// TurnStart begins a turn. Prompt is empty if Arena started it.
	TurnStart struct {
		ID      string
		Prompt  string
		Purpose entry.Purpose
	}
	// TurnEnd is a turn's one end.
	TurnEnd struct {
		ID       string
		Outcome  entry.Outcome
		Err      error // nil on success
		Usage    model.Usage
		Messages []model.Message // all that it added
	}
	// StepStart begins a step: the messages that are delivered for it, one reply and its calls.
	StepStart struct{}
	// StepEnd ends a step.
	StepEnd struct {
		Message model.Message   // the reply
		Results []model.Message // in the order of its calls
	}
	// MessageStart begins a message of the user, the model or a tool.
	MessageStart struct{ Role model.Role }
	// MessageUpdate is a piece of the model's reply: of its text, its reasoning or a call's arguments.
	MessageUpdate struct{ entry.Delta }
	// MessageReset withdraws the reply's pieces so far, because a retry said something else.
	MessageReset struct{}
	// MessageEnd has the whole message, or what there is of a reply that was cut short.
	MessageEnd struct {
		Message model.Message
		Purpose entry.Purpose // of a message in the user's role
		Text    string        // of the same, as it was sent
	}
	// ToolStart begins a call. Origin tells the model's from those of scripts, widgets and the host.
	ToolStart struct {
		CallID, Name string
		Params       json.RawMessage
		Origin       executor.Origin
	}
	// ToolUpdate is a running call's report. A newer one may take its place.
	ToolUpdate struct {
		CallID, Name string
		executor.Progress
	}
	// ToolEnd has a call's one result.
	ToolEnd struct {
		CallID, Name string
		Result       executor.ToolResult
		Origin       executor.Origin
	}
	// RetryStart precedes the wait before the model is asked again.
	RetryStart struct {
		Attempt, MaxAttempts int
		Delay                time.Duration
		Reason               string
	}
	// RetryEnd follows the last attempt of a request that was retried. The turn's end has the error.
	RetryEnd struct {
		Success bool
		Attempt int
	}
	// CompactionStart precedes the request for a summary.
	CompactionStart struct{ Reason entry.CompactionReason }
	// CompactionEnd has the summary, or why there is none.
	CompactionEnd struct{ entry.CompactionEnded }
	// QueueChanged says that a message has entered or left the queue, which Snapshot has.
	QueueChanged struct{}
	// ModelReplaced says that the chosen model is unusable, and which stands in.
	ModelReplaced struct{ entry.ModelReplaced }
	// TodosChanged has the whole list.
	TodosChanged struct{ Items []todo.Item }
	// TasksChanged has all background tasks.
	TasksChanged struct{ Tasks []command.Info }
	// SubagentsChanged has all sub-agents.
	SubagentsChanged struct{ Agents []kit.Subagent }
	// MCPReloadStart begins ReloadMCP.
	MCPReloadStart struct{}
	// MCPReloadEnd has what ReloadMCP returns.
	MCPReloadEnd struct {
		Changed bool
		Err     error
	}
)

// EventName returns "turn:start".
func (TurnStart) EventName() string { return "turn:start" }

// EventName returns "turn:end".
func (TurnEnd) EventName() string { return "turn:end" }

// EventName returns "step:start".
func (StepStart) EventName() string { return "step:start" }

// EventName returns "step:end".
func (StepEnd) EventName() string { return "step:end" }

// EventName returns "message:start".
func (MessageStart) EventName() string { return "message:start" }

// EventName returns "message:update".
func (MessageUpdate) EventName() string { return "message:update" }

// EventName returns "message:reset".
func (MessageReset) EventName() string { return "message:reset" }

// EventName returns "message:end".
func (MessageEnd) EventName() string { return "message:end" }

// EventName returns "tool:start".
func (ToolStart) EventName() string { return "tool:start" }

// EventName returns "tool:update".
func (ToolUpdate) EventName() string { return "tool:update" }

// EventName returns "tool:end".
func (ToolEnd) EventName() string { return "tool:end" }

// EventName returns "retry:start".
func (RetryStart) EventName() string { return "retry:start" }

// EventName returns "retry:end".
func (RetryEnd) EventName() string { return "retry:end" }

// EventName returns "compaction:start".
func (CompactionStart) EventName() string { return "compaction:start" }

// EventName returns "compaction:end".
func (CompactionEnd) EventName() string { return "compaction:end" }

// EventName returns "queue:changed".
func (QueueChanged) EventName() string { return "queue:changed" }

// EventName returns "model:replaced".
func (ModelReplaced) EventName() string { return "model:replaced" }

// EventName returns "todos:changed".
func (TodosChanged) EventName() string { return "todos:changed" }

// EventName returns "tasks:changed".
func (TasksChanged) EventName() string { return "tasks:changed" }

// EventName returns "subagents:changed".
func (SubagentsChanged) EventName() string { return "subagents:changed" }

// EventName returns "mcp:reload-start".
func (MCPReloadStart) EventName() string { return "mcp:reload-start" }

// EventName returns "mcp:reload-end".
func (MCPReloadEnd) EventName() string { return "mcp:reload-end" }
