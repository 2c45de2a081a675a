// Package tunnel runs cloudflared, so that a loopback listener can be reached from outside.
//
// It signals no process but the one that it started. On Linux and Windows the system
// ends that one when this process dies; elsewhere only Stop and Close do.
package tunnel

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

const (
	programName = "cloudflared"
	stopGrace   = 4 * time.Second // longer than the grace that cloudflared gives requests
)

// State is where a tunnel is in its life.
type State string

// The states of a tunnel.
const (
	Stopped   State = "stopped"
	Starting  State = "starting" // running without a connection, at first or again
	Connected State = "connected"
	Failed    State = "failed" // it ended unasked, or never ran
)

// Status describes the last tunnel that was started. It holds no secret.
type Status struct {
	State State  `json:"state"`
	Mode  Mode   `json:"mode,omitempty"`
	Name  string `json:"name,omitempty"`
	PID   int    `json:"pid,omitempty"`   // while it runs
	Host  string `json:"host,omitempty"`  // a running quick tunnel's public host
	Cause string `json:"cause,omitempty"` // why it failed, or has no connection
}

// Manager runs one tunnel at a time. It is safe for concurrent use.
type Manager struct {
	program string

	mu      sync.Mutex
	status  Status
	log     []string
	changed chan struct{}
	stop    context.CancelFunc
	ended   chan struct{} // nil unless a process runs
	closed  bool
}

// New returns a manager that runs program; "" is the cloudflared on PATH.
func New(program string) *Manager {
	return &Manager{program: cmp.Or(program, programName), status: Status{State: Stopped}, changed: make(chan struct{})}
}

// Start starts cloudflared, and returns without waiting for it to connect. While one
// runs it returns a Conflict error.
func (m *Manager) Start(config Config) error {
	config, err := config.checked()
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return arenaerr.Closed.Errorf("the server is shutting down")
	}
	if m.ended != nil {
		return arenaerr.Conflict.Errorf("a tunnel is running: stop it first")
	}
	defer m.announceLocked()
	ctx, stop := context.WithCancel(context.Background())
	started, ended := make(chan int), make(chan struct{})
	var failure error
	go func() {
		defer close(ended)
		defer stop()
		output := &output{manager: m, config: config, connections: map[string]bool{}}
		ran := false
		failure = m.run(ctx, config, output, func(pid int) { ran = true; started <- pid })
		if !ran {
			close(started)
			return
		}
		output.endLine()
		m.finish(ctx.Err() != nil, output.causeOf(failure))
	}()
	m.status, m.log = Status{State: Starting, Mode: config.Mode, Name: config.Name, PID: <-started}, nil
	if m.status.PID == 0 {
		m.status.State, m.status.Cause = Failed, "cloudflared cannot be started; install it, or check its path: "+failure.Error()
		return arenaerr.Configuration.Errorf("%s", m.status.Cause)
	}
	m.stop, m.ended = stop, ended
	return nil
}

// run returns when cloudflared has ended and its output has been read.
func (m *Manager) run(ctx context.Context, config Config, output *output, started func(pid int)) error {
	goruntime.LockOSThread() // on Linux the child ends with the thread that started it
	defer goruntime.UnlockOSThread()
	dir, err := os.MkdirTemp("", "arena-tunnel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	configFile := filepath.Join(dir, "config.yml")
	if err := os.WriteFile(configFile, []byte(ownConfigFile), 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, m.program, config.args(configFile)...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = config.environment(), output, output, stopGrace
	cmd.Cancel = func() error {
		if cmd.Process.Signal(syscall.SIGTERM) != nil { // Windows has no such signal
			return cmd.Process.Kill()
		}
		return nil
	}
	release, err := startBound(cmd)
	if err != nil {
		return err
	}
	defer release()
	started(cmd.Process.Pid)
	return cmp.Or(cmd.Wait(), errors.New("exit status 0"))
}

func (m *Manager) finish(asked bool, cause string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.status, m.ended = Status{State: Stopped, Mode: m.status.Mode, Name: m.status.Name}, nil
	if !asked {
		m.status.State, m.status.Cause = Failed, cause
	}
	m.announceLocked()
}

func (m *Manager) announceLocked() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// Stop ends our cloudflared, if one runs, and waits for it: at most four seconds
// before it is killed.
func (m *Manager) Stop() {
	m.mu.Lock()
	stop, ended := m.stop, m.ended
	m.mu.Unlock()
	if ended != nil {
		stop()
		<-ended
	}
}

// Close is Stop, and refuses any later Start.
func (m *Manager) Close() {
	m.mu.Lock()
	m.closed = true
	m.mu.Unlock()
	m.Stop()
}

// Status returns the status, and a channel that closes when it or the log next changes.
func (m *Manager) Status() (Status, <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.status, m.changed
}

// Log returns the last 500 lines that the last tunnel wrote, without its token.
func (m *Manager) Log() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]string{}, m.log...)
}

// Others returns the ids of the cloudflared processes that m did not start. It reads
// names alone, since another's command line may hold a token.
func (m *Manager) Others() ([]int, error) {
	m.mu.Lock() // so that ours is not seen before its id is known
	defer m.mu.Unlock()
	pids, err := processesNamed(programName)
	if err != nil {
		return nil, arenaerr.Execution.Errorf("the list of processes cannot be read: %w", err)
	}
	return slices.DeleteFunc(pids, func(pid int) bool { return pid == m.status.PID }), nil
}
