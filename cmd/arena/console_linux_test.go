package main_test

import (
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/arena/arena/testing/arenabin"
)

// awaitLine returns a file's line, once a stand-in has written it.
func awaitLine(t *testing.T, path string, n int) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		content, _ := os.ReadFile(path)
		if lines := strings.Split(string(content), "\n"); len(lines) > n+1 {
			return lines[n]
		}
	}
	t.Fatalf("%s never got line %d", path, n)
	return ""
}

// standIn returns a PATH with a program that notes its id and arguments in a file, and then does the rest.
func standIn(t *testing.T, name, rest string) (path, notes string) {
	program := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho $$ \"$@\" >> \"$0.notes\"\n"+rest), 0o700); err != nil {
		t.Fatal(err)
	}
	return "PATH=" + filepath.Dir(program) + ":" + os.Getenv("PATH"), program + ".notes"
}

func TestOpenSignsInAndReusesARunningServer(t *testing.T) {
	path, opened := standIn(t, "xdg-open", "")
	ours, theirs := arenabin.New(t, path), arenabin.New(t, path)
	server := ours.Serve("--open")
	address, _ := url.Parse(server.URL)
	awaitLine(t, opened, 0)
	if again := ours.Run("serve", "--open", "--port", address.Port()); again.Code != 0 || !strings.Contains(again.Stderr, "already running") {
		t.Fatalf("the second start gave %+v", again)
	}
	for n := range 2 {
		request, err := http.NewRequest(http.MethodGet, strings.Fields(awaitLine(t, opened, n))[1], nil)
		if err != nil || request.Host != address.Host {
			t.Fatalf("link %d is %v: %v", n, request, err)
		}
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.Header.Get("Location") != "/?page=console" || len(response.Cookies()) != 1 {
			t.Errorf("link %d gave %v", n, response.Header)
		}
	}
	if other := theirs.Run("serve", "--open", "--port", address.Port()); other.Code == 0 || !strings.Contains(other.Stderr, "already in use") {
		t.Errorf("another home's start gave %+v", other)
	}
}

func TestANamedTunnelLastsAsLongAsTheServer(t *testing.T) {
	path, started := standIn(t, "cloudflared", "exec sleep 60")
	server := arenabin.New(t, path).Serve("--tunnel", "home")
	line := awaitLine(t, started, 0)
	found := regexp.MustCompile(`^(\d+) tunnel .* run --url (http://127\.0\.0\.1:\d+) home$`).FindStringSubmatch(line)
	if found == nil || found[2] == server.URL {
		t.Fatalf("cloudflared was started as %q", line)
	}
	pid, _ := strconv.Atoi(found[1])
	if ended := server.Stop(syscall.SIGTERM); ended.Code != 0 || syscall.Kill(pid, 0) == nil {
		t.Errorf("cloudflared is left after %+v", ended)
	}
	absent := arenabin.New(t, "ARENA_CLOUDFLARED="+filepath.Join(t.TempDir(), "absent")).Run("serve", "--port", "0", "--tunnel", "home")
	if absent.Code == 0 || !strings.Contains(absent.Stderr, "install it") {
		t.Errorf("without cloudflared: %+v", absent)
	}
}

func TestFilesWithATokenInClearAreTheOwnersAlone(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0)) // so that only Arena keeps others out
	path, _ := standIn(t, "cloudflared", "exec sleep 60")
	arena := arenabin.New(t, path, "ARENA_GATEWAY_PORT=0")
	server, operator := arena.Serve(), rotate(t, arena, "operator")
	routes, tunnel := server.URL+"/api/operator/", "the-tunnels-own-token"
	wantStatus(t, http.StatusNoContent, http.MethodPost, routes+"tunnel/start", operator, encode(args{"mode": "token", "token": tunnel}))
	gateway := decode[struct{ Token string }](t, request(t, http.MethodGet, routes+"tokens/gateway", operator, "")).Token
	succeeded(t, arena.Run("store", "backup", filepath.Join(arena.Home, "backup.db")))

	for _, token := range []string{tunnel, gateway} {
		holders := 0
		err := filepath.Walk(arena.Home, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() && strings.Contains(read(t, "", path), token) {
				if holders++; info.Mode().Perm() != 0o600 {
					t.Errorf("%s has the mode %v", path, info.Mode())
				}
			}
			return err
		})
		if err != nil || holders < 2 {
			t.Errorf("%d files hold %s, want the store and its backup: %v", holders, token, err)
		}
	}
	lacks(t, server.Stop(syscall.SIGTERM).Stderr, tunnel, gateway)
}
