package server

import (
	"crypto/rand"

	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/daemon"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/workspaces"
)

func daemonRoutes(options Options, guard *auth.Guard, folders *workspaces.Registry) []route.Route {
	// What no session may get a copy of, no client may read.
	return (&daemon.Face{Host: options.Host, Guard: guard, Workspaces: folders, Private: options.CopyLimits.Skip, Process: rand.Text()}).Routes()
}
