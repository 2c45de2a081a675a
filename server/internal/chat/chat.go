// Package chat is the face that speaks the chat protocol: it turns requests into
// commands on a session, and the entries of its log into events.
package chat

import (
	"net/http"
	"strings"

	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

const (
	protocol     = "arena-trigger-realtime-v1"
	sessionsPath = "/api/chat/sessions/"
)

// Face serves the chat protocol.
type Face struct {
	Host       *agent.Host
	Guard      *auth.Guard
	Tenant     string
	CopyFrom   string // what each session's workspace starts as; empty is nothing
	CopyLimits workspace.CopyLimits
}

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	const (
		get, post = http.MethodGet, http.MethodPost
		session   = sessionsPath + "{session}"
		realtime  = "/ai-proxy/realtime/v1/sessions/{session}"
	)
	return []route.Route{
		{Method: get, Path: "/health", Credential: auth.None, Handle: f.health},
		{Method: get, Path: "/api/config", Credential: auth.None, Handle: f.config},
		{Method: post, Path: "/api/chat/trigger-session", Credential: auth.APIToken, Handle: f.createSession},
		{Method: post, Path: "/api/chat/trigger-token", Credential: auth.RefreshableToken, Handle: f.refreshToken},
		{Method: post, Path: realtime + "/in/append", Credential: auth.SessionToken, Handle: appendMessage},
		{Method: get, Path: realtime + "/out", Credential: auth.SessionToken, Handle: streamEvents},
		{Method: get, Path: session + "/messages", Credential: auth.SessionToken, Handle: listMessages},
		{Method: get, Path: session + "/widgets", Credential: auth.SessionToken, Handle: listWidgets},
		{Method: post, Path: session + "/input-response", Credential: auth.SessionToken, Handle: answerInput},
		{Method: post, Path: session + "/cancel", Credential: auth.SessionToken, Handle: cancelTurn},
		{Method: post, Path: session + "/uploads", Credential: auth.SessionToken, Handle: upload},
		{Method: get, Path: session + "/workspace/{path...}", Credential: auth.SessionToken, Handle: download},
	}
}

// object is a JSON object off the hot path.
type object = map[string]any

func (f *Face) health(w http.ResponseWriter, _ *http.Request, _ auth.Caller) error {
	return httpjson.Reply(w, http.StatusOK, object{"status": "ok", "sessions": f.Host.Loaded(), "protocol": protocol})
}

func (f *Face) config(w http.ResponseWriter, _ *http.Request, _ auth.Caller) error {
	m := f.Host.Model()
	config := object{"model": m.Name(), "protocol": protocol, "scripted": model.Scripted(m)}
	if _, name, prefixed := strings.Cut(m.Name(), "/"); prefixed {
		config["model"] = name
	}
	if err := model.Ready(m); err != nil {
		config["setup"] = err.Error()
	}
	return httpjson.Reply(w, http.StatusOK, config)
}
