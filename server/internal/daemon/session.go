package daemon

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/route"
)

const (
	attribute    = "daemon"
	clientHeader = "X-Qwen-Client-Id"
	clientPrefix = "client_"
)

// record is the attribute that makes a session one of this face's.
type record struct {
	Key    []byte `json:"key"` // signs its client ids and cursors
	Dir    string `json:"dir"` // where it works
	Closed bool   `json:"closed,omitempty"`
	// Clients have attached since Process began, or since the session was last closed.
	Process string `json:"process,omitempty"`
	Clients int    `json:"clients,omitempty"`

	Numbering   int        `json:"numbering,omitempty"` // that the checkpoints were made under
	Checkpoints []position `json:"checkpoints,omitempty"`
}

func recordOf(info store.Session) (kept record, ok bool) {
	return kept, json.Unmarshal(info.Attributes[attribute], &kept) == nil
}

// session is one request's handle on a session.
type session struct {
	*agent.Session
	record
	caller auth.Caller
	client string // the id that the request bears, if any
}

func notFound(id string) error {
	return refuse(http.StatusNotFound, "session_not_found", fmt.Sprintf("there is no open session %.200q here: create it, or load it", id), "sessionId", id)
}

// find returns a caller's session, open or closed, or nil. Those of other faces and
// of other users do not exist here.
func (f *Face) find(ctx context.Context, id string, caller auth.Caller) (*session, error) {
	found, err := f.Host.Open(ctx, strings.ToLower(id))
	if errors.Is(err, arenaerr.NotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if kept, ok := recordOf(found.Info()); ok && found.Info().User == caller.User {
		return &session{Session: found, record: kept, caller: caller}, nil
	}
	return nil, nil
}

// live makes a handler for the open session that the path names.
func (f *Face) live(handle func(http.ResponseWriter, *http.Request, *session) error) route.Handler {
	return func(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
		s, err := f.find(r.Context(), r.PathValue("id"), caller)
		if err != nil {
			return err
		} else if s == nil || s.Closed {
			return notFound(r.PathValue("id"))
		}
		if err := s.identify(r); err != nil {
			return err
		}
		return handle(w, r, s)
	}
}

// checkOpen looks again, for a request that must not overtake a close or a change of mode.
func (f *Face) checkOpen(ctx context.Context, s *session) error {
	now, err := f.find(ctx, s.ID(), s.caller)
	if err != nil {
		return err
	} else if now == nil || now.Closed {
		return notFound(s.ID())
	}
	s.Session = now.Session
	return nil
}

func (s *session) update(ctx context.Context, change func(*record)) error {
	return s.Update(ctx, func(info *store.Session) (err error) {
		s.record, _ = recordOf(*info) // it could be read when the session was found
		change(&s.record)
		info.Attributes[attribute], err = json.Marshal(s.record)
		return err
	})
}

// attach opens the session for one more client, and reports whether it had any.
func (f *Face) attach(ctx context.Context, s *session) (attached bool, err error) {
	err = s.update(ctx, func(kept *record) {
		attached = f.clients(*kept) > 0
		kept.Clients, kept.Process, kept.Closed = f.clients(*kept)+1, f.Process, false
	})
	return attached, err
}

func (f *Face) clients(kept record) int {
	if kept.Closed || kept.Process != f.Process {
		return 0
	}
	return kept.Clients
}

func (s *session) standalone() bool { return s.Setup().Workspace == "" }

// cwd is what clients know as the session's workspace. For standalone sessions that
// is the folder which holds them all.
func (s *session) cwd() string {
	if s.standalone() {
		return filepath.Dir(filepath.Dir(s.Dir))
	}
	return s.Dir
}

func (s *session) epoch() string {
	return uuid.NewSHA1(uuid.Nil, s.sign("epoch", []byte{numbering})).String()
}

func (s *session) sign(purpose string, data []byte) []byte {
	mac := hmac.New(sha256.New, s.Key)
	mac.Write([]byte(purpose))
	mac.Write(data)
	return mac.Sum(nil)
}

// clientID returns an id whose end signs its start, so that none need be stored.
func (s *session) clientID(id uuid.UUID) string {
	const random = 9 // through the version and the variant
	copy(id[random:], s.sign("client", id[:random]))
	return clientPrefix + id.String()
}

func (s *session) identify(r *http.Request) error {
	if s.client = r.Header.Get(clientHeader); s.client == "" {
		return nil
	}
	id, err := uuid.Parse(strings.TrimPrefix(s.client, clientPrefix))
	if err != nil || !hmac.Equal([]byte(s.clientID(id)), []byte(s.client)) {
		return refuse(http.StatusBadRequest, "invalid_client_id", clientHeader+" must be a clientId that this session gave out", "sessionId", s.ID())
	}
	return nil
}
