//go:build unix

package tunnel_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/tunnel"
)

const (
	target = "http://127.0.0.1:8789" // never dialled
	token  = "eyJhIjoic3RhbmQtaW4iLCJ0IjoidGVzdCJ9"
)

// The test binary also stands in for cloudflared, and for a server that dies.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "tunnel":
		standIn(os.Args[len(os.Args)-1])
	case len(os.Args) > 1 && os.Args[1] == "die":
		manager := tunnel.New(os.Args[0])
		if manager.Start(tunnel.Config{Mode: tunnel.Quick, URL: target}) == nil {
			fmt.Print(await(manager, connected).PID)
		}
	default:
		m.Run()
	}
}

func standIn(name string) {
	say := func(line string) { fmt.Fprintln(os.Stderr, "2026-01-01T00:00:00Z", line) }
	switch name {
	case "unknown":
		fmt.Fprint(os.Stderr, "error parsing tunnel ID: not found\nSee 'cloudflared tunnel run --help'.")
		os.Exit(1)
	case "deaf":
		signal.Ignore(syscall.SIGTERM)
	case "chatty":
		for range 600 {
			say("INF " + strings.Repeat("x", 20000))
		}
	}
	say(fmt.Sprint("INF args ", os.Args[1:]))
	say("INF token " + os.Getenv("TUNNEL_TOKEN") + " secret " + os.Getenv("ARENA_TOKEN") + ".")
	say(`ERR Post "https://api.trycloudflare.com/tunnel": try again`)
	say("INF |  https://some-words.trycloudflare.com     |")
	say("INF Registered tunnel connection connIndex=0 location=abc01")
	if name == "flaky" {
		say(`WRN Connection terminated error="timeout" connIndex=0`)
	}
	time.Sleep(time.Minute) // until it is stopped
}

func program(t *testing.T) string {
	self, err := os.Executable()
	link := filepath.Join(t.TempDir(), "cloudflared")
	if err := errors.Join(err, os.Symlink(self, link)); err != nil {
		t.Fatal(err)
	}
	return link
}

func start(t *testing.T, config tunnel.Config) *tunnel.Manager {
	t.Helper()
	manager := tunnel.New(program(t))
	t.Cleanup(manager.Close)
	config.URL = target
	if err := manager.Start(config); err != nil {
		t.Fatal(err)
	}
	return manager
}

func connected(s tunnel.Status) bool { return s.State == tunnel.Connected }

// await returns the first status that is wanted or final.
func await(manager *tunnel.Manager, wanted func(tunnel.Status) bool) tunnel.Status {
	for {
		status, changed := manager.Status()
		if wanted(status) || status.PID == 0 {
			return status
		}
		<-changed
	}
}

func TestEachModeConnectsAndStops(t *testing.T) {
	t.Setenv("ARENA_TOKEN", "ours")
	t.Setenv("TUNNEL_TOKEN", "inherited")
	for config, want := range map[tunnel.Config]struct{ args, token, host string }{
		{Mode: tunnel.Quick}:                      {"2s --url " + target, "", "some-words.trycloudflare.com"},
		{Mode: tunnel.Named, Name: " my-tunnel "}: {"run --url " + target + " my-tunnel", "", ""},
		{Mode: tunnel.Token, Token: "cloudflared service install " + token + "\n"}: {"run --url " + target, "[redacted]", ""},
	} {
		manager := start(t, config)
		status, log := await(manager, connected), manager.Log()
		if !connected(status) || status.Host != want.host || !strings.HasSuffix(log[0], want.args+"]") || strings.Contains(log[0], "[redacted]") ||
			!strings.HasSuffix(log[1], "token "+want.token+" secret .") {
			t.Errorf("%s: %+v, %q", config.Mode, status, log)
		}
		config.URL = target
		if err := manager.Start(config); !errors.Is(err, arenaerr.Conflict) {
			t.Errorf("a second start: %v", err)
		}
		manager.Stop()
		if after, _ := manager.Status(); after.State != tunnel.Stopped || after.Host != "" || syscall.Kill(status.PID, 0) == nil {
			t.Errorf("after Stop: %+v", after)
		}
		if err := manager.Start(config); err != nil {
			t.Errorf("a restart: %v", err)
		}
		manager.Close()
		if err := manager.Start(config); !errors.Is(err, arenaerr.Closed) {
			t.Errorf("after Close: %v", err)
		}
	}
}

func TestTroubleHasACause(t *testing.T) {
	for name, want := range map[string]struct {
		state tunnel.State
		cause string
	}{"unknown": {tunnel.Failed, "(exit status 1): error parsing tunnel ID"}, "flaky": {tunnel.Starting, `error="timeout"`}} {
		matches := func(s tunnel.Status) bool { return s.State == want.state && strings.Contains(s.Cause, want.cause) }
		if status := await(start(t, tunnel.Config{Mode: tunnel.Named, Name: name}), matches); !matches(status) {
			t.Errorf("%s: %+v", name, status)
		}
	}
	absent := tunnel.New(filepath.Join(t.TempDir(), "absent"))
	for config, words := range map[tunnel.Config]string{
		{Mode: tunnel.Quick, URL: target}:                 "install it",
		{Mode: tunnel.Quick, URL: "http://0.0.0.0:8789"}:  "loopback",
		{Mode: tunnel.Quick, URL: target + "/mcp"}:        "loopback",
		{Mode: tunnel.Named, URL: target, Name: "--help"}: "name",
		{Mode: tunnel.Token, URL: target}:                 "token",
		{URL: target}:                                     "mode",
	} {
		if err := absent.Start(config); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

func TestTheLogIsBounded(t *testing.T) {
	manager := start(t, tunnel.Config{Mode: tunnel.Named, Name: "chatty"})
	await(manager, connected)
	if log := manager.Log(); len(log) != 500 || len(log[0]) != 2000 {
		t.Errorf("%d lines, the first of %d bytes", len(log), len(log[0]))
	}
}

func TestOnlyOurOwnIsStoppedEvenIfDeaf(t *testing.T) {
	ours, theirs := start(t, tunnel.Config{Mode: tunnel.Named, Name: "deaf"}), start(t, tunnel.Config{Mode: tunnel.Quick})
	own, other := await(ours, connected).PID, await(theirs, connected).PID
	if pids, err := ours.Others(); err != nil || slices.Contains(pids, own) || goruntime.GOOS == "linux" && !slices.Contains(pids, other) {
		t.Errorf("others: %v, %v", pids, err)
	}
	ours.Close()
	if syscall.Kill(own, 0) == nil || syscall.Kill(other, 0) != nil {
		t.Error("Close ended the wrong processes")
	}
}

func TestTheTunnelDiesWithUs(t *testing.T) {
	if goruntime.GOOS != "linux" {
		t.Skip("only Linux ties a child's life to its parent's")
	}
	t.Setenv("TMPDIR", t.TempDir())
	out, err := exec.Command(program(t), "die").Output()
	var pid int
	if _, scanErr := fmt.Sscan(string(out), &pid); err != nil || scanErr != nil || pid == 0 {
		t.Fatalf("the server said %q: %v", out, err)
	}
	for deadline, tick := time.After(20*time.Second), time.Tick(10*time.Millisecond); ; {
		if pids, _ := tunnel.New("").Others(); !slices.Contains(pids, pid) {
			return
		}
		select { // nothing announces the end of another's child
		case <-tick:
		case <-deadline:
			t.Fatal("cloudflared outlived the server")
		}
	}
}
