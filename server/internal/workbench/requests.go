package workbench

import (
	"encoding/json"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

// Request is a question or an approval as clients see it.
type Request struct {
	ID        string              `json:"requestId"`
	CallID    string              `json:"toolCallId"`
	Questions []executor.Question `json:"questions"`
	Name      string              `json:"toolName"`
	Origin    executor.Origin     `json:"origin"`
	Approval  *approval           `json:"approval,omitempty"`
}

type approval struct {
	Params  json.RawMessage `json:"params"`
	Rule    string          `json:"rule"`
	Reason  string          `json:"reason"`
	Expires string          `json:"expiresAt"`
}

// RequestOf returns the request that an entry made.
func RequestOf(asked entry.InputRequested) Request {
	request := Request{ID: asked.RequestID, CallID: asked.CallID, Questions: asked.Questions, Name: asked.Name, Origin: asked.Origin}
	if a := asked.Approval; a != nil {
		request.Approval = &approval{a.Params, a.Decision.Rule, a.Decision.Reason, httpjson.Time(a.Expires)}
	}
	return request
}

func listRequests(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	now, err := caller.Session.Snapshot(r.Context())
	if err != nil {
		return err
	}
	requests := []Request{}
	for _, pending := range now.Pending {
		if pending.ForPerson() {
			requests = append(requests, RequestOf(pending.InputRequested))
		}
	}
	return httpjson.Reply(w, http.StatusOK, object{"requests": requests})
}

func settleApproval(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	var body struct {
		Decision string `json:"decision"`
	}
	id, err := r.PathValue("request"), httpjson.Read(r, &body)
	switch {
	case err != nil:
	case body.Decision == "allow", body.Decision == "deny":
		err = caller.Session.Approve(r.Context(), id, body.Decision == "allow", caller.Name())
	case body.Decision == "always":
		_, err = caller.Session.ApproveAlways(r.Context(), id, caller.Name())
	default:
		err = arenaerr.Validation.Errorf("decision must be allow, deny or always")
	}
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusAccepted, object{"accepted": true, "requestId": id})
}
