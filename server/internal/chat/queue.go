package chat

import (
	"context"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/workbench"
)

// ownTurn is the wire's name for entry.Prompt, which is empty.
const ownTurn = "turn"

func purposeName(purpose entry.Purpose) string {
	if purpose == entry.Prompt {
		return ownTurn
	}
	return string(purpose)
}

// forConversation keeps the playground from a route that talks to the model.
func forConversation(handle route.Handler) route.Handler {
	return func(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
		if workbench.IsPlayground(caller.Session) {
			return arenaerr.Denied.Errorf("the playground takes no messages: create a session to talk to the model")
		}
		return handle(w, r, caller)
	}
}

func acknowledgement(session *agent.Session, receipt agent.Receipt) object {
	return object{
		"accepted": true, "sessionId": session.ID(), "messageId": receipt.Turn,
		"attachments": append([]workspace.Attachment{}, receipt.Attachments...),
	}
}

func queueMessage(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	var body struct {
		Purpose     string   `json:"purpose"`
		MessageID   string   `json:"messageId"`
		Text        string   `json:"text"`
		Attachments []string `json:"attachments"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	}
	var accept func(context.Context, agent.Prompt) (agent.Receipt, error)
	switch body.Purpose {
	case string(entry.Steering):
		accept = caller.Session.Steer
	case string(entry.FollowUp):
		accept = caller.Session.FollowUp
	case ownTurn:
		accept = caller.Session.Enqueue
	default:
		return arenaerr.Validation.Errorf("purpose must be steer, followUp or turn")
	}
	receipt, err := accept(r.Context(), agent.Prompt{ID: body.MessageID, Text: body.Text, Attachments: body.Attachments})
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusAccepted, acknowledgement(caller.Session, receipt))
}

func clearQueue(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	removed, err := caller.Session.ClearQueue(r.Context())
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"removed": queueRows(removed)})
}

func dequeue(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	removed, err := caller.Session.Dequeue(r.Context(), r.PathValue("message"))
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"removed": removed})
}

func resumeQueue(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	return httpjson.Done(w, caller.Session.ResumeQueue(r.Context()))
}

func queueRows(messages []agent.QueuedMessage) []object {
	rows := make([]object, len(messages))
	for i, m := range messages {
		rows[i] = object{"messageId": m.ID, "purpose": purposeName(m.Purpose), "text": m.Text, "queuedAt": timestamp(m.Time), "paused": m.Paused}
	}
	return rows
}

func inputFrames(kind string, input entry.Input) []any {
	return []any{dataFrame{kind, object{
		"messageId": input.ID, "purpose": purposeName(input.Purpose), "text": input.Text,
		"attachments": append([]workspace.Attachment{}, input.Attachments...),
	}}}
}
