// Package daemon is the face for the DaemonClient of @qwen-code/sdk: sessions in real
// folders, their numbered events, and the files of a workspace.
//
// All that it knows of a session is in that session's log and in one attribute, so
// a restart, or another node, serves the same events under the same ids.
package daemon

import (
	"hash/crc32"
	"net/http"
	"slices"
	"sync"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/workspaces"
)

// Face serves the daemon protocol.
type Face struct {
	Host       *agent.Host
	Guard      *auth.Guard
	Workspaces *workspaces.Registry
	Private    []string // folders that the file routes stay out of
	Process    string   // tells this run of the server from every other

	locks       [256]sync.Mutex
	subscribers headcount
}

type object = map[string]any

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	const get, post, one = http.MethodGet, http.MethodPost, "/session/{id}"
	routes := slices.Concat([]route.Route{
		{Method: get, Path: "/capabilities", Handle: f.capabilities},
		{Method: post, Path: "/workspaces", Handle: f.addWorkspace},
		{Method: get, Path: "/workspace/{workspace}/sessions", Handle: f.list},
		{Method: get, Path: "/workspaces/{workspace}/sessions", Handle: f.list},
		{Method: get, Path: "/workspaces/{workspace}" + one + "/transcript", Handle: f.transcript},
		{Method: post, Path: "/session", Handle: f.createOrAttach},
		{Method: http.MethodDelete, Path: one, Handle: f.live(f.close)},
		{Method: get, Path: one + "/events", Handle: f.live(f.subscribe)},
		{Method: get, Path: one + "/status", Handle: f.live(f.status)},
		{Method: get, Path: one + "/transcript", Handle: f.transcript},
		{Method: post, Path: one + "/prompt", Handle: f.live(f.prompt)},
		{Method: post, Path: one + "/continue", Handle: f.live(f.carryOn)},
		{Method: post, Path: one + "/cancel", Handle: f.live(f.cancel)},
		{Method: post, Path: one + "/model", Handle: f.live(f.switchModel)},
		{Method: post, Path: one + "/permission/{request}", Handle: f.live(f.vote)},
		{Method: post, Path: one + "/load", Handle: f.restore(f.inWorkspace, true)},
		{Method: post, Path: one + "/resume", Handle: f.restore(f.inWorkspace, false)},
		{Method: post, Path: "/permission/{request}", Handle: f.voteInPrimary},
		{Method: post, Path: "/standalone/sessions", Handle: f.createStandalone},
		{Method: get, Path: "/standalone/sessions/{id}", Handle: f.lookUpStandalone},
		{Method: post, Path: "/standalone/sessions/{id}/load", Handle: f.restore(f.standalone, true)},
		{Method: post, Path: "/standalone/sessions/{id}/resume", Handle: f.restore(f.standalone, false)},
	}, f.fileRoutes(""), f.fileRoutes("/workspaces/{workspace}"))
	for i := range routes {
		routes[i].Credential, routes[i].Fail = auth.FolderClient, fail
	}
	return routes
}

// lock makes requests that look before they change take turns, by what they are about.
func (f *Face) lock(about string) (unlock func()) {
	mu := &f.locks[crc32.ChecksumIEEE([]byte(about))%uint32(len(f.locks))]
	mu.Lock()
	return mu.Unlock
}
