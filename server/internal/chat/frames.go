package chat

import (
	"encoding/json"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/widgets"
	"github.com/arena/arena/server/internal/workbench"
)

// maxFiles is how many files of one call are announced, with two frames at most each.
const maxFiles = (idsPerEntry - 2) / 2

// framesOf returns the events that an entry stands for, idsPerEntry at most. A
// frame's place is its id, which clients store: add new frames only at the end.
func framesOf(session string, e entry.Entry) []any {
	switch body := e.Body.(type) {
	case entry.Delta:
		return deltaFrames(e.Turn, body)
	case entry.TurnStarted:
		return []any{startFrame{"start", e.Turn, body.Prompt, append([]workspace.Attachment{}, body.Attachments...), body.Purpose}}
	case entry.StepStarted:
		label := "Generating response…"
		if body.Step == 1 {
			label = "Thinking…"
		}
		return []any{status{Phase: "model", Label: label, Step: body.Step}.frame()}
	case entry.PartStarted:
		return []any{partFrame{Type: string(body.Lane) + "-start", ID: partID(body.Lane, e.Turn)}}
	case entry.PartEnded:
		return []any{partFrame{Type: string(body.Lane) + "-end", ID: partID(body.Lane, e.Turn)}}
	case entry.StepReset:
		return []any{dataFrame{"data-step-reset", object{"step": body.Step}}}
	case entry.StepEnded:
		return replyFrames(body)
	case entry.CallReached:
		return []any{toolStatus("tool-running", "Running "+body.Name+"…", body.CallID, body.Name)}
	case entry.InputRequested:
		return requestFrames(body)
	case entry.InputAnswered:
		return []any{answerFrame(body)}
	case entry.InputWithdrawn:
		return []any{dataFrame{"data-user-input-withdrawn", object{"requestId": body.RequestID, "toolCallId": body.CallID}}}
	case entry.CallEnded:
		return resultFrames(session, e.Turn, body)
	case entry.ContextDelivered:
		return contextFrames(e.Turn, body)
	case entry.WidgetMounted:
		return []any{dataFrame{"data-widget-mount", widgets.Whole(body.Config)}}
	case entry.WidgetUpdated:
		return []any{dataFrame{"data-widget-update", widgets.Change(body.Updated)}}
	case entry.WidgetUnmounted:
		return []any{dataFrame{"data-widget-unmount", body.Unmounted}}
	case entry.Queued:
		return inputFrames("data-queue-add", body.Input)
	case entry.Delivered:
		return inputFrames("data-queue-deliver", body.Input)
	case entry.Dequeued:
		return []any{dataFrame{"data-queue-remove", object{"messageIds": body.IDs}}}
	case entry.QueueResumed:
		return []any{dataFrame{"data-queue-resume", object{}}}
	case entry.CompactionStarted:
		return []any{dataFrame{"data-compaction-start", compaction{Reason: body.Reason}}}
	case entry.CompactionEnded:
		return []any{dataFrame{"data-compaction-end", compactionOf(body)}}
	case entry.TurnEnded:
		return endFrames(body)
	}
	return nil
}

func partID(lane entry.Lane, turn string) string { return string(lane) + "-" + turn }

func deltaFrames(turn string, delta entry.Delta) []any {
	if delta.Lane != entry.Arguments {
		return []any{partFrame{Type: string(delta.Lane) + "-delta", ID: partID(delta.Lane, turn), Delta: delta.Text}}
	}
	piece := toolFrame{Type: "tool-input-delta", CallID: delta.CallID, Name: &delta.Name, InputText: &delta.Text}
	if delta.First {
		return []any{toolFrame{Type: "tool-input-start", CallID: delta.CallID, Name: &delta.Name}, piece}
	}
	return []any{piece}
}

func replyFrames(step entry.StepEnded) []any {
	if step.Partial {
		return nil
	}
	calls, label := step.Message.ToolCalls, "Finalizing…"
	if len(calls) > 0 {
		label = "Preparing tool…"
	}
	frames := []any{status{Phase: "model-complete", Label: label, Step: step.Step}.frame()}
	for _, call := range calls[:min(len(calls), idsPerEntry-1)] {
		var input any = json.RawMessage(call.Arguments)
		if sent, malformed := step.Malformed[call.ID]; malformed {
			if input = sent; registry.CheckJSON([]byte(sent)) == nil {
				input = json.RawMessage(sent)
			}
		}
		frames = append(frames, toolFrame{Type: "tool-input-available", CallID: call.ID, Name: &call.Name, Input: input})
	}
	return frames
}

// requestFrames announces the requests of every origin, since each needs the user.
func requestFrames(request entry.InputRequested) []any {
	if !request.ForPerson() {
		return nil
	}
	frames := []any{dataFrame{"data-user-input-request", workbench.RequestOf(request)}}
	if request.Origin.Kind == executor.FromModel {
		frames = append(frames, toolStatus("waiting-for-input", "Waiting for your answer…", request.CallID, request.Name))
	}
	return frames
}

func answerFrame(given entry.InputAnswered) any {
	answers := make([]object, len(given.Answers))
	for i, a := range given.Answers {
		answers[i] = object{"questionId": a.QuestionID, "selectedOptionId": orNull(a.OptionID), "customResponse": orNull(a.CustomResponse)}
	}
	return dataFrame{"data-user-input-submitted", object{"requestId": given.RequestID, "toolCallId": given.CallID, "answers": answers}}
}

func resultFrames(session, turn string, call entry.CallEnded) []any {
	if turn == "" && call.Origin.Kind != executor.FromModel {
		data := callData{call.CallID, call.Name, call.Origin, call.Result.Success, workbench.FailureOf(call.Result.Error)}
		return append(fileFrames(session, call), dataFrame{"data-call-complete", data})
	}
	if call.Cut || call.Origin.Kind != executor.FromModel {
		return nil
	}
	frames := []any{toolFrame{Type: "tool-output-available", CallID: call.CallID, Output: call.Output()}}
	return append(append(frames, fileFrames(session, call)...), toolStatus("tool-complete", call.Name+" complete", call.CallID, call.Name))
}

func fileFrames(session string, call entry.CallEnded) []any {
	var changed, presented []any
	for _, file := range call.Result.Files[:min(len(call.Result.Files), maxFiles)] {
		if !workspace.Servable(file.Path) {
			continue
		}
		data := fileData{Path: file.Path, URL: fileURL(session, file.Path), SourceTool: call.Name}
		if changed = append(changed, dataFrame{"data-workspace", data}); file.Presented {
			presented = append(presented, dataFrame{"data-present-file", data})
		}
	}
	return append(changed, presented...)
}

func contextFrames(turn string, delivered entry.ContextDelivered) (frames []any) {
	for _, told := range delivered.Contexts[:min(len(delivered.Contexts), idsPerEntry)] {
		frames = append(frames, dataFrame{"data-widget-context", contextData{told.WidgetID, told.Revision, turn, delivered.Step}})
	}
	return frames
}

func endFrames(end entry.TurnEnded) []any {
	finish, complete := finishFrame{"finish", "stop"}, completeFrame{Type: "trigger:turn-complete", Status: "success"}
	if end.Error != nil {
		finish.Reason, complete.Status = "error", "error"
		complete.Error, complete.Code = end.Error.Error(), end.Error.Code
	}
	return []any{historyFrame{}, finish, complete}
}
