package chat

import (
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/workbench"
)

type startFrame struct {
	Type        string                 `json:"type"`
	MessageID   string                 `json:"messageId"`
	Prompt      string                 `json:"prompt"`
	Attachments []workspace.Attachment `json:"attachments"`
	Purpose     entry.Purpose          `json:"purpose,omitempty"`
}

type partFrame struct {
	Type  string `json:"type"`
	ID    string `json:"id"`
	Delta string `json:"delta,omitempty"`
}

// toolFrame has pointers where an empty string is sent, and differs from none.
type toolFrame struct {
	Type      string          `json:"type"`
	CallID    string          `json:"toolCallId"`
	Name      *string         `json:"toolName,omitempty"`
	InputText *string         `json:"inputTextDelta,omitempty"`
	Input     any             `json:"input,omitempty"`
	Output    json.RawMessage `json:"output,omitempty"`
}

type dataFrame struct {
	Type string `json:"type"`
	Data any    `json:"data"`
}

// historyFrame keeps the place of data-messages, which is built as it is sent.
type historyFrame struct{}

type finishFrame struct {
	Type   string `json:"type"`
	Reason string `json:"finishReason"`
}

type completeFrame struct {
	Type   string        `json:"type"`
	Status string        `json:"status"`
	Error  string        `json:"error,omitempty"`
	Code   arenaerr.Code `json:"code,omitempty"`
}

type status struct {
	Phase  string `json:"phase"`
	Label  string `json:"label"`
	Step   int    `json:"step,omitempty"`
	CallID string `json:"toolCallId,omitempty"`
	Name   string `json:"toolName,omitempty"`
}

func (s status) frame() dataFrame { return dataFrame{"data-agent-status", s} }

func toolStatus(phase, label, callID, name string) dataFrame {
	return status{Phase: phase, Label: label, CallID: callID, Name: name}.frame()
}

type fileData struct {
	Path       string `json:"path"`
	URL        string `json:"url"`
	SourceTool string `json:"sourceTool"`
}

type contextData struct {
	WidgetID  string `json:"widgetId"`
	Revision  int64  `json:"revision"`
	MessageID string `json:"messageId"`
	Step      int    `json:"step"`
}

type callData struct {
	CallID  string             `json:"toolCallId"`
	Name    string             `json:"toolName"`
	Origin  executor.Origin    `json:"origin"`
	Success bool               `json:"success"`
	Error   *workbench.Failure `json:"error,omitempty"`
}
