package auth

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/httpjson"
)

// SessionsPath has a session's routes below it, and so the reach of its cookie.
const SessionsPath = "/api/chat/sessions"

var (
	errNoSession  = arenaerr.NotFound.Errorf("realtime session not found")
	errBadToken   = arenaerr.Unauthenticated.Errorf("invalid or expired realtime token")
	errBadRefresh = arenaerr.Unauthenticated.Errorf("invalid session credential")
)

// FirstToken returns a token, and the attributes to create its session with.
func FirstToken() (Token, map[string]json.RawMessage) {
	var keys keyring
	token, attributes := keys.add(newSecret(), time.Now(), holder{}), map[string]json.RawMessage{}
	keys.storeIn(attributes)
	return token, attributes
}

// Refresh replaces the token of a caller that was admitted with [RefreshableToken].
func (g *Guard) Refresh(ctx context.Context, caller Caller) (token Token, err error) {
	err = updateKeys(ctx, caller.Session, func(keys *keyring) error {
		var ok bool
		if token, ok = keys.refresh(caller.token, time.Now(), g.RefreshLimit); !ok {
			return errBadRefresh
		}
		return nil
	})
	return token, err
}

// Open answers with a further token of a session, and its cookie. Earlier tokens
// keep working.
func (g *Guard) Open(w http.ResponseWriter, r *http.Request, session *agent.Session) error {
	var token Token
	operator := g.IsOperator(r)
	err := updateKeys(r.Context(), session, func(keys *keyring) error {
		token = keys.open(time.Now(), operator)
		return nil
	})
	if err != nil {
		return err
	}
	SetCookie(w, r, session, token)
	return httpjson.Reply(w, http.StatusOK, map[string]string{
		"sessionId": session.ID(), "publicAccessToken": token.Text, "expiresAt": httpjson.Time(token.Expires),
	})
}

func updateKeys(ctx context.Context, session *agent.Session, change func(*keyring) error) error {
	return session.Update(ctx, func(info *store.Session) error {
		keys := keyringOf(info.Attributes)
		err := change(&keys)
		keys.storeIn(info.Attributes)
		return err
	})
}

// SetCookie lets the frames and images of a page use a session's token.
func SetCookie(w http.ResponseWriter, r *http.Request, session *agent.Session, token Token) {
	setCookie(w, r, cookieName(session.ID()), token.Text, SessionsPath+"/"+session.ID()+"/", int(tokenLifetime.Seconds()))
}

func cookieName(session string) string {
	return "arena_session_" + strings.ReplaceAll(session, "-", "_")
}

func (g *Guard) admitToSession(r *http.Request) (Caller, error) {
	return g.checkToken(r, r.PathValue("session"), 0, errBadToken)
}

func (g *Guard) admitToRefresh(r *http.Request) (Caller, error) {
	var body struct {
		SessionID string `json:"sessionId"`
	}
	if err := httpjson.Read(r, &body); err != nil && !httpjson.Mismatch(err) {
		return Caller{}, err
	}
	return g.checkToken(r, body.SessionID, g.RefreshLimit, errBadRefresh)
}

func (g *Guard) open(r *http.Request, id string) (*agent.Session, error) {
	session, err := g.Host.Open(r.Context(), id)
	if errors.Is(err, arenaerr.NotFound) {
		return nil, errNoSession
	}
	return session, err
}

func (g *Guard) checkToken(r *http.Request, id string, overdue time.Duration, refusal error) (Caller, error) {
	session, err := g.open(r, id)
	if err != nil {
		return Caller{}, err
	}
	keys := keyringOf(session.Info().Attributes)
	if len(keys) == 0 {
		return Caller{}, errNoSession
	}
	token := bearer(r)
	if token == "" {
		if cookie, err := r.Cookie(cookieName(id)); err == nil {
			token = cookie.Value
		}
	}
	i := keys.index(token)
	switch {
	case i < 0:
		return Caller{}, g.refuse(r, SessionToken, refusal)
	case keys.find(token, time.Now(), overdue) == nil:
		return Caller{}, refusal // it was no guess, and a client needs the 401 to refresh
	case keys.atRisk(i):
		// The token is good whether or not this is stored, and its next use tries again.
		_ = updateKeys(r.Context(), session, func(keys *keyring) error {
			keys.touch(token)
			return nil
		})
	}
	return Caller{Session: session, User: session.Info().User, token: token, operatorsOwn: keys[i].Operator}, nil
}
