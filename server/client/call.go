package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
)

// Call runs a tool outside the conversation, under the session's policy, and returns its
// data. It waits through an approval and a restart, and the tool runs once. A tool's
// failure is an error with its code.
func (s *Session) Call(ctx context.Context, name string, params any) (json.RawMessage, error) {
	return s.call(ctx, "/calls", name, params)
}

func (s *Session) call(ctx context.Context, suffix, name string, params any) (json.RawMessage, error) {
	if params == nil {
		params = object{}
	}
	body := object{"name": name, "params": params, "callId": rand.Text()}
	for {
		// The cursor comes first, so that the call's end cannot fall before it.
		_, cursor, err := s.widgets(ctx)
		if err != nil {
			return nil, err
		}
		var reply struct {
			Status, ToolCallID string
			Data               json.RawMessage
			Error              *arenaerr.Error
		}
		switch err := s.do(ctx, http.MethodPost, suffix, body, &reply); {
		case err != nil:
			return nil, err
		case reply.Error != nil:
			return reply.Data, reply.Error
		case reply.Status != "pending":
			return reply.Data, nil
		}
		if err := s.awaitCall(ctx, cursor, reply.ToolCallID); err != nil {
			return nil, err
		}
	}
}

func (s *Session) awaitCall(ctx context.Context, cursor, id string) error {
	for event, err := range s.Events(ctx, cursor) {
		var ended struct{ ToolCallID string }
		if err != nil || event.Type == "data-call-complete" && json.Unmarshal(event.Data, &ended) == nil && ended.ToolCallID == id {
			return err
		}
	}
	return nil // Events ends only with an error
}
