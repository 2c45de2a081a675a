package agent

import (
	"context"
)

// Tend has a guest treat this session as a lasting host would, until Untend, and
// begins with Recover.
func (s *Session) Tend(ctx context.Context) error {
	if s.host.options.Guest {
		s.host.tended.Store(s.ID(), nil)
	}
	return s.Recover(ctx)
}

// Untend undoes Tend.
func (s *Session) Untend() { s.host.tended.Delete(s.ID()) }

// Tended reports whether this host resumes the session's calls and runs its queue.
func (s *Session) Tended() bool { return s.host.tends(s.ID()) }

func (h *Host) tends(id string) bool {
	if !h.options.Guest {
		return true
	}
	_, tended := h.tended.Load(id)
	return tended
}
