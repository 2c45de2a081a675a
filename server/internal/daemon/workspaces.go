package daemon

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/workspaces"
)

const features = `health capabilities session_create session_scope_override session_id_override session_startup_config
	standalone_sessions_v1 session_load session_resume session_list session_prompt non_blocking_prompt session_cancel
	session_events slow_client_warning typed_event_schema session_set_model client_identity session_permission_vote
	permission_vote session_status session_close session_transcript workspace_persisted_transcript
	dynamic_workspace_registration workspace_qualified_rest_core workspace_file_read workspace_file_bytes
	workspace_file_read_cursor workspace_file_write`

const restoreTimeoutMS = 60_000 // how long clients are told to wait for a load

func (f *Face) capabilities(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	all, err := f.Workspaces.List(r.Context())
	if err != nil {
		return err
	}
	tags := strings.Fields(features)
	if len(all) > 1 {
		tags = append(tags, "multi_workspace_sessions")
	}
	return httpjson.Reply(w, http.StatusOK, object{
		"v": 1, "protocolVersions": object{"current": "v1", "supported": []string{"v1"}}, "mode": "http-bridge",
		"features": tags, "modelServices": []string{}, "transports": []string{"rest"},
		"workspaceCwd": primaryOf(all).Dir, "workspaces": all, "policy": object{"permission": "first-responder"},
		"limits": object{
			"maxPendingPromptsPerSession": maxPrompts, "maxSessionsPerWorkspace": maxBusyInWorkspace,
			"maxTotalSessions": maxBusy, "sessionRestoreTimeoutMs": restoreTimeoutMS,
		},
	})
}

func primaryOf(all []workspaces.Workspace) (primary workspaces.Workspace) {
	for _, w := range all {
		if w.Primary {
			primary = w
		}
	}
	return primary
}

func (f *Face) addWorkspace(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	if caller.User != "" { // who could name the folder with everyone's sessions
		return arenaerr.Denied.Errorf("a host's users work in the folders that it has registered: ask its operator to add this one")
	}
	var body struct {
		Dir     string `json:"cwd"`
		Name    string `json:"displayName"`
		Persist bool   `json:"persist"`
	}
	if err := read(r, &body, "invalid_path"); err != nil {
		return err
	}
	added, err := f.Workspaces.Add(r.Context(), body.Dir, workspaces.AddOptions{Name: body.Name, Temporary: !body.Persist})
	switch {
	case errors.Is(err, workspaces.ErrNested):
		return refuse(http.StatusConflict, "workspace_nested", err.Error())
	case errors.Is(err, arenaerr.Conflict):
		return refuse(http.StatusConflict, "workspace_exists", err.Error())
	case errors.Is(err, arenaerr.Validation):
		return refuse(http.StatusBadRequest, "invalid_path", err.Error())
	case err != nil:
		return err
	}
	return httpjson.Reply(w, http.StatusCreated, added)
}

// named returns the workspace in a request's path, or the primary for a route that has none.
func (f *Face) named(r *http.Request) (workspaces.Workspace, error) {
	name := r.PathValue("workspace")
	if name == "" {
		return f.Workspaces.Primary(r.Context())
	}
	found, err := f.Workspaces.Find(r.Context(), name)
	if errors.Is(err, arenaerr.NotFound) {
		return found, refuse(http.StatusBadRequest, "workspace_mismatch", err.Error())
	}
	return found, err
}

// workplace returns the trusted workspace at a body's cwd. Only an absent one is the primary.
func (f *Face) workplace(ctx context.Context, cwd *string) (found workspaces.Workspace, err error) {
	switch {
	case cwd == nil:
		found, err = f.Workspaces.Primary(ctx)
	case !filepath.IsAbs(*cwd):
		return found, malformed("cwd must be an absolute path, or be left out")
	default:
		if found, err = f.Workspaces.Find(ctx, *cwd); errors.Is(err, arenaerr.NotFound) {
			return found, f.mismatch(ctx, *cwd, err)
		}
	}
	if err != nil {
		return found, err
	}
	return found, checkTrust(found)
}

func (f *Face) mismatch(ctx context.Context, cwd string, reason error) error {
	all, err := f.Workspaces.List(ctx)
	if err != nil {
		return err
	}
	return refuse(http.StatusBadRequest, "workspace_mismatch", reason.Error(),
		"boundWorkspace", primaryOf(all).Dir, "requestedWorkspace", cwd, "workspaceCount", len(all))
}

func checkTrust(w workspaces.Workspace) error {
	if err := w.CheckTrust(); err != nil {
		return refuse(http.StatusForbidden, "untrusted_workspace", err.Error(), "workspaceCwd", w.Dir, "workspaceId", w.ID)
	}
	return nil
}

// mayWork refuses new work for a session whose workspace has lost its trust or its place.
func (f *Face) mayWork(ctx context.Context, s *session) error {
	if s.standalone() {
		return nil
	}
	_, err := f.workplace(ctx, &s.Dir)
	return err
}
