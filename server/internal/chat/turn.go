package chat

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

func appendMessage(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	session := caller.Session
	prompt, err := readPrompt(r, session.ID())
	if err != nil { // a running turn is the first objection; for a good message Submit raises it
		return cmp.Or(requireIdle(r.Context(), session), err)
	}
	receipt, err := session.Submit(r.Context(), prompt)
	if err != nil {
		return err
	}
	reply := acknowledgement(session, receipt)
	reply["afterEventId"] = strconv.FormatInt(eventID(receipt.Start, 0)-1, 10)
	reply["partId"] = orNull(r.Header.Get("X-Part-Id"))
	return httpjson.Reply(w, http.StatusAccepted, reply)
}

func requireIdle(ctx context.Context, session *agent.Session) error {
	now, err := session.Snapshot(ctx)
	if err == nil && now.Turn != nil {
		return arenaerr.Busy.Errorf("a turn is already running")
	}
	return err
}

func readPrompt(r *http.Request, session string) (agent.Prompt, error) {
	var body struct {
		Kind    string `json:"kind"`
		Payload struct {
			ChatID    string `json:"chatId"`
			MessageID string `json:"messageId"`
			Message   *struct {
				ID    string `json:"id"`
				Parts []struct {
					Type       string `json:"type"`
					Text       string `json:"text"`
					Path       string `json:"path"`
					Attachment struct {
						Path string `json:"path"`
					} `json:"attachment"`
				} `json:"parts"`
			} `json:"message"`
		} `json:"payload"`
	}
	err := httpjson.Read(r, &body)
	payload := body.Payload
	switch {
	case err != nil && !httpjson.Mismatch(err):
		return agent.Prompt{}, err
	case body.Kind != "message" || payload.Message == nil:
		return agent.Prompt{}, arenaerr.Validation.Errorf("expected kind=message with payload.message")
	case payload.ChatID != "" && payload.ChatID != session:
		return agent.Prompt{}, arenaerr.Validation.Errorf("payload.chatId does not match session")
	case err != nil:
		return agent.Prompt{}, err
	}
	var texts, attachments []string
	for _, part := range payload.Message.Parts {
		switch part.Type {
		case "text":
			texts = append(texts, part.Text)
		case "file", "attachment":
			attachments = append(attachments, cmp.Or(part.Path, part.Attachment.Path))
		}
	}
	return agent.Prompt{ID: cmp.Or(payload.MessageID, payload.Message.ID), Text: strings.Join(texts, "\n"), Attachments: attachments}, nil
}

func answerInput(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	var body struct {
		RequestID string            `json:"requestId"`
		Answers   []executor.Answer `json:"answers"`
	}
	if err := httpjson.Read(r, &body); httpjson.Mismatch(err) {
		body.Answers = nil // refused by the session, after it has said whether the request is pending
	} else if err != nil {
		return err
	}
	if err := caller.Session.Answer(r.Context(), body.RequestID, body.Answers, caller.Name()); err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusAccepted, object{"accepted": true, "requestId": body.RequestID})
}

func cancelTurn(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	cancelled, err := caller.Session.Cancel(r.Context())
	if err != nil {
		return err
	}
	status := http.StatusOK
	if cancelled {
		status = http.StatusAccepted
	}
	return httpjson.Reply(w, status, object{"cancelled": cancelled})
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
