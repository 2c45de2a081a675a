package auth

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/httpjson"
)

var (
	errNoSession  = arenaerr.NotFound.Errorf("realtime session not found")
	errBadToken   = arenaerr.Unauthenticated.Errorf("invalid or expired realtime token")
	errBadRefresh = arenaerr.Unauthenticated.Errorf("invalid session credential")
)

// FirstToken returns a token, and the attributes to create its session with.
func FirstToken() (Token, map[string]json.RawMessage) {
	secret := make([]byte, 32)
	rand.Read(secret)
	var keys keyring
	token, attributes := keys.add(secret, time.Now()), map[string]json.RawMessage{}
	keys.storeIn(attributes)
	return token, attributes
}

// Refresh replaces the token of a caller that was admitted with [RefreshableToken].
func (g *Guard) Refresh(ctx context.Context, caller Caller) (token Token, err error) {
	err = caller.Session.Update(ctx, func(info *store.Session) error {
		keys, ok := keyringOf(info.Attributes), false
		if token, ok = keys.refresh(caller.token, time.Now(), g.RefreshLimit); !ok {
			return errBadRefresh
		}
		keys.storeIn(info.Attributes)
		return nil
	})
	return token, err
}

// SetCookie lets the frames and images of a page use a token below one path.
func SetCookie(w http.ResponseWriter, r *http.Request, session, path string, token Token) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(session), Value: token.Text, Path: path, MaxAge: int(tokenLifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: r.TLS != nil,
	})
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

func (g *Guard) checkToken(r *http.Request, id string, overdue time.Duration, refusal error) (Caller, error) {
	session, err := g.Host.Open(r.Context(), id)
	if errors.Is(err, arenaerr.NotFound) {
		return Caller{}, errNoSession
	} else if err != nil {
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
	if keys.find(token, time.Now(), overdue) == nil {
		return Caller{}, refusal
	}
	return Caller{Session: session, token: token}, nil
}
