package main_test

import (
	"database/sql"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/testing/arenabin"
)

// alterStore runs a statement on the store of an installation whose server is down.
func alterStore(t *testing.T, arena *arenabin.Installation, statement string, values ...any) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(arena.Home, "tenants", "local", "arena.db"))
	if err == nil {
		_, err = db.Exec(statement, values...)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestOldAndDamagedSessionsGoWithTheirFiles(t *testing.T) {
	arena := arenabin.New(t)
	server := serveConfined(t, arena)
	sessions, caches := map[string]chat{}, map[string]string{}
	for _, name := range []string{"recent", "damaged", "old", "old and damaged"} {
		sessions[name] = createChat(t, server, "")
		caches[name] = sessions[name].run("mkdir -p $XDG_CACHE_HOME; printf $XDG_CACHE_HOME")
	}
	succeeded(t, server.Stop(os.Interrupt))
	const ofSession = " WHERE session = (SELECT key FROM sessions WHERE id = ?)"
	for name, c := range sessions {
		age := 24 * time.Hour
		if strings.Contains(name, "old") {
			age *= 3
		}
		then := time.Now().Add(-age).UnixMilli()
		alterStore(t, arena, "UPDATE sessions SET created = ?1, updated = ?1 WHERE id = ?2", then, c.SessionID)
		alterStore(t, arena, "UPDATE records SET time = ?"+ofSession, then, c.SessionID)
		if strings.Contains(name, "damaged") {
			alterStore(t, arena, "UPDATE records SET data = '{'"+ofSession+" AND seq = 1", c.SessionID)
		}
	}

	arena.Env = append(arena.Env, "ARENA_RETENTION_DAYS=2")
	server = arena.Serve()
	list, damaged := server.URL+"/api/chat/sessions", sessions["damaged"]
	until(t, "the old sessions are gone", func() bool {
		return len(decode[struct{ Sessions []chat }](t, request(t, http.MethodGet, list, "", "")).Sessions) <= 2
	})
	contains(t, request(t, http.MethodGet, list+"/"+damaged.SessionID+"/messages", damaged.PublicAccessToken, ""), "damaged")
	wantStatus(t, http.StatusNoContent, http.MethodDelete, list+"/"+damaged.SessionID, "", "")

	listed := request(t, http.MethodGet, list, "", "")
	for name, c := range sessions {
		_, noFolder := os.Stat(filepath.Join(arena.Home, "tenants", "local", "sessions", c.SessionID))
		_, noCache := os.Stat(caches[name])
		if kept := name == "recent"; strings.Contains(listed, c.SessionID) != kept || (noFolder == nil) != kept || (noCache == nil) != kept {
			t.Errorf("the %s session: %v, %v, in %s", name, noFolder, noCache, listed)
		}
	}
	contains(t, succeeded(t, arena.Run("audit", "--json")).Stdout, sessions["old"].SessionID, damaged.SessionID)
}
