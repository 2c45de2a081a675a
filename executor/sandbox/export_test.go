//go:build linux && (amd64 || arm64)

package sandbox

import "github.com/arena/arena/executor/sandbox/internal/confine"

// Features returns what the sandbox found on this system.
func (s *Sandbox) Features() (confine.Features, error) { return s.kernel.Features() }

// Assume makes the sandbox use only what a lesser system would offer.
func (s *Sandbox) Assume(features confine.Features) { s.kernel = confine.Assume(features) }

// Grants lets a test ask about the machine's own secrets without opening them.
func (s *Sandbox) Grants(root, path string) bool {
	for _, granted := range s.readablePaths(root) {
		if contains(granted, path) {
			return true
		}
	}
	return false
}
