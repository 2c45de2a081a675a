package server

import (
	"slices"

	"github.com/arena/arena/server/internal/agui"
	"github.com/arena/arena/server/internal/aisdk"
	"github.com/arena/arena/server/internal/chat"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/thread"
)

// threadRoutes returns the routes of AG-UI and the AI SDK, whose sessions are like a chat's.
func threadRoutes(like *chat.Face) []route.Route {
	threads := &thread.Threads{Host: like.Host, Guard: like.Guard, Template: like.Template()}
	return slices.Concat((&agui.Face{Threads: threads}).Routes(), (&aisdk.Face{Threads: threads}).Routes())
}
