package arenabin

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Installation is a home and a workspace of a test's own. Its processes see none
// of the developer's settings or keys.
type Installation struct {
	Home      string        // ARENA_HOME
	Workspace string        // the working directory
	Env       []string      // NAME=value; the last of a name wins
	Lifetime  time.Duration // after which a process is killed

	t testing.TB
}

// New returns an empty installation with these variables.
func New(t testing.TB, env ...string) *Installation {
	return &Installation{Home: t.TempDir(), Workspace: t.TempDir(), Env: env, Lifetime: 2 * time.Minute, t: t}
}

// SystemEnv returns what programs need of the environment, and nothing more.
func SystemEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
		return !slices.Contains([]string{"PATH", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR"}, name)
	})
}

// Result is how a process ended.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 if a signal killed it
}

// Process is a running command. It is killed, at the latest, when the test ends.
type Process struct {
	Stdout *bufio.Reader
	URL    string // of a server

	t      testing.TB
	cmd    *exec.Cmd
	stderr string // a file, so that it can be read while the process runs
}

// Start starts the command with these arguments.
func (i *Installation) Start(args ...string) *Process {
	i.t.Helper()
	return i.StartOn(nil, args...)
}

// StartOn is Start with a terminal, if not nil, as the input and for stderr.
func (i *Installation) StartOn(terminal *os.File, args ...string) *Process {
	i.t.Helper()
	stderr, err := os.Create(filepath.Join(i.t.TempDir(), "stderr"))
	if err != nil {
		i.t.Fatal(err)
	}
	defer stderr.Close()
	ctx, kill := context.WithTimeout(context.Background(), i.Lifetime)
	p := &Process{t: i.t, cmd: exec.CommandContext(ctx, Path(i.t), args...), stderr: stderr.Name()}
	p.cmd.Dir, p.cmd.Stderr = i.Workspace, stderr
	if terminal != nil {
		p.cmd.Stdin, p.cmd.Stderr = terminal, terminal
	}
	p.cmd.Env = slices.Concat(SystemEnv(), []string{"ARENA_HOME=" + i.Home}, i.Env)
	i.t.Cleanup(func() {
		kill()
		_ = p.cmd.Wait() // the test may have waited already
	})
	stdout, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		i.t.Fatal(err)
	}
	p.Stdout = bufio.NewReader(stdout)
	return p
}

// Run runs the command to its end.
func (i *Installation) Run(args ...string) Result {
	i.t.Helper()
	return i.Start(args...).Wait()
}

// Serve starts arena serve on a free loopback port, and returns once it listens.
func (i *Installation) Serve(args ...string) *Process {
	i.t.Helper()
	p := i.Start(append([]string{"serve", "--port", "0"}, args...)...)
	line, _ := p.Stdout.ReadString('\n')
	url, listening := strings.CutPrefix(strings.TrimSpace(line), "arena serve listening on ")
	if !listening {
		i.t.Fatalf("arena serve printed %q, and then: %+v", line, p.Stop(os.Kill))
	}
	p.URL = url
	return p
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stderr returns what the process has written there so far.
func (p *Process) Stderr() string {
	p.t.Helper()
	text, err := os.ReadFile(p.stderr)
	if err != nil {
		p.t.Fatal(err)
	}
	return string(text)
}

// Stop sends a signal, and waits.
func (p *Process) Stop(signal os.Signal) Result {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Errorf("sending %v: %v", signal, err)
	}
	return p.Wait()
}

// Wait waits for the process to end. The result has the output that was not yet read.
func (p *Process) Wait() Result {
	p.t.Helper()
	stdout, err := io.ReadAll(p.Stdout)
	if err != nil {
		p.t.Errorf("reading the output: %v", err)
	}
	_ = p.cmd.Wait() // the exit code tells
	return Result{string(stdout), p.Stderr(), p.cmd.ProcessState.ExitCode()}
}
