package main_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
	"github.com/arena/arena/testing/pgtest"
)

// withLargeSession returns an installation whose store has a turn that is large enough to need a blob.
func withLargeSession(t *testing.T) *arenabin.Installation {
	arena, _ := scripted(t, arenatest.Say(strings.Repeat("long ", 60_000)),
		arenatest.Call("write_file", args{"path": "a", "content": pgtest.Password}), arenatest.Say("Done."))
	succeeded(t, arena.Run("-p", "hello"))
	return arena
}

func TestStoreMovesToPostgreSQLAndBack(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	arena, url := withLargeSession(t), server.NewDatabase(t)
	totals := succeeded(t, arena.Run("store", "check", "--json")).Stdout
	failed(t, arena.Run("store", "copy"), "set ARENA_DATABASE_URL")

	arena.Env = append(arena.Env, "ARENA_DATABASE_URL="+url)
	failed(t, arena.Run("store", "backup", "empty.db"), "there is no store")
	failed(t, arena.Run("store", "check"), "there is no store")
	contains(t, succeeded(t, arena.Run("store", "copy")).Stdout, "sessions: 1,")
	failed(t, arena.Run("store", "copy"), "not empty")
	contains(t, succeeded(t, arena.Run("store", "check", "--json")).Stdout, totals)
	// The settings hold tokens in clear. An empty list of grants leaves all to the owner.
	pgtest.Exec(t, url, `DO $$ BEGIN
		ASSERT (SELECT bool_and(nspacl IS NULL AND relacl IS NULL) FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = 'arena');
	END $$`)
	succeeded(t, arena.Run("-p", "again"))
	audit := succeeded(t, arena.Run("audit", "--json")).Stdout
	contains(t, audit, "write_file", "content")
	lacks(t, audit, pgtest.Password)

	serving, backup := arena.Serve(), filepath.Join(t.TempDir(), "backup.db")
	contains(t, succeeded(t, arena.Run("store", "backup", backup)).Stdout, "sessions: 2,")
	serving.Stop(os.Kill)
	failed(t, arena.Run("store", "backup", backup), "exists already")
	contains(t, succeeded(t, arena.Run("store", "check", backup)).Stdout, "sound", "sessions: 2,")

	pgtest.Exec(t, url, "DELETE FROM arena.records WHERE (session, seq) IN (SELECT key, head FROM arena.sessions); DELETE FROM arena.blobs")
	result := arena.Run("store", "check")
	failed(t, result, "damaged")
	contains(t, result.Stdout, "its log should end at", "is missing")

	server.Stop()
	result = arena.Run("serve", "--port", "0")
	failed(t, result, "cannot use the database")
	lacks(t, result.Stderr, pgtest.Password)
}

func TestStoreCheckFindsDamage(t *testing.T) {
	t.Parallel()
	arena := withLargeSession(t)
	sound := filepath.Join(t.TempDir(), "sound.db")
	succeeded(t, arena.Run("store", "backup", sound))
	for damage, want := range map[string]string{
		"DELETE FROM records WHERE seq = 2":            "record 3 follows 1",
		"UPDATE records SET data = '{' WHERE seq = 1":  "entry 1 is damaged",
		"UPDATE records SET previous = 0":              "cut off",
		"UPDATE blobs SET data = 'other'":              "is altered",
		"DELETE FROM blobs":                            "is missing",
		"DELETE FROM blobs; DELETE FROM session_blobs": "needs blob",
		"DELETE FROM sessions":                         "missing from the catalog",
		"PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'updated', 'title') WHERE name = 'sessions_by_time'": "sessions_by_time",
	} {
		dir := t.TempDir()
		write(t, dir, "damaged.db", read(t, filepath.Dir(sound), "sound.db"))
		db, err := sql.Open("sqlite", filepath.Join(dir, "damaged.db"))
		if err == nil {
			_, err = db.Exec(damage)
			err = errors.Join(err, db.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
		result := arena.Run("store", "check", filepath.Join(dir, "damaged.db"))
		failed(t, result, "damaged")
		contains(t, result.Stdout, want)
	}
	failed(t, arena.Run("store", "check", "absent.db"), "there is no store")
}

func TestDatabaseURLComesFromTheUserAndIsNeverQuoted(t *testing.T) {
	t.Parallel()
	arena, _ := scripted(t, arenatest.Say("fine"))
	write(t, arena.Workspace, ".env", "ARENA_DATABASE_URL=nonsense\n")
	contains(t, succeeded(t, arena.Run("-p", "hello")).Stderr, "ignored ARENA_DATABASE_URL")

	for _, url := range []string{"mysql://u:made-up@127.0.0.1/db", "postgres://u:made-up/x@127.0.0.1/db", "postgres://127.0.0.1:0/made-up@127.0.0.1/db"} {
		write(t, arena.Home, ".env", "ARENA_DATABASE_URL="+url)
		result := arena.Run("store", "check")
		failed(t, result, ".env:1", "percent-encoded")
		lacks(t, result.Stderr, "made-up")
	}
}
