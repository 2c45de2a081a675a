package daemon

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

// Only sessions that run or wait are counted, since an idle one costs nothing.
const (
	maxBusyInWorkspace = 32
	maxBusy            = 800
)

// creation is the body of both routes that create. A field of type any has an error code of its own.
type creation struct {
	Dir      *string         `json:"cwd"`
	Scope    any             `json:"sessionScope"`
	ID       any             `json:"sessionId"`
	Mode     any             `json:"approvalMode"`
	Model    *string         `json:"modelServiceId"`
	Startup  json.RawMessage `json:"startupConfig"`
	Worktree any             `json:"worktree"`
	Branch   any             `json:"branch"`
}

// order is a creation that has been checked.
type order struct {
	id      string // empty is a new one
	dir     string // empty is standalone
	mode    runtime.Mode
	shared  bool
	model   *string  // best effort
	startup *startup // binding
}

func (f *Face) check(ctx context.Context, body creation) (o order, err error) {
	id, _ := body.ID.(string)
	switch {
	case body.Worktree != nil || body.Branch != nil:
		return o, malformed("worktree and branch are not supported: register the checkout as a workspace of its own")
	case body.Scope != nil && body.Scope != "single" && body.Scope != "thread":
		return o, refuse(http.StatusBadRequest, "invalid_session_scope", "sessionScope is single or thread")
	case body.ID != nil && !regexp.MustCompile(`^(?i)[\da-f]{8}-[\da-f]{4}-[1-5][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$`).MatchString(id):
		return o, refuse(http.StatusBadRequest, "invalid_session_id", "sessionId must be a UUID of version 1 to 5")
	}
	o = order{id: strings.ToLower(id), model: body.Model, shared: body.Scope != "thread" && id == "" && body.Startup == nil}
	if o.mode, err = modeOf(body.Mode); err == nil && body.Startup != nil {
		o.startup, err = f.checkStartup(ctx, body)
	}
	return o, err
}

func modeOf(approvalMode any) (runtime.Mode, error) {
	switch approvalMode {
	case nil, "default":
		return "", nil
	case "plan":
		return runtime.Plan, nil
	case "auto-edit":
		return runtime.AutoEdit, nil
	case "auto", "yolo":
		return runtime.Auto, nil
	}
	return "", refuse(http.StatusBadRequest, "invalid_approval_mode", "approvalMode is plan, default, auto-edit, auto or yolo")
}

func (f *Face) createOrAttach(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	ctx := r.Context()
	var body creation
	if err := read(r, &body, ""); err != nil {
		return err
	}
	place, err := f.workplace(ctx, body.Dir)
	if err != nil {
		return err
	}
	o, err := f.check(ctx, body)
	if err != nil {
		return err
	}
	var s *session
	attached := false
	if o.dir = place.Dir; o.shared {
		s, attached, err = f.share(r, caller, o)
	} else {
		s, err = f.create(r, caller, o)
	}
	if err == nil && attached {
		err = f.join(ctx, s, body.Mode)
	}
	if err != nil {
		return err
	}
	return f.greet(w, r, s, o, attached)
}

// join attaches one more client to the shared session.
func (f *Face) join(ctx context.Context, s *session, approvalMode any) error {
	defer f.lock(s.ID())()
	if err := s.changeMode(ctx, approvalMode); err != nil {
		return err
	}
	_, err := f.attach(ctx, s)
	return err
}

// greet answers a creation.
func (f *Face) greet(w http.ResponseWriter, r *http.Request, s *session, o order, attached bool) error {
	now, err := s.Snapshot(r.Context())
	if err != nil {
		return err
	}
	reply := s.describe(attached, now)
	if o.startup != nil {
		reply["modelApplied"], reply["startupConfigApplied"] = true, o.startup.confirmation
	} else if o.model != nil {
		reply["modelApplied"] = f.setModel(r.Context(), s, *o.model, attached) == nil
	}
	return httpjson.Reply(w, http.StatusOK, reply)
}

// describe returns the session object, with the id of a new client.
func (s *session) describe(attached bool, now agent.Snapshot) object {
	reply := object{
		"sessionId": s.ID(), "workspaceCwd": s.cwd(), "attached": attached, "clientId": s.clientID(uuid.New()),
		"createdAt": httpjson.Time(s.Info().Created), "hasActivePrompt": now.Turn != nil,
	}
	if s.standalone() {
		markStandalone(reply)
		reply["projectlessOutputDirectory"], reply["currentCwd"], reply["workingDirectory"] = s.Dir, s.Dir, object{"state": "ready"}
	}
	return reply
}

// create makes a whole session with one client, or none.
func (f *Face) create(r *http.Request, caller auth.Caller, o order) (*session, error) {
	ctx := r.Context()
	if err := f.checkRoom(ctx, o.dir); err != nil {
		return nil, err
	}
	if err := f.Guard.SpendCreation(r, caller); err != nil {
		return nil, err
	}
	kept := record{Key: []byte(rand.Text()), Dir: o.dir, Process: f.Process, Clients: 1}
	encoded, _ := json.Marshal(kept) // strings and numbers
	created, err := f.Host.Create(ctx, agent.SessionOptions{
		ID: o.id, User: caller.User, Attributes: map[string]json.RawMessage{attribute: encoded},
		// The protocol has no way to answer a question.
		Setup: agent.Setup{Workspace: o.dir, Profile: policy.Interactive, Mode: o.mode, WithoutTools: []string{"ask_user"}},
	})
	if errors.Is(err, arenaerr.Conflict) {
		return nil, f.taken(ctx, o.id, caller)
	} else if err != nil {
		return nil, err
	}
	s := &session{Session: created, record: kept, caller: caller}
	if err = s.makeFolder(ctx); err == nil && o.startup != nil {
		err = o.startup.apply(ctx, s)
	}
	if err != nil {
		return nil, errors.Join(err, s.Delete(context.WithoutCancel(ctx)))
	}
	return s, nil
}

func (f *Face) taken(ctx context.Context, id string, caller auth.Caller) error {
	conflict := "persisted"
	if holder, err := f.find(ctx, id, caller); err == nil && holder != nil && !holder.Closed {
		conflict = "live"
	}
	return refuse(http.StatusConflict, "session_id_conflict", "the session "+id+" exists already: load it, or choose another id", "sessionId", id, "conflict", conflict)
}

func (f *Face) checkRoom(ctx context.Context, dir string) error {
	total, here := 0, 0
	for _, status := range []store.Status{store.Running, store.Waiting} {
		busy, err := f.Host.List(ctx, store.Query{Status: status})
		if err != nil {
			return err
		}
		for _, info := range busy {
			if kept, ok := recordOf(info); ok {
				if total++; kept.Dir == dir {
					here++
				}
			}
		}
	}
	limit, scope := maxBusy, "total"
	if here >= maxBusyInWorkspace {
		limit, scope = maxBusyInWorkspace, "workspace"
	} else if total < maxBusy {
		return nil
	}
	return refuse(http.StatusServiceUnavailable, "session_limit_exceeded",
		fmt.Sprintf("%d sessions are running or waiting already: let one finish, or close it", limit), "limit", limit, "scope", scope)
}
