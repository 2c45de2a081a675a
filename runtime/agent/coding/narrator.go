package coding

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/widget"
)

// narrator turns a log's entries into events.
type narrator struct {
	emit    func(events.Event)
	widgets widget.Ledger // completes the updates that the log has as patches

	messages []model.Message            // of the open turn
	step     *StepEnd                   // the open step so far
	replied  bool                       // that step has had its reply
	attempt  int                        // of the request that is being retried
	calls    map[string]json.RawMessage // the arguments of the reply's calls
	running  map[string]bool            // calls that have had their ToolStart
}

func (n *narrator) tell(e entry.Entry) {
	switch body := e.Body.(type) {
	case entry.TurnStarted:
		n.emit(TurnStart{e.Turn, body.Prompt, body.Purpose})
		n.input(MessageEnd{body.Message, body.Purpose, body.Prompt})
	case entry.Delivered:
		n.input(MessageEnd{body.Message, body.Purpose, body.Text})
		n.emit(QueueChanged{})
	case entry.Queued, entry.Dequeued, entry.QueueResumed:
		n.emit(QueueChanged{})
	case entry.StepStarted:
		n.beginStep()
		n.emit(MessageStart{model.Assistant})
	case entry.Delta:
		n.emit(MessageUpdate{body})
	case entry.StepReset:
		n.emit(MessageReset{})
	case entry.Retried:
		n.attempt = body.Attempt
		n.emit(RetryStart{body.Attempt, body.MaxRetries, time.Duration(body.WaitMS) * time.Millisecond, body.Reason})
	case entry.StepEnded:
		n.reply(body)
	case entry.CallInvoked:
		n.beginCall(ToolStart{body.CallID, body.Name, body.Params, body.Origin})
	case entry.CallEnded:
		n.endCall(body)
	case entry.TurnEnded:
		n.endTurn(e.Turn, body)
	case entry.CompactionStarted:
		n.emit(CompactionStart{body.Reason})
	case entry.CompactionEnded:
		n.emit(CompactionEnd{body})
	case entry.ModelReplaced:
		n.emit(ModelReplaced{body})
	case entry.WidgetMounted:
		n.widgets.Apply(body.Mounted)
		n.emit(body.Mounted)
	case entry.WidgetUpdated:
		n.widgets.Apply(body.Updated)
		body.Config, _ = n.widgets.Get(body.WidgetID)
		n.emit(body.Updated)
	case entry.WidgetUnmounted:
		n.widgets.Apply(body.Unmounted)
		n.emit(body.Unmounted)
	}
}

// beginStep opens a step, unless one is open that still lacks its reply.
func (n *narrator) beginStep() {
	if n.step == nil || n.replied {
		n.endStep()
		n.step, n.replied = new(StepEnd), false
		n.emit(StepStart{})
	}
}

func (n *narrator) endStep() {
	if n.step != nil {
		n.emit(*n.step)
		n.step = nil
	}
}

func (n *narrator) input(end MessageEnd) {
	n.beginStep()
	n.emit(MessageStart{model.User})
	n.endMessage(end)
}

func (n *narrator) endMessage(end MessageEnd) {
	n.messages = append(n.messages, end.Message)
	n.emit(end)
}

func (n *narrator) reply(ended entry.StepEnded) {
	if n.attempt > 0 {
		n.emit(RetryEnd{!ended.Partial, n.attempt})
	}
	n.beginStep()
	n.step.Message, n.replied, n.attempt, n.calls = ended.Message, true, 0, map[string]json.RawMessage{}
	for _, call := range ended.Message.ToolCalls {
		n.calls[call.ID] = json.RawMessage(call.Arguments)
	}
	n.endMessage(MessageEnd{Message: ended.Message})
}

func (n *narrator) beginCall(start ToolStart) {
	if n.running[start.CallID] {
		return
	}
	if n.running[start.CallID] = true; start.Params == nil {
		start.Params = n.calls[start.CallID]
	}
	n.emit(start)
}

func (n *narrator) endCall(ended entry.CallEnded) {
	n.beginCall(ToolStart{CallID: ended.CallID, Name: ended.Name, Origin: ended.Origin}) // one that a stopped turn never got to
	delete(n.running, ended.CallID)
	n.emit(ToolEnd{ended.CallID, ended.Name, executor.Normalize(ended.Result, nil), ended.Origin})
	if ended.Origin.Kind == executor.FromModel && n.step != nil {
		result := model.Message{Role: model.Tool, ToolCallID: ended.CallID, Content: string(ended.Output())}
		n.step.Results = append(n.step.Results, result)
		n.emit(MessageStart{model.Tool})
		n.endMessage(MessageEnd{Message: result})
	}
}

func (n *narrator) endTurn(id string, ended entry.TurnEnded) {
	n.endStep()
	end := TurnEnd{ID: id, Outcome: ended.Outcome, Usage: ended.Usage, Messages: slices.Clip(n.messages)}
	if n.messages = nil; ended.Error != nil {
		end.Err = ended.Error
	}
	n.emit(end)
}
