//go:build linux && (amd64 || arm64)

package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/sandbox/internal/confine"
	"github.com/arena/arena/executor/workspace"
)

var errBeforeHook error

func TestMain(m *testing.M) {
	_, errBeforeHook = sandbox.New(sandbox.Options{})
	sandbox.Main()
	os.Exit(m.Run())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lacking(t testing.TB, reason any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			lacking(t, err)
		}
	}
}

// machine is a made-up user: a home, and Arena's home under a readable folder,
// with the workspace of one session in it.
type machine struct {
	*sandbox.Sandbox
	t        testing.TB
	root     string
	features confine.Features
	grant    sandbox.Grant
}

func newMachine(t testing.TB) *machine {
	t.Helper()
	need(t, "bash")
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	if pyenv := os.Getenv("HOME") + "/.pyenv"; os.Getenv("PYENV_ROOT") == "" {
		t.Setenv("PYENV_ROOT", pyenv) // python3 may be its shim
	}
	m := &machine{t: t, root: root}
	for _, name := range []string{"home/notes", "tmp/other", "opt/readme", "opt/arena/store.db", "opt/arena/sessions/b/upload"} {
		m.put(name, "text\n")
	}
	t.Setenv("HOME", root+"/home")
	t.Setenv("TMPDIR", root+"/tmp")
	for _, name := range []string{"XDG_CACHE_HOME", "GOMODCACHE", "GOPATH", "CARGO_HOME", "NVM_DIR"} {
		t.Setenv(name, "")
	}
	m.Sandbox, err = sandbox.New(sandbox.Options{Private: []string{root + "/opt/arena"}, Readable: []string{root + "/opt"}})
	if err != nil {
		lacking(t, err)
	}
	m.features, err = m.Features()
	check(t, err)
	m.grant = sandbox.Grant{Workspace: m.workspace("opt/arena/sessions/a"), Env: []string{"ROOT=" + root}}
	return m
}

// onEachKernel runs test as this system is, and as the oldest that is supported.
func onEachKernel(t *testing.T, test func(*testing.T, *machine)) {
	t.Run("this", func(t *testing.T) { test(t, newMachine(t)) })
	t.Run("oldest", func(t *testing.T) {
		m := newMachine(t)
		m.features = confine.Features{ABI: 2}
		m.Assume(m.features)
		test(t, m)
	})
}

func (m *machine) put(name, content string) {
	m.t.Helper()
	path := filepath.Join(m.root, name)
	check(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(m.t, os.WriteFile(path, []byte(content), 0o755))
}

func (m *machine) workspace(name string) *workspace.Workspace {
	m.t.Helper()
	dir := filepath.Join(m.root, name)
	check(m.t, os.MkdirAll(dir, 0o755))
	w, err := workspace.New(dir, workspace.Options{})
	check(m.t, err)
	return w
}

func (m *machine) confined(script string) (string, error) {
	m.t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	confinement, err := m.Wrap(cmd, m.grant)
	check(m.t, err)
	output, err := cmd.CombinedOutput()
	check(m.t, confinement.Close())
	return string(output), err
}

func (m *machine) free(script string) (string, error) {
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = m.grant.Workspace.Dir(), append(os.Environ(), m.grant.Env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// prints runs a confined script that must succeed with this output.
func (m *machine) prints(script, want string) {
	m.t.Helper()
	if got, err := m.confined(script); err != nil || got != want {
		m.t.Errorf("%s\ngot %q (%v), want %q", script, got, err, want)
	}
}

// refuses runs scripts that must fail confined, and then succeed free.
func (m *machine) refuses(scripts ...string) {
	m.t.Helper()
	for _, script := range scripts {
		if output, err := m.confined(script); err == nil {
			m.t.Errorf("%s\nsucceeded in the sandbox: %s", script, output)
		} else if exit, _ := errors.AsType[*exec.ExitError](err); exit == nil || exit.ExitCode() == 127 {
			m.t.Errorf("%s\ndid not get to try: %v: %s", script, err, output)
		}
		if output, err := m.free(script); err != nil {
			m.t.Errorf("%s\nfails even without the sandbox: %v: %s", script, err, output)
		}
	}
}

func wantError(t *testing.T, err error, code arenaerr.Code, words string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want code %s and %q", err, code, words)
	}
}

func TestNewSaysWhatIsWrong(t *testing.T) {
	m := newMachine(t)
	wantError(t, errBeforeHook, arenaerr.Configuration, "sandbox.Main()")
	_, err := sandbox.New(sandbox.Options{Private: []string{""}})
	wantError(t, err, arenaerr.Configuration, "empty path")
	_, err = sandbox.New(sandbox.Options{Readable: []string{m.root + "/home"}})
	wantError(t, err, arenaerr.Configuration, "toolchain's own folder")
}

func TestAWorkspaceThatHoldsPrivateThingsCannotBeConfined(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"opt", "opt/arena", "home", "home/.cache", "tmp", ".", strings.Repeat("../", 30)} {
		wantError(t, m.Check(m.workspace(name)), arenaerr.Configuration, "cannot be confined")
	}
	for _, name := range []string{"opt/are", "opt/arena/sessions/b", "home/project", "tmp/project"} {
		check(t, m.Check(m.workspace(name)))
	}
	wantError(t, (*sandbox.Sandbox)(nil).Check(m.grant.Workspace), arenaerr.Configuration, "no command sandbox")
}

func TestACommandDoesNotRunIfTheSandboxFails(t *testing.T) {
	m := newMachine(t)
	ran := m.root + "/home/ran"

	cmd := exec.Command("touch", ran)
	_, err := m.Wrap(cmd, sandbox.Grant{Workspace: m.workspace("home")})
	wantError(t, err, arenaerr.Configuration, "was not run")
	wantError(t, cmd.Run(), arenaerr.Configuration, "was not run")

	cmd = exec.Command("touch", ran)
	cmd.Env = os.Environ()
	_, err = m.Wrap(cmd, m.grant)
	wantError(t, err, arenaerr.Configuration, "Grant.Env")

	check(t, os.Remove(m.grant.Workspace.Dir()))
	check(t, os.Symlink(m.root+"/home", m.grant.Workspace.Dir()))
	cmd = exec.Command("touch", ran)
	confinement, err := m.Wrap(cmd, m.grant)
	check(t, err)
	if cmd.Run() == nil {
		t.Error("the command succeeded")
	}
	wantError(t, confinement.Close(), arenaerr.Execution, "symbolic links")

	if _, err := os.Stat(ran); err == nil {
		t.Error("the command ran")
	}
}

func TestGapsAreTold(t *testing.T) {
	m := newMachine(t)
	for features, want := range map[confine.Features]int{{ABI: 2}: 2, {ABI: 6}: 1, {ABI: 6, Mounts: true}: 0} {
		m.Assume(features)
		if gaps, err := m.Gaps(); err != nil || len(gaps) != want {
			t.Errorf("%+v: %q, %v", features, gaps, err)
		}
	}
}

func BenchmarkCommand(b *testing.B) {
	m := newMachine(b)
	for name, run := range map[string]func(string) (string, error){"free": m.free, "confined": m.confined} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if output, err := run("true"); err != nil {
					b.Fatal(fmt.Errorf("%s: %w", output, err))
				}
			}
		})
	}
}
