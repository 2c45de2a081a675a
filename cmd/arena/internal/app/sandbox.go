package app

import (
	"github.com/arena/arena/cmd/arena/internal/config"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
)

// Sandbox is the command sandbox, or the reason that there is none.
type Sandbox struct {
	box    *sandbox.Sandbox
	absent error
}

// newSandbox fails only for a mistake in the settings, not for a system that has no sandbox.
func newSandbox(settings *config.Settings) (Sandbox, error) {
	if settings.SandboxOff {
		return Sandbox{absent: arenaerr.Configuration.Errorf("there is no command sandbox: ARENA_SANDBOX is off")}, nil
	}
	options := sandbox.Options{Private: settings.OwnDirs(), Cache: settings.CacheDir()}
	if _, absent := sandbox.New(options); absent != nil {
		return Sandbox{absent: absent}, nil //nolint:nilerr // the policy asks in its place
	}
	options.Readable = settings.SandboxRead
	box, err := sandbox.New(options)
	if err != nil {
		return Sandbox{}, settings.Locate(arenaerr.Configuration.Errorf("ARENA_SANDBOX_READ: %w", err).With("variable", "ARENA_SANDBOX_READ"))
	}
	return Sandbox{box: box}, nil
}

// Exists reports whether commands are confined in a session's own workspace.
func (s Sandbox) Exists() bool { return s.box != nil }

// Check returns why commands in a real folder are not confined, or nil.
func (s Sandbox) Check(folder *workspace.Workspace) error {
	if s.absent != nil {
		return s.absent
	}
	return s.box.Check(folder)
}

// Gaps returns what the sandbox cannot protect on this system.
func (s Sandbox) Gaps() []string {
	if s.box == nil {
		return nil
	}
	gaps, err := s.box.Gaps()
	if err != nil {
		return []string{"Commands may fail: " + err.Error()}
	}
	return gaps
}
