// Package chat is the face that speaks the chat protocol: it turns requests into
// commands on a session, and the entries of its log into events.
package chat

import (
	"net/http"
	"slices"

	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/preview"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/widgets"
	"github.com/arena/arena/server/internal/workbench"
)

const sessionsPath = auth.SessionsPath + "/"

// Face serves the chat protocol.
type Face struct {
	Host       *agent.Host
	Guard      *auth.Guard
	Tenant     string
	CopyFrom   string // what each session's workspace starts as; empty is nothing
	CopyLimits workspace.CopyLimits
}

// Template returns what all of its sessions have in common.
func (f *Face) Template() agent.SessionOptions {
	return agent.SessionOptions{Setup: agent.Setup{Virtual: true, Profile: policy.Chat}, CopyFrom: f.CopyFrom, CopyLimits: f.CopyLimits}
}

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	const (
		get, post = http.MethodGet, http.MethodPost
		session   = sessionsPath + "{session}"
		realtime  = "/ai-proxy/realtime/v1/sessions/{session}"
	)
	bench := &workbench.Bench{Host: f.Host, Guard: f.Guard, Template: f.Template()}
	return slices.Concat([]route.Route{
		{Method: post, Path: "/api/chat/trigger-session", Credential: auth.APIToken, Handle: f.createSession},
		{Method: post, Path: "/api/chat/trigger-token", Credential: auth.RefreshableToken, Handle: f.refreshToken},
		{Method: post, Path: realtime + "/in/append", Credential: auth.SessionToken, Handle: forConversation(appendMessage)},
		{Method: get, Path: realtime + "/out", Credential: auth.SessionToken, Handle: streamEvents},
		{Method: get, Path: session + "/messages", Credential: auth.SessionToken, Handle: listMessages},
		{Method: get, Path: session + "/widgets", Credential: auth.SessionToken, Handle: listWidgets},
		{Method: post, Path: session + "/input-response", Credential: auth.SessionToken, Handle: answerInput},
		{Method: post, Path: session + "/cancel", Credential: auth.SessionToken, Handle: cancelTurn},
		{Method: get, Path: session + "/status", Credential: auth.SessionToken, Handle: showStatus},
		{Method: post, Path: session + "/queue", Credential: auth.SessionToken, Handle: forConversation(queueMessage)},
		{Method: http.MethodDelete, Path: session + "/queue", Credential: auth.SessionToken, Handle: clearQueue},
		{Method: http.MethodDelete, Path: session + "/queue/{message}", Credential: auth.SessionToken, Handle: dequeue},
		{Method: post, Path: session + "/resume-queue", Credential: auth.SessionToken, Handle: resumeQueue},
		{Method: post, Path: session + "/continue", Credential: auth.SessionToken, Handle: continueTurn},
		{Method: post, Path: session + "/compact", Credential: auth.SessionToken, Handle: compact},
		{Method: post, Path: session + "/uploads", Credential: auth.SessionToken, Handle: upload},
		{Method: get, Path: session + "/workspace/{path...}", Credential: auth.SessionToken, Handle: download},
	}, widgets.Routes(session), bench.Routes(session), preview.Routes(f.Host, session))
}

// object is a JSON object off the hot path.
type object = map[string]any
