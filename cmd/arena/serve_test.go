package main_test

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

func takenPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func TestServeStartsWithoutAModelAndStopsOnASignal(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		server := arenabin.New(t).Serve("--workspace", "not/yet/there")
		if created := createChat(t, server, ""); created.SessionID == "" {
			t.Errorf("got %+v", created)
		}
		contains(t, succeeded(t, server.Stop(signal)).Stderr, "set ARENA_MODEL")
	}
}

func TestTakenPort(t *testing.T) {
	port := takenPort(t)
	failed(t, arenabin.New(t).Run("serve", "--port", port), "port "+port+" is already in use", "--port")
}

// The port is taken, so an attempt to bind would give the other message.
func TestListeningBeyondLoopbackIsRefusedBeforeBinding(t *testing.T) {
	for _, host := range []string{"0.0.0.0", "::", ""} {
		failed(t, arenabin.New(t).Run("serve", "--host", host, "--port", takenPort(t)), "set ARENA_TOKEN")
	}
}

func TestTokenComesFromTheHomeButNotFromTheWorkspace(t *testing.T) {
	arena := arenabin.New(t)
	write(t, arena.Home, ".env", "ARENA_TOKEN=the-users\n")
	write(t, arena.Workspace, ".env", "ARENA_TOKEN=the-agents\n")
	server := arena.Serve()
	for token, opens := range map[string]bool{"": false, "the-agents": false, "the-users": true} {
		if created := createChat(t, server, token); (created.SessionID != "") != opens {
			t.Errorf("the token %q gave %+v", token, created)
		}
	}
	contains(t, server.Stop(os.Interrupt).Stderr, "ignored ARENA_TOKEN in .env")
}

func TestSessionsAreKeptByTenantAndTheHomeIsNotCopied(t *testing.T) {
	for _, home := range []string{"state", "."} {
		arena := arenabin.New(t, "ARENA_TENANT_ID=Team_1")
		arena.Home = filepath.Join(arena.Workspace, home)
		write(t, arena.Workspace, "a.txt", "a")
		created := createChat(t, arena.Serve(), "")
		tenant := filepath.Join(arena.Home, "tenants", "Team_1")
		contains(t, read(t, tenant, "arena.db"), "SQLite")
		copied, err := os.ReadDir(filepath.Join(tenant, "sessions", created.SessionID, "workspace"))
		if err != nil || len(copied) != 1 || copied[0].Name() != "a.txt" || created.TenantID != "Team_1" {
			t.Errorf("with the home at %s, %+v got %v, %v", home, created, copied, err)
		}
	}
}

func TestWorkspaceTooLargeToCopySaysWhatToSet(t *testing.T) {
	for _, limit := range []string{"ARENA_WORKSPACE_MAX_FILES", "ARENA_WORKSPACE_MAX_MB"} {
		arena := arenabin.New(t, limit+"=1")
		write(t, arena.Workspace, "a", strings.Repeat("a", 1<<20))
		write(t, arena.Workspace, "b", "b")
		contains(t, createChat(t, arena.Serve(), "").Error, "ARENA_SESSION_WORKSPACE_MODE")

		arena.Env = append(arena.Env, "ARENA_SESSION_WORKSPACE_MODE=Empty")
		if created := createChat(t, arena.Serve(), ""); created.SessionID == "" {
			t.Errorf("with empty workspaces: %+v", created)
		}
	}
}

func TestPromptSharesAHomeWithARunningServer(t *testing.T) {
	arena, _ := scripted(t, arenatest.Say("From the terminal."))
	server := arena.Serve()
	created := createChat(t, server, "")
	succeeded(t, arena.Run("-p", "Hi", "--session-id", created.SessionID))
	messages := request(t, http.MethodGet, server.URL+"/api/chat/sessions/"+created.SessionID+"/messages", created.PublicAccessToken, "")
	contains(t, messages, "From the terminal.")
}
