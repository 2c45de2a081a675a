package daemon

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

const allowOnce, allowAlways, rejectOnce = "proceed_once", "proceed_always", "cancel"

// outcome is how a permission request was settled.
type outcome struct {
	Kind   string `json:"outcome"`
	Option string `json:"optionId,omitempty"`
}

var withdrawn = outcome{Kind: "cancelled"}

func selected(option string) outcome { return outcome{"selected", option} }

func (o outcome) allows() bool { return o == selected(allowOnce) || o == selected(allowAlways) }

// options returns what is on offer. Events and summaries have different keys for the words.
func options(wordsKey string) []object {
	return []object{
		{"optionId": allowOnce, wordsKey: "Allow", "kind": "allow_once"},
		{"optionId": allowAlways, wordsKey: "Always allow this call", "kind": "allow_always"},
		{"optionId": rejectOnce, wordsKey: "Reject", "kind": "reject_once"},
	}
}

func readVote(r *http.Request) (outcome, error) {
	var body struct {
		Outcome outcome `json:"outcome"`
	}
	switch err := read(r, &body, ""); {
	case err != nil:
		return outcome{}, err
	case body.Outcome.Kind == withdrawn.Kind:
		return withdrawn, nil
	case body.Outcome.Kind != "selected" || body.Outcome.Option == "":
		return outcome{}, malformed(`outcome must be {"outcome":"selected","optionId":…} or {"outcome":"cancelled"}`)
	}
	return body.Outcome, nil
}

func notPending(request string) error {
	return refuse(http.StatusNotFound, "", fmt.Sprintf("no permission request %.200q is open here", request), "requestId", request)
}

func (f *Face) vote(w http.ResponseWriter, r *http.Request, s *session) error {
	vote, err := readVote(r)
	if err == nil {
		err = f.cast(r.Context(), s, r.PathValue("request"), vote)
	}
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{})
}

// voteInPrimary is the older route, which names no session.
func (f *Face) voteInPrimary(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	ctx, request := r.Context(), r.PathValue("request")
	primary, err := f.Workspaces.Primary(ctx)
	if err != nil {
		return err
	}
	pending, err := f.Host.Pending(ctx)
	if err != nil {
		return err
	}
	var s *session
	if i := slices.IndexFunc(pending, approval(request)); i >= 0 {
		s, err = f.find(ctx, pending[i].Session, caller)
	} else { // the one session whose settled requests are known without a name
		s, _, err = f.shared(ctx, primary.Dir, caller)
	}
	if err != nil {
		return err
	}
	if s == nil || s.Closed || s.Dir != primary.Dir {
		if _, err := readVote(r); err != nil {
			return err
		}
		return notPending(request)
	}
	if err := s.identify(r); err != nil {
		return err
	}
	return f.vote(w, r, s)
}

func approval(id string) func(agent.Request) bool {
	return func(r agent.Request) bool { return r.RequestID == id && r.Approval != nil }
}

func (f *Face) cast(ctx context.Context, s *session, request string, vote outcome) error {
	defer f.lock(s.ID())()
	now, err := s.Snapshot(ctx)
	switch {
	case err != nil:
		return err
	case !slices.ContainsFunc(now.Pending, approval(request)):
		return s.tooLate(ctx, request)
	case vote.allows():
		if err := f.mayWork(ctx, s); err != nil {
			return err
		}
	case vote != withdrawn && vote != selected(rejectOnce):
		return refuse(http.StatusBadRequest, "invalid_option_id", fmt.Sprintf("the options are %s, %s and %s", allowOnce, allowAlways, rejectOnce))
	}
	if err := s.note(ctx, voting, note{Request: request, Outcome: vote}); err != nil {
		return err
	}
	if vote.Option == allowAlways {
		_, err = s.ApproveAlways(ctx, request, s.caller.Name())
	} else {
		err = s.Approve(ctx, request, vote.allows(), s.caller.Name())
	}
	if errors.Is(err, arenaerr.Conflict) {
		return s.tooLate(ctx, request)
	}
	return err
}

// tooLate refuses a vote, and tells subscribers if its request was settled before.
func (s *session) tooLate(ctx context.Context, request string) error {
	var settled outcome
	err := s.walk(ctx, new(position), func(_ entry.Entry, frames []frame) bool {
		for _, f := range frames {
			if data, _ := f.Data.(object); f.Type == permissionResolved && data["requestId"] == request {
				settled, _ = data["outcome"].(outcome)
			}
		}
		return settled == outcome{}
	})
	if err == nil && settled != (outcome{}) {
		err = s.note(ctx, votedLate, note{Request: request, Outcome: settled})
	}
	if err != nil {
		return err
	}
	return notPending(request)
}
