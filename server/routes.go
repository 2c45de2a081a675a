package server

import (
	"crypto/rand"
	"slices"

	"github.com/arena/arena/server/internal/about"
	"github.com/arena/arena/server/internal/agui"
	"github.com/arena/arena/server/internal/aisdk"
	"github.com/arena/arena/server/internal/chat"
	"github.com/arena/arena/server/internal/daemon"
	"github.com/arena/arena/server/internal/operator"
	"github.com/arena/arena/server/internal/query"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/sessions"
	"github.com/arena/arena/server/internal/thread"
)

// routes returns those of every face that needs no gateway. BaseDir is Options.Workspace, resolved.
func (s *Server) routes(options Options, baseDir string) []route.Route {
	host, guard := s.host, s.router.Guard
	chats := &chat.Face{Host: host, Guard: guard, Tenant: options.Tenant, CopyLimits: options.CopyLimits}
	if !options.EmptyWorkspaces {
		chats.CopyFrom = baseDir
	}
	threads := &thread.Threads{Host: host, Guard: guard, Template: chats.Template()}
	private := options.CopyLimits.Skip // what no session may get a copy of, no client may read
	return slices.Concat(
		(&about.Face{Host: host, Guard: guard, Sandboxed: options.Sandboxed}).Routes(),
		chats.Routes(),
		(&agui.Face{Threads: threads}).Routes(),
		(&aisdk.Face{Threads: threads}).Routes(),
		s.views.Routes(),
		(&sessions.Face{Host: host, Guard: guard}).Routes(),
		(&query.Face{Host: host, Guard: guard, Workspaces: s.folders, Workspace: baseDir}).Routes(),
		(&daemon.Face{Host: host, Guard: guard, Workspaces: s.folders, Private: private, Process: rand.Text()}).Routes(),
		operator.Workspaces{Registry: s.folders}.Routes(),
		(&operator.Face{Host: host, Guard: guard}).Routes(),
	)
}
