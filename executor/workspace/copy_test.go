package workspace_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

func TestCopyLeavesOutWhatASessionMustNotGet(t *testing.T) {
	w := newWorkspace(t, ".env", ".env.example", ".gitignore", "home/store.db",
		"src/.env.local", "src/.git", "src/main.go", "src/node_modules/x/index.js")
	to := in(w, "copy")
	check(t, os.Mkdir(to, 0o755))
	check(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{Skip: []string{in(w, "home"), in(w, "..")}}))
	wantTree(t, to, ".env.example", ".gitignore", "src", "src/main.go")
	if got := contentOf(t, filepath.Join(to, "src/main.go")); got != "src/main.go" {
		t.Errorf("copied %q", got)
	}
}

func TestCopiedLinksDoNotLeadBackToTheOriginal(t *testing.T) {
	w, to, elsewhere := newWorkspace(t, "dir/file"), t.TempDir(), t.TempDir()
	links := map[string][2]string{
		"dir/absolute": {in(w, "dir/file"), "file"},
		"dangling":     {"absent", "absent"},
		"outside":      {elsewhere, elsewhere},
	}
	for name, link := range links {
		check(t, os.Symlink(link[0], in(w, name)))
	}
	check(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{}))
	for name, link := range links {
		if got, err := os.Readlink(filepath.Join(to, name)); got != link[1] {
			t.Errorf("%s leads to %q, %v; want %q", name, got, err, link[1])
		}
	}
}

func TestRefusedCopyLeavesNothing(t *testing.T) {
	w, parent := newWorkspace(t, "one", "two", "six"), t.TempDir()
	to := filepath.Join(parent, "session", "workspace")
	wantCode(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{MaxFiles: 2}), arenaerr.Limit)
	wantCode(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{MaxBytes: 8}), arenaerr.Limit)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantCode(t, workspace.Copy(cancelled, w.Dir(), to, workspace.CopyLimits{}), arenaerr.Cancelled)
	wantTree(t, parent)

	check(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{MaxFiles: 3, MaxBytes: 9}))
	wantCode(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{}), arenaerr.Conflict)
	wantCode(t, workspace.Copy(t.Context(), to, to, workspace.CopyLimits{}), arenaerr.Conflict)
	wantTree(t, to, "one", "six", "two")

	check(t, os.Truncate(in(w, "one"), 513<<20))
	wantCode(t, workspace.Copy(t.Context(), w.Dir(), t.TempDir(), workspace.CopyLimits{}), arenaerr.Limit)
}
