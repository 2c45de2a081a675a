package client

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Request is a question or an approval that waits for a person. It is the data of the
// event data-user-input-request.
type Request struct {
	ID         string     `json:"requestId"`
	ToolCallID string     `json:"toolCallId"`
	ToolName   string     `json:"toolName"`
	Questions  []Question `json:"questions"`
	Approval   *Approval  `json:"approval"` // set if the policy asks; see [Verdict]
}

// Approval is exactly what a person is asked to allow.
type Approval struct {
	Params  json.RawMessage `json:"params"`
	Rule    string          `json:"rule"`
	Reason  string          `json:"reason"`
	Expires time.Time       `json:"expiresAt"`
}

// Question is one question of a request.
type Question struct {
	ID                  string           `json:"id"`
	Question            string           `json:"question"`
	Options             []QuestionOption `json:"options"`
	AllowCustomResponse *bool            `json:"allowCustomResponse"` // nil allows it
}

// QuestionOption is one answer on offer.
type QuestionOption struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description"`
}

// Answer is the reply to one question: an option, or the user's own words.
type Answer struct {
	QuestionID     string `json:"questionId"`
	OptionID       string `json:"optionId,omitempty"`
	CustomResponse string `json:"customResponse,omitempty"`
}

// Verdict returns the answers to an approval.
func Verdict(allow bool) []Answer {
	if allow {
		return []Answer{{QuestionID: "approval", OptionID: "allow"}}
	}
	return []Answer{{QuestionID: "approval", OptionID: "deny"}}
}

// Requests returns those that are pending.
func (s *Session) Requests(ctx context.Context) ([]Request, error) {
	var reply struct{ Requests []Request }
	err := s.do(ctx, http.MethodGet, "/requests", nil, &reply)
	return reply.Requests, err
}

// Answer settles a request. One that is not pending is a Conflict; after a Validation
// error it is still open.
func (s *Session) Answer(ctx context.Context, requestID string, answers []Answer) error {
	return s.do(ctx, http.MethodPost, "/input-response", object{"requestId": requestID, "answers": answers}, nil)
}
