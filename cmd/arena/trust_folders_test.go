package main_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/arena/arena/testing/arenabin"
)

func TestRevokingAFolderTakesItsScriptsAway(t *testing.T) {
	arena := arenabin.New(t)
	write(t, arena.Workspace, ".arena/tools/word.js", scriptThat("return 1"))
	contains(t, succeeded(t, arena.Run("trust", "list", "--json")).Stdout, "[]")
	succeeded(t, arena.Run("trust", "--yes"))
	contains(t, arena.Run("tools", "list").Stdout, "script:word")

	succeeded(t, arena.Run("trust", "revoke"))
	lacks(t, arena.Run("tools", "list").Stdout, "script:word")
	contains(t, arena.Run("trust", "list").Stdout, "revoked ")
	succeeded(t, arena.Run("trust", "grant"))
	lacks(t, arena.Run("tools", "list").Stdout, "script:word")
	lacks(t, arena.Run("trust", "list").Stdout, "revoked ")
}

func TestAFolderThatHasGoneCanStillLoseItsTrust(t *testing.T) {
	arena := arenabin.New(t)
	folder, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	succeeded(t, arena.Run("trust", "grant", folder))
	if err := os.Remove(folder); err != nil {
		t.Fatal(err)
	}
	contains(t, succeeded(t, arena.Run("trust", "revoke", folder, "--json")).Stdout, `"trusted":false`)
	failed(t, arena.Run("trust", "grant", folder), "existing folder")
}
