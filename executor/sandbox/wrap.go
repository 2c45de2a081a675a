package sandbox

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/sandbox/internal/confine"
	"github.com/arena/arena/executor/workspace"
)

// Grant is what one command is given.
type Grant struct {
	// Workspace is where it may write.
	Workspace *workspace.Workspace
	// Readable are absolute paths that this command alone may read too. What is
	// private stays closed, and a path that does not exist is passed over.
	Readable []string
	// Network opens TCP and UDP, to any address. Unix sockets stay closed.
	Network bool
	// InertSockets is for a program that will not start unless it can listen on a
	// unix socket. It may make one, and binding and listening report success but do
	// nothing. Connecting stays refused. It has no effect together with Network.
	InertSockets bool
	// Env holds NAME=value pairs, which are passed on unchecked. They add to
	// and override the few variables that a command inherits.
	Env []string
}

// Confinement is what a wrapped command holds until it has ended.
type Confinement struct {
	close func() error
}

// Close removes the command's temporary folder. Call it after Wait, or if the
// command is not started after all. It returns an error only if the command did
// not run because the sandbox could not be set up around it.
func (c *Confinement) Close() error { return c.close() }

// Wrap changes cmd, which has not been started, so that it runs confined and in
// a session of its own. An empty Dir means the workspace. The environment comes
// from the grant, so cmd.Env must be nil, and so must ExtraFiles. If Wrap fails,
// so does starting cmd.
func (s *Sandbox) Wrap(cmd *exec.Cmd, grant Grant) (*Confinement, error) {
	confinement, err := s.wrap(cmd, grant)
	if err != nil {
		cmd.Err = notRun(err)
		return nil, cmd.Err
	}
	return confinement, nil
}

func (s *Sandbox) wrap(cmd *exec.Cmd, grant Grant) (*Confinement, error) {
	if err := cmp.Or(s.Check(grant.Workspace), cmd.Err); err != nil {
		return nil, err
	}
	if cmd.Process != nil || cmd.Env != nil || cmd.ExtraFiles != nil {
		return nil, arenaerr.Configuration.Errorf("wrap a command before it starts, without ExtraFiles, and with its variables in Grant.Env")
	}
	features, err := s.kernel.Features()
	if err != nil {
		return nil, err
	}
	root := grant.Workspace.Dir()
	dir, err := filepath.Abs(cmp.Or(cmd.Dir, root))
	if err != nil {
		return nil, err
	}
	cache, err := s.makeCache(root)
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp(s.temp, "arena-")
	if err != nil {
		return nil, err
	}
	cache = cmp.Or(cache, temp)
	launch, err := confine.Prepare(cmd, confine.Plan{
		Features: features,
		Dir:      dir,
		Env:      s.environment(grant, temp, cache),
		Readable: s.readablePaths(root, grant.Readable...),
		Writable: []string{root, temp, cache},
		Network:  grant.Network,

		InertSockets: grant.InertSockets,
	})
	if err != nil {
		return nil, errors.Join(err, os.Remove(temp))
	}
	return &Confinement{close: sync.OnceValue(func() error {
		_ = removeAll(temp) // a process left in the background may still be filling it
		if err := launch.Close(); err != nil {
			return notRun(err)
		}
		return nil
	})}, nil
}

func notRun(err error) error {
	return arenaerr.From(err, arenaerr.Execution).Code.Errorf("the command was not run, because its sandbox could not be set up: %w", err)
}
