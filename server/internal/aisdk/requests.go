package aisdk

import (
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/thread"
	"github.com/arena/arena/server/internal/workbench"
)

const (
	// questionTool is the frontend tool as which a question is put, since the protocol has no questions.
	questionTool = "arena_question"
	// requestPrefix makes a request's id that of a part of its own.
	requestPrefix = "request:"
)

// ownPart reports whether a request has no part of the model's to stand on: it is a
// question, or the approval of a call that another tool has made.
func ownPart(request entry.InputRequested) bool {
	return thread.KindOf(request) == thread.Question || request.Origin.Kind != executor.FromModel
}

func (n *narrator) Wait(requests []entry.InputRequested) {
	apart := false
	for _, request := range requests {
		call := thread.Call{ID: request.CallID, Name: request.Name}
		if ownPart(request) {
			call.ID = requestPrefix + request.RequestID
			if !apart { // the client sends once its last step is complete, and the tool that asks is not
				apart = true
				n.Step(call.ID, false)
			}
		}
		switch thread.KindOf(request) {
		case thread.Result:
			n.handOver(call, request.ClientParams)
		case thread.Question:
			call.Name = questionTool
			n.handOver(call, object{"questions": request.Questions, "toolName": request.Name})
		case thread.Approval:
			if ownPart(request) {
				n.emit(inputChunk("tool-input-available", call, request.Approval.Params))
			}
			n.emit(chunk{Type: "tool-approval-request", CallID: call.ID, ApprovalID: request.RequestID, Descriptor: workbench.RequestOf(request)})
		}
	}
	n.endStep()
	n.emit(chunk{Type: "finish", Reason: "tool-calls"})
}

func (n *narrator) handOver(call thread.Call, input any) {
	n.emit(chunk{Type: "tool-input-available", CallID: call.ID, Name: &call.Name, Input: input, ByServer: new(false)})
}

func (n *narrator) Settled(request entry.InputRequested, answer *entry.InputAnswered) {
	if _, asked := n.replies[thread.KeyOf(request)]; !asked {
		return
	}
	refused := request.Approval != nil && answer != nil && answer.Answers[0].OptionID == "deny"
	switch part := requestPrefix + request.RequestID; {
	case !ownPart(request):
		if refused {
			n.denied = request.CallID
		}
	case refused:
		n.emit(chunk{Type: "tool-output-denied", CallID: part})
	case answer == nil:
		n.failCall(part, "the request was withdrawn")
	default:
		n.succeed(part, object{"answers": answer.Answers})
	}
}
