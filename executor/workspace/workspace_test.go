package workspace_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err error, code arenaerr.Code) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Errorf("got error %v, want code %s", err, code)
	}
}

// newWorkspace returns a virtual workspace with a folder around it to leave into.
// Each named file holds its own name.
func newWorkspace(t testing.TB, files ...string) *workspace.Workspace {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "ws")
	check(t, os.Mkdir(dir, 0o755))
	w, err := workspace.New(dir, workspace.Options{Virtual: true})
	check(t, err)
	for _, name := range files {
		_, err := w.WriteFile(name, []byte(name))
		check(t, err)
	}
	return w
}

func in(w *workspace.Workspace, name string) string { return filepath.Join(w.Dir(), name) }

func contentOf(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return string(data)
}

// wantTree checks everything that dir holds.
func wantTree(t testing.TB, dir string, want ...string) {
	t.Helper()
	var got []string
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		got = append(got, name)
		return err
	}))
	if !slices.Equal(got[1:], want) {
		t.Errorf("folder holds %q, want %q", got[1:], want)
	}
}

func TestNewNeedsAFolder(t *testing.T) {
	w := newWorkspace(t, "file")
	for _, dir := range []string{"", in(w, "absent"), in(w, "file")} {
		_, err := workspace.New(dir, workspace.Options{})
		wantCode(t, err, arenaerr.Configuration)
	}
}

func TestResolve(t *testing.T) {
	w := newWorkspace(t, "a/b/real.md")
	for link, target := range map[string]string{
		"relative": "a/b", "absolute": in(w, "a/b/real.md"), "dangling": "a/new.md",
		"up": "..", "away": in(w, "../absent"), "loop": "loop",
	} {
		check(t, os.Symlink(target, in(w, link)))
	}
	for given, want := range map[string]string{
		"x": "x", "./a//x": "a/x", "~/x": "x", "~": ".", "~x": "~x", "/home/user": ".", "/home/user/a/x": "a/x",
		in(w, "x"): "x", "..x": "..x", "new/../x": "x", "relative/new/x": "a/b/new/x", "relative/../x": "a/x",
		"absolute": "a/b/real.md", "dangling": "a/new.md",
	} {
		if got, err := w.Resolve(given); got != want || err != nil {
			t.Errorf("Resolve(%q) = %q, %v; want %q", given, got, err, want)
		}
	}
	for _, given := range []string{"..", "a/../../x", "/home/username/x", "/home/user/../x", "~/../x", w.Dir() + "2", "up/x", "away", "new/../up"} {
		_, err := w.Resolve(given)
		if !errors.Is(err, arenaerr.Denied) || err.Error() != "path is outside the workspace: "+given {
			t.Errorf("Resolve(%q): %v", given, err)
		}
	}
	for _, given := range []string{"", "a\x00", "loop", strings.Repeat("a/", 3000)} {
		_, err := w.Resolve(given)
		wantCode(t, err, arenaerr.Validation)
	}
}

func TestRealWorkspaceHasNoVirtualHome(t *testing.T) {
	inner := newWorkspace(t)
	alias := in(inner, "../alias")
	check(t, os.Symlink(inner.Dir(), alias))
	w, err := workspace.New(alias, workspace.Options{})
	check(t, err)
	if rel, err := w.Resolve(filepath.Join(alias, "x")); rel != "x" || w.Home() != inner.Dir() {
		t.Errorf("resolved %q, %v; home is %s", rel, err, w.Home())
	}
	_, err = w.Resolve("/home/user/x")
	wantCode(t, err, arenaerr.Denied)
}

func TestNoWriteLeavesTheWorkspace(t *testing.T) {
	w := newWorkspace(t, "dir/file")
	outside := in(w, "../outside")
	check(t, os.Mkdir(outside, 0o755))
	check(t, os.Symlink(outside, in(w, "away")))
	check(t, os.Symlink("../..", in(w, "dir/up")))
	rapid.Check(t, func(t *rapid.T) {
		segment := rapid.SampledFrom([]string{"..", ".", "dir", "up", "away", "outside", "ws", "new"})
		given := strings.Join(append(rapid.SliceOfN(segment, 0, 5).Draw(t, "segments"), "leaf"), "/")
		rel, err := w.WriteFile(given, []byte(given))
		if data, _ := os.ReadFile(in(w, rel)); err == nil && string(data) != given || err != nil && !errors.Is(err, arenaerr.Denied) {
			t.Fatalf("wrote to %q, %v", rel, err)
		}
	})
	wantTree(t, outside)
}

func TestFolderSwappedForALinkDuringAWrite(t *testing.T) {
	w, outside := newWorkspace(t, "dir/file"), t.TempDir()
	_, err := w.Update("dir/file", func(io.Reader) ([]byte, error) {
		check(t, os.Rename(in(w, "dir"), in(w, "moved")))
		return []byte("new"), os.Symlink(outside, in(w, "dir"))
	})
	if err == nil {
		t.Error("the write succeeded")
	}
	wantTree(t, outside)
}

func TestOpenAndWriteRefuseWhatIsNoFile(t *testing.T) {
	w := newWorkspace(t, "dir/file")
	for _, given := range []string{"absent", "dir", "dir/file/x", "~"} {
		_, err := w.Open(given)
		wantCode(t, err, arenaerr.NotFound)
		if strings.Contains(err.Error(), w.Dir()) {
			t.Errorf("the real path shows in %q", err)
		}
	}
	for _, given := range []string{"dir", "new/", "dir/file/x", strings.Repeat("x", 300)} {
		_, err := w.WriteFile(given, nil)
		wantCode(t, err, arenaerr.Validation)
	}
	wantTree(t, w.Dir(), "dir", "dir/file")
}

func TestUpdatesOfOneFileByTwoNamesLoseNothing(t *testing.T) {
	w := newWorkspace(t, "f")
	check(t, os.Symlink("f", in(w, "link")))
	twin, err := workspace.New(w.Dir(), workspace.Options{})
	check(t, err)
	var writers sync.WaitGroup
	for range 10 {
		for name, w := range map[string]*workspace.Workspace{"f": w, "link": twin} {
			writers.Go(func() {
				if _, err := w.Update(name, func(current io.Reader) ([]byte, error) {
					data, err := io.ReadAll(current)
					return append(data, 'f'), err
				}); err != nil {
					t.Error(err)
				}
			})
		}
	}
	writers.Wait()
	if got := contentOf(t, in(w, "f")); len(got) != 21 {
		t.Errorf("%d of 20 updates survived", len(got)-1)
	}
	wantTree(t, w.Dir(), "f", "link")
}

func TestServable(t *testing.T) {
	for rel, want := range map[string]bool{"a.txt": true, "a/b.c/d": true, "": false, ".": false, ".env": false, "a/.git/x": false, "../x": false} {
		if workspace.Servable(rel) != want {
			t.Errorf("Servable(%q) is not %v", rel, want)
		}
	}
}
