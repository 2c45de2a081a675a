package main_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/arena/arena/testing/arenabin"
)

const (
	enter = "\r"
	ctrlC = "\x03"
	ctrlD = "\x04"
	esc   = "\x1b[27u"
	up    = "\x1b[A"
	down  = "\x1b[B"
)

// screen is arena tui on a real pty, with a terminal emulator at the other end.
type screen struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard *os.File
	cooked   unix.Termios // the pty's settings before the command had it
	closed   chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
}

func openScreen(t *testing.T, arena *arenabin.Installation, args ...string) *screen {
	t.Helper()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	s := &screen{t: t, keyboard: keyboard, emulator: vt.NewEmulator(80, 24), closed: make(chan struct{})}
	s.must(pty.Setsize(keyboard, &pty.Winsize{Cols: 80, Rows: 24}))
	s.cooked = s.settings()
	program := arenabin.Path(t)
	ctx, kill := context.WithTimeout(context.Background(), 2*time.Minute)
	s.cmd = exec.CommandContext(ctx, program, append([]string{"tui"}, args...)...)
	s.cmd.Dir, s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = arena.Workspace, terminal, terminal, terminal
	s.cmd.Env = slices.Concat(arenabin.SystemEnv(), []string{"ARENA_HOME=" + arena.Home, "TERM=xterm-256color"}, arena.Env)
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	t.Cleanup(func() {
		kill()
		_ = s.cmd.Wait() // the test may have waited already
		keyboard.Close()
		s.emulator.InputPipe().(io.Closer).Close()
	})
	s.must(s.cmd.Start())
	go func() { _, _ = io.Copy(keyboard, s.emulator) }() // its answers to queries
	go func() {
		defer close(s.closed)
		_, _ = io.Copy(s, keyboard) // a closed pty reads as an error
	}()
	s.sees("────")
	return s
}

func (s *screen) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *screen) settings() unix.Termios {
	settings, err := unix.IoctlGetTermios(int(s.keyboard.Fd()), unix.TCGETS)
	s.must(err)
	return *settings
}

func (s *screen) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.raw = append(s.raw, output...)
	return s.emulator.Write(output)
}

// text returns the scrollback and the screen.
func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var text strings.Builder
	for _, line := range s.emulator.Scrollback().Lines() {
		text.WriteString(line.String() + "\n")
	}
	return text.String() + s.emulator.String()
}

func (s *screen) types(keys ...string) {
	s.t.Helper()
	_, err := s.keyboard.WriteString(strings.Join(keys, ""))
	s.must(err)
}

// sees waits until the terminal holds these parts, in this order.
func (s *screen) sees(parts ...string) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		rest, found := s.text(), true
		for i := 0; found && i < len(parts); i++ {
			_, rest, found = strings.Cut(rest, parts[i])
		}
		if found {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("want %q on the terminal, which holds:\n%s", parts, s.text())
		}
	}
}

// idle waits for these parts, and then for the prompt of an agent with nothing to do.
func (s *screen) idle(parts ...string) {
	s.t.Helper()
	s.sees(append(parts, "Ask anything")...)
}

// ends waits for a clean exit that leaves the terminal as it was found.
func (s *screen) ends() {
	s.t.Helper()
	if err := s.cmd.Wait(); err != nil {
		s.t.Fatalf("%v, with this on the terminal:\n%s", err, s.text())
	}
	<-s.closed
	if now := s.settings(); now != s.cooked {
		s.t.Errorf("the terminal's settings are %+v, and were %+v", now, s.cooked)
	}
	for on, off := range map[string]string{"\x1b[?25l": "\x1b[?25h", "\x1b[?2004h": "\x1b[?2004l", "\x1b[?1049h": "\x1b[?1049l"} {
		if strings.LastIndex(string(s.raw), on) > strings.LastIndex(string(s.raw), off) {
			s.t.Errorf("%q was not undone", on)
		}
	}
	lacks(s.t, s.text(), "Ask anything", strings.Repeat("─", 80))
}
