package aisdk

import (
	"encoding/json"
	"errors"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/thread"
	"github.com/arena/arena/server/internal/widgets"
	"github.com/arena/arena/widget"
)

type object = map[string]any

// chunk has the fields of all chunks, since the client refuses a null.
type chunk struct {
	Type       string  `json:"type"`
	ID         string  `json:"id,omitempty"`
	Delta      string  `json:"delta,omitempty"`
	MessageID  string  `json:"messageId,omitempty"`
	Metadata   object  `json:"messageMetadata,omitempty"`
	CallID     string  `json:"toolCallId,omitempty"`
	Name       *string `json:"toolName,omitempty"`
	InputText  string  `json:"inputTextDelta,omitempty"`
	Input      any     `json:"input,omitempty"`
	Output     any     `json:"output,omitempty"`
	ErrorText  string  `json:"errorText,omitempty"`
	Dynamic    bool    `json:"dynamic,omitempty"`
	ByServer   *bool   `json:"providerExecuted,omitempty"`
	ApprovalID string  `json:"approvalId,omitempty"`
	Descriptor any     `json:"approvalDescriptor,omitempty"`
	Data       any     `json:"data,omitempty"`
	Reason     string  `json:"finishReason,omitempty"`
}

// narrator tells a turn in the chunks of one assistant message.
//
// Every call is marked as the provider's, except while it waits for the client. So the
// client runs a tool only once the pipeline has let it through, never again in a replay,
// and does not send back a result that Arena has.
type narrator struct {
	session string
	emit    func(chunk)
	said    func(id, text string) // if set, takes the user's messages
	replies thread.Replies        // that the client has sent, and so has parts for
	resets  bool                  // the client knows reset-step, which version 6 takes for an error

	step   string // the id of the open one
	denied string // the call whose approval the client has just refused
}

func (n *narrator) Begin(id, turn string, started entry.TurnStarted) {
	if n.said != nil && (started.Prompt != "" || started.Purpose == entry.Prompt) {
		n.said(turn, started.Prompt)
	}
	n.step = ""
	n.emit(chunk{Type: "start", MessageID: id, Metadata: object{"sessionId": n.session}})
}

func (n *narrator) Interject(id, text string) {
	n.emit(chunk{Type: "data-user-message", ID: id, Data: object{"text": text}})
}

func (n *narrator) Step(id string, again bool) {
	if again && n.resets {
		n.emit(chunk{Type: "reset-step"})
		return
	} else if again {
		n.emit(chunk{Type: "data-step-reset", Data: object{}})
	}
	n.endStep()
	n.step = id
	n.emit(chunk{Type: "start-step"})
}

func (n *narrator) endStep() {
	if n.step != "" {
		n.step = ""
		n.emit(chunk{Type: "finish-step"})
	}
}

func (n *narrator) StartPart(lane entry.Lane) {
	n.emit(chunk{Type: string(lane) + "-start", ID: n.step})
}

func (n *narrator) AddText(lane entry.Lane, text string) {
	n.emit(chunk{Type: string(lane) + "-delta", ID: n.step, Delta: text})
}

func (n *narrator) EndPart(lane entry.Lane) { n.emit(chunk{Type: string(lane) + "-end", ID: n.step}) }

// inputChunk marks the server's tools as dynamic, since the page has no types for them.
func inputChunk(kind string, call thread.Call, input any) chunk {
	return chunk{Type: kind, CallID: call.ID, Name: &call.Name, Input: input, Dynamic: !call.Frontend, ByServer: new(true)}
}

func (n *narrator) StartCall(call thread.Call) { n.emit(inputChunk("tool-input-start", call, nil)) }

func (n *narrator) AddArguments(call thread.Call, text string) {
	n.emit(chunk{Type: "tool-input-delta", CallID: call.ID, InputText: text})
}

func (n *narrator) CallReady(call thread.Call) {
	n.emit(inputChunk("tool-input-available", call, json.RawMessage(call.Arguments)))
}

func (n *narrator) DropCall(call thread.Call) {
	dropped := inputChunk("tool-input-error", call, object{})
	dropped.ErrorText = "the model did not finish this call"
	n.emit(dropped)
}

func (n *narrator) EndCall(call thread.Call, ended entry.CallEnded) {
	switch err := ended.Result.Error; {
	case err == nil:
		n.succeed(call.ID, ended.Output())
	case n.denied == call.ID && errors.Is(err, arenaerr.Denied):
		n.emit(chunk{Type: "tool-output-denied", CallID: call.ID})
	default:
		n.failCall(call.ID, err.Error())
	}
}

func (n *narrator) succeed(callID string, output any) {
	n.emit(chunk{Type: "tool-output-available", CallID: callID, Output: output, ByServer: new(true)})
}

func (n *narrator) failCall(callID, text string) {
	n.emit(chunk{Type: "tool-output-error", CallID: callID, ErrorText: text, ByServer: new(true)})
}

func (n *narrator) Show(instance widget.Instance, _ *widget.Updated) {
	n.emit(chunk{Type: "data-widget", ID: instance.ID, Data: widgets.Whole(instance)})
}

func (n *narrator) Remove(gone thread.Gone) {
	n.emit(chunk{Type: "data-widget", ID: gone.ID, Data: gone})
}

func (n *narrator) End(ended entry.TurnEnded) {
	n.endStep()
	metadata := object{"outcome": ended.Outcome, "usage": ended.Usage}
	switch {
	case ended.Outcome == entry.Cancelled:
		n.emit(chunk{Type: "message-metadata", Metadata: metadata})
		n.emit(chunk{Type: "abort"})
	case ended.Error != nil:
		n.emit(chunk{Type: "message-metadata", Metadata: metadata})
		n.Fail(ended.Error)
	default:
		n.emit(chunk{Type: "finish", Reason: "stop", Metadata: metadata})
	}
}

func (n *narrator) Fail(err *arenaerr.Error) { n.emit(chunk{Type: "error", ErrorText: err.Error()}) }
