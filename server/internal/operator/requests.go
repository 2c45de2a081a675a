package operator

import (
	"context"
	"errors"
	"net/http"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

func (f *Face) listRequests(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	pending, err := f.Host.Pending(r.Context())
	if err != nil {
		return err
	}
	type row struct {
		agent.Request
		Workspace string `json:"workspace,omitempty"` // if it is a real folder
	}
	rows := []row{}
	for _, request := range slices.DeleteFunc(pending, func(request agent.Request) bool { return !request.ForPerson() }) {
		session, err := f.Host.Open(r.Context(), request.Session)
		if errors.Is(err, arenaerr.NotFound) { // deleted just now
			continue
		} else if err != nil {
			return err
		}
		rows = append(rows, row{request, session.Setup().Workspace})
	}
	return httpjson.Reply(w, http.StatusOK, object{"requests": rows})
}

// verdict has a decision for an approval, or answers for a question.
type verdict struct {
	Decision string            `json:"decision"`
	Answers  []executor.Answer `json:"answers"`
}

func (v verdict) apply(ctx context.Context, session *agent.Session, request, by string) error {
	switch {
	case v.Answers != nil && v.Decision == "":
		return session.Answer(ctx, request, v.Answers, by)
	case v.Answers == nil && (v.Decision == "allow" || v.Decision == "deny"):
		return session.Approve(ctx, request, v.Decision == "allow", by)
	case v.Answers == nil && v.Decision == "always":
		_, err := session.ApproveAlways(ctx, request, by)
		return err
	}
	return arenaerr.Validation.Errorf("send either a decision, which is allow, deny or always, or answers")
}

func (f *Face) settle(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	var body verdict
	if err := httpjson.Read(r, &body); err != nil {
		return err
	}
	session, err := f.Host.Open(r.Context(), r.PathValue("session"))
	if err != nil {
		return err
	}
	if err := body.apply(r.Context(), session, r.PathValue("request"), caller.Name()); err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusAccepted, object{"ok": true})
}

func (f *Face) listRules(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	rules, err := policy.ListRemembered(r.Context(), f.Host.Store())
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"rules": append([]policy.Remembered{}, rules...)})
}

func (f *Face) forgetRule(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	return httpjson.Done(w, policy.Forget(r.Context(), f.Host.Store(), r.PathValue("name")))
}
