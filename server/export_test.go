package server

import "github.com/arena/arena/server/internal/route"

// Router lets a test walk the routes, and change them between requests.
func (s *Server) Router() *route.Router { return &s.router }
