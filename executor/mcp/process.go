package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// inherited are the only variables that a server gets from this process, whatever
// their case.
const inherited = `PATH HOME USER LOGNAME SHELL TERM TZ LANG LC_ALL LC_CTYPE TMPDIR TMP TEMP
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
	APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE HOMEPATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES
	SYSTEMDRIVE SYSTEMROOT USERNAME USERPROFILE WINDIR`

func environment(own map[string]string) []string {
	allowed := strings.Fields(inherited)
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(allowed, strings.ToUpper(name))
	})
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	return env
}

// process is a running stdio server.
type process struct {
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  *io.PipeReader
	stderr  io.Writer
	exited  chan struct{}
	mute    atomic.Bool // no more messages can be read from it
}

func startProcess(config Server, stderr io.Writer) (*process, error) {
	if info, err := os.Stat(config.Dir); config.Dir != "" && (err != nil || !info.IsDir()) {
		return nil, errors.New(`its "cwd" is not a folder`)
	}
	command := exec.Command(config.Command, config.Args...)
	stdout, output := io.Pipe()
	command.Dir, command.Env, command.SysProcAttr = config.Dir, environment(config.Env), detached()
	command.Stdout, command.Stderr, command.WaitDelay = output, stderr, stopGrace/4
	stdin, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil && strings.Contains(config.Command, " ") { // it may be a whole command line, with secrets
		return nil, errors.New(`its "command" cannot be started: it must be the program alone, with the rest under "args"`)
	} else if err != nil {
		return nil, fmt.Errorf(`its "command" cannot be started: %w`, err)
	}
	p := &process{command: command, stdin: stdin, stdout: stdout, stderr: stderr, exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // ProcessState has the outcome
		killAll(command.Process)
		close(p.exited)
		output.Close()
	}()
	return p, nil
}

func (p *process) transport() sdk.Transport {
	lines := bufio.NewScanner(p.stdout)
	lines.Buffer(nil, maxMessageBytes)
	return &sdk.IOTransport{Reader: &messages{Closer: p.stdout, lines: lines, rest: p.stderr, ended: &p.mute}, Writer: p.stdin, MaxLineLength: -1}
}

// stop asks the process to end, then tells it to, and then kills it.
func (p *process) stop() {
	p.stdin.Close()
	p.stdout.Close()
	if !p.endsWithin(stopGrace / 2) {
		terminateAll(p.command.Process)
		if !p.endsWithin(stopGrace) {
			killAll(p.command.Process)
		}
	}
	<-p.exited
}

func (p *process) endsWithin(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

type exitError struct{ state *os.ProcessState }

func (e exitError) Error() string {
	return fmt.Sprintf("its process ended (%s); its stderr may say why", e.state)
}

// exit returns how the process ended, if it has or is just about to.
func (p *process) exit() error {
	if !p.endsWithin(100 * time.Millisecond) {
		return nil
	}
	return exitError{p.command.ProcessState}
}

// messages is a server's stdout without the banners and log lines that many print
// there. Those go to rest.
type messages struct {
	io.Closer
	lines   *bufio.Scanner
	rest    io.Writer
	ended   *atomic.Bool
	pending bytes.Buffer
}

func (m *messages) Read(p []byte) (int, error) {
	for m.pending.Len() == 0 {
		if !m.lines.Scan() {
			m.ended.Store(true)
			if errors.Is(m.lines.Err(), bufio.ErrTooLong) {
				return 0, fmt.Errorf("it sent a message over the limit of %d MiB", maxMessageBytes>>20)
			}
			return 0, io.EOF
		}
		line, to := bytes.TrimSpace(bytes.TrimPrefix(m.lines.Bytes(), []byte("\uFEFF"))), m.rest
		if bytes.HasPrefix(line, []byte("{")) && gjson.GetBytes(line, "jsonrpc").Exists() {
			to = &m.pending
		}
		fmt.Fprintf(to, "%s\n", line)
	}
	return m.pending.Read(p)
}
