// Package sandbox confines a command to its workspace, on Linux.
//
// The host's own binary is executed again. It gives up its capabilities, puts
// itself under Landlock and a seccomp filter, and then becomes the command. For
// that to happen, the host calls [Main] first:
//
//	func main() {
//		sandbox.Main()
//		// ...
//	}
//
// docs/sandbox.md says what is and is not protected.
package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/sandbox/internal/confine"
	"github.com/arena/arena/executor/workspace"
)

var hooked atomic.Bool

// Main must be the first call in the host's main function, or in TestMain. In a
// process that was started to become a confined command, it never returns.
func Main() {
	confine.Main()
	hooked.Store(true)
}

// Options configure a [Sandbox]. The folders need not exist yet.
type Options struct {
	// Private folders, such as Arena's home, are never readable, wherever they
	// lie. A workspace may be inside one.
	Private []string
	// Readable names toolchains beyond those that are found through PATH.
	Readable []string
	// Cache holds one folder of tool caches for each workspace. It is private.
	// Empty means arena/sandbox in the user's cache folder.
	Cache string
}

// Sandbox confines commands. It is safe for concurrent use and needs no closing.
type Sandbox struct {
	kernel            *confine.Kernel
	home, temp, cache string // home and cache are empty for a user who has none
	private, readable []string
}

// New returns a sandbox, or an error that says why there is none. It starts no
// process and writes nothing.
func New(options Options) (*Sandbox, error) {
	kernel, err := confine.Detect()
	if err != nil {
		return nil, arenaerr.Configuration.Errorf("there is no command sandbox: %w", err)
	}
	if !hooked.Load() {
		return nil, arenaerr.Configuration.Errorf("there is no command sandbox: call sandbox.Main() first in main, or in TestMain")
	}
	if slices.Contains(options.Private, "") || slices.Contains(options.Readable, "") {
		return nil, arenaerr.Configuration.Errorf("sandbox.Options has an empty path in Private or Readable")
	}
	s := &Sandbox{kernel: kernel, temp: realPath(os.TempDir())}
	if home, err := os.UserHomeDir(); err == nil {
		s.home = realPath(home)
	}
	for _, dir := range options.Private {
		s.private = append(s.private, realPath(dir))
	}
	if cache := cmp.Or(options.Cache, defaultCache()); cache != "" {
		s.cache = realPath(cache)
		s.private = append(s.private, s.cache)
	}
	for _, dir := range options.Readable {
		if dir = realPath(dir); dir == s.home || dir == s.temp {
			return nil, arenaerr.Configuration.Errorf("the sandbox cannot make all of %s readable: name the toolchain's own folder", dir)
		}
		s.readable = append(s.readable, dir)
	}
	return s, nil
}

// Check returns nil if commands in w can be confined, and else says why not: a
// command may do anything in its workspace, so that must hold nothing private.
// The answer for a workspace never changes. A nil Sandbox confines nothing.
func (s *Sandbox) Check(w *workspace.Workspace) error {
	if s == nil {
		return arenaerr.Configuration.Errorf("there is no command sandbox")
	}
	if w == nil {
		return arenaerr.Configuration.Errorf("the sandbox needs a workspace")
	}
	for _, dir := range slices.Concat([]string{"/", s.home, s.temp}, s.private) {
		if contains(w.Dir(), dir) {
			return arenaerr.Configuration.Errorf("commands in %s cannot be confined, because it contains %s: work in a project's own folder", w.Dir(), dir)
		}
	}
	return nil
}

// Gaps describes, a sentence each, the protections that this system is too old
// or too restricted to give. Like the first [Sandbox.Wrap], its first call
// starts a process to find out.
func (s *Sandbox) Gaps() ([]string, error) {
	features, err := s.kernel.Features()
	if err != nil {
		return nil, arenaerr.Execution.Errorf("cannot try out the sandbox: %w", err)
	}
	var gaps []string
	if !features.Mounts {
		gaps = append(gaps, "Mount namespaces are not permitted here, so a command can change the mode, times and attributes of this user's files outside its workspace.")
	}
	if !features.ScopesSignals() {
		gaps = append(gaps, "Before Linux 6.12, a command can signal this user's other processes.")
	}
	return gaps, nil
}

// realPath makes path absolute and follows the links in the part that exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// contains reports whether path is dir or lies under it. Both are clean.
func contains(dir, path string) bool {
	return dir != "" && len(path) >= len(dir) && path[:len(dir)] == dir &&
		(len(path) == len(dir) || dir == "/" || path[len(dir)] == '/')
}
