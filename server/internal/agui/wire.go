package agui

import (
	"encoding/json"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/workbench"
)

type object = map[string]any

// event has the fields of all events, since the client refuses a null.
type event struct {
	Type         string        `json:"type"`
	ThreadID     string        `json:"threadId,omitempty"`
	RunID        string        `json:"runId,omitempty"`
	MessageID    string        `json:"messageId,omitempty"`
	Role         string        `json:"role,omitempty"`
	CallID       string        `json:"toolCallId,omitempty"`
	CallName     *string       `json:"toolCallName,omitempty"`
	Parent       string        `json:"parentMessageId,omitempty"`
	Delta        string        `json:"delta,omitempty"`
	ActivityType string        `json:"activityType,omitempty"`
	Content      any           `json:"content,omitempty"`
	Patch        []any         `json:"patch,omitempty"`
	Messages     []*message    `json:"messages,omitzero"`
	Outcome      *outcome      `json:"outcome,omitempty"`
	Usage        []usage       `json:"usage,omitempty"`
	Message      string        `json:"message,omitempty"`
	Code         arenaerr.Code `json:"code,omitempty"`
	Metadata     object        `json:"metadata,omitempty"`
}

func runError(err *arenaerr.Error) event {
	return event{Type: "RUN_ERROR", Message: err.Error(), Code: err.Code}
}

type outcome struct {
	Type         string      `json:"type"`
	Interrupts   []interrupt `json:"interrupts,omitempty"`
	PendingCalls []string    `json:"pendingToolCallIds,omitempty"`
}

type usage struct {
	Input  int `json:"inputTokens"`
	Output int `json:"outputTokens"`
	Total  int `json:"totalTokens"`
}

func usageOf(spent model.Usage) []usage {
	if spent == (model.Usage{}) {
		return nil
	}
	return []usage{{spent.Input, spent.Output, spent.Input + spent.Output}}
}

type interrupt struct {
	ID       string            `json:"id"`
	Reason   string            `json:"reason"`
	Message  string            `json:"message"`
	CallID   string            `json:"toolCallId"`
	Schema   json.RawMessage   `json:"responseSchema"`
	Expires  string            `json:"expiresAt,omitempty"`
	Metadata workbench.Request `json:"metadata"`
}

const (
	approvalSchema = `{"type":"object","required":["approved"],"properties":{"approved":{"type":"boolean"}}}`
	answersSchema  = `{"type":"object","required":["answers"],"properties":{"answers":{"type":"array","items":{
		"type":"object","required":["questionId"],
		"properties":{"questionId":{"type":"string"},"optionId":{"type":"string"},"customResponse":{"type":"string"}}}}}}`
)

func interruptOf(request entry.InputRequested) interrupt {
	var questions []string
	for _, q := range request.Questions {
		questions = append(questions, q.Question)
	}
	i := interrupt{
		ID: request.RequestID, Reason: "input_required", Message: strings.Join(questions, "\n"), CallID: request.CallID,
		Schema: json.RawMessage(answersSchema), Metadata: workbench.RequestOf(request),
	}
	if request.Approval != nil {
		i.Reason, i.Schema, i.Expires = "tool_call", json.RawMessage(approvalSchema), httpjson.Time(request.Approval.Expires)
	}
	return i
}
