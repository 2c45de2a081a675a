package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

func markStandalone(reply object) {
	reply["sourceType"], reply["context"] = "standalone", object{"kind": "standalone"}
}

func (f *Face) createStandalone(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	const invalid = "invalid_request"
	var fields map[string]json.RawMessage
	if err := read(r, &fields, invalid); err != nil {
		return err
	}
	for name := range fields {
		if !slices.Contains([]string{"sessionId", "modelServiceId", "approvalMode", "startupConfig"}, name) {
			return refuse(http.StatusBadRequest, invalid, fmt.Sprintf("a standalone session takes no field %.200q", name))
		}
	}
	var body creation
	whole, _ := json.Marshal(fields) // it has just been read as JSON
	if json.Unmarshal(whole, &body) != nil || body.ID == nil {
		return refuse(http.StatusBadRequest, invalid, "a standalone session needs a sessionId, and a modelServiceId is a string")
	}
	o, err := f.check(r.Context(), body)
	if err != nil {
		return err
	}
	s, err := f.create(r, caller, o)
	if err != nil {
		return err
	}
	return f.greet(w, r, s, o, false)
}

// makeFolder gives a standalone session its own folder, unless that is there.
func (s *session) makeFolder(ctx context.Context) error {
	if !s.standalone() {
		return nil
	}
	folder, err := s.Workspace()
	if err != nil || folder.Dir() == s.Dir {
		return err
	}
	return s.update(ctx, func(kept *record) { kept.Dir = folder.Dir() })
}

// standalone returns the standalone session that the path names, open or closed.
func (f *Face) standalone(r *http.Request, caller auth.Caller, _ *string) (*session, error) {
	id := r.PathValue("id")
	s, err := f.find(r.Context(), id, caller)
	if err == nil && (s == nil || !s.standalone()) {
		return nil, refuse(http.StatusNotFound, "standalone_session_not_found", fmt.Sprintf("there is no standalone session %.200q", id), "sessionId", id)
	}
	return s, err
}

func (f *Face) lookUpStandalone(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	s, err := f.standalone(r, caller, nil)
	if err != nil {
		return err
	}
	if s.Dir == "" {
		return httpjson.Reply(w, http.StatusAccepted, object{"sessionId": s.ID(), "state": "creating"})
	}
	return f.status(w, r, s)
}
