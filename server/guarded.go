package server

import (
	"net/http"

	"github.com/arena/arena/server/internal/route"
)

// Guarded puts the server's checks of Host and Origin before pages that the host
// serves by itself, such as metrics. It passes on GET and HEAD, and asks for no credential.
func (s *Server) Guarded(pages http.Handler) http.Handler {
	return &route.Router{Pages: pages, IsPage: func(string) bool { return true }, Guard: s.router.Guard, Logger: s.router.Logger}
}
