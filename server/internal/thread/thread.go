// Package thread is what the AG-UI and AI SDK faces share. Their clients name a
// conversation themselves, send all of it with each request, and read one stream
// for each request.
//
// Of what they send, only the user's newest message and the replies to pending
// requests count. Everything else comes from the log.
package thread

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

const (
	// MaxBodyBytes has room for a long conversation with its pictures.
	MaxBodyBytes = 32 << 20
	maxIDBytes   = 256
)

// Threads finds the session behind a thread's id.
type Threads struct {
	Host     *agent.Host
	Guard    *auth.Guard
	Template agent.SessionOptions // of new sessions
}

// sessionID gives each user ids of their own, so that nobody can open another's
// thread, take its name, or learn that it exists. Their version is one that no client
// of the daemon protocol may choose.
func sessionID(caller auth.Caller, thread string) string {
	const customVersion = 8
	user := uuid.NewSHA1(uuid.NameSpaceURL, []byte("arena:threads:"+caller.User))
	return uuid.NewHash(sha256.New(), user, []byte(thread), customVersion).String()
}

// Find returns the session of a thread, or nil if it has none yet. The id of a
// session that the caller owns stands for that session.
func (t *Threads) Find(ctx context.Context, caller auth.Caller, thread string) (*agent.Session, error) {
	if thread == "" || len(thread) > maxIDBytes {
		return nil, arenaerr.Validation.Errorf("the request must name its conversation, with an id of 1 to %d bytes", maxIDBytes)
	}
	for _, id := range []string{sessionID(caller, thread), thread} {
		session, err := t.Host.Open(ctx, id)
		if err == nil && caller.Owns(session.Info()) {
			return session, nil
		} else if err != nil && !errors.Is(err, arenaerr.NotFound) {
			return nil, err
		}
	}
	return nil, nil
}

func (t *Threads) findOrCreate(r *http.Request, caller auth.Caller, thread string) (*agent.Session, error) {
	if session, err := t.Find(r.Context(), caller, thread); session != nil || err != nil {
		return session, err
	}
	if err := t.Guard.SpendCreation(r, caller); err != nil {
		return nil, err
	}
	options := t.Template
	options.ID, options.User = sessionID(caller, thread), caller.User
	session, err := t.Host.Create(r.Context(), options)
	if errors.Is(err, arenaerr.Conflict) { // another request was faster
		if theirs, unread := t.Find(r.Context(), caller, thread); theirs != nil || unread != nil {
			return theirs, unread
		}
	}
	return session, err
}

// Cancel serves a route that ends the turn of the path's {thread}.
func (t *Threads) Cancel(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	session, err := t.Find(r.Context(), caller, r.PathValue("thread"))
	cancelled := false
	if session != nil {
		cancelled, err = session.Cancel(r.Context())
	}
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, map[string]bool{"cancelled": cancelled})
}
