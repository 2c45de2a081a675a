//go:build unix

package workspace_test

import (
	"io/fs"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

func wantMode(t *testing.T, name string, want fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(name)
	check(t, err)
	if info.Mode() != want {
		t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
	}
}

func TestPipesBlockNothing(t *testing.T) {
	w, to := newWorkspace(t, "file"), t.TempDir()
	check(t, unix.Mkfifo(in(w, "pipe"), 0o600))
	_, err := w.Open("pipe")
	wantCode(t, err, arenaerr.NotFound)
	_, err = w.WriteFile("pipe", nil)
	wantCode(t, err, arenaerr.Validation)
	check(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{}))
	wantTree(t, to, "file")
}

func TestWritesAndCopiesKeepModesAndLinks(t *testing.T) {
	w, to := newWorkspace(t, "real"), t.TempDir()
	check(t, os.Symlink(in(w, "real"), in(w, "link")))
	for _, mode := range []fs.FileMode{0o600, 0o777, 0o755} {
		check(t, os.Chmod(in(w, "real"), mode))
		_, err := w.WriteFile("link", []byte(mode.String()))
		check(t, err)
		wantMode(t, in(w, "real"), mode)
		if got := contentOf(t, in(w, "real")); got != mode.String() {
			t.Errorf("the link's target holds %q", got)
		}
	}
	check(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{}))
	wantMode(t, to+"/real", 0o755)

	check(t, os.Chmod(in(w, "real"), 0o444))
	_, err := w.WriteFile("real", nil)
	wantCode(t, err, arenaerr.Denied)
}
