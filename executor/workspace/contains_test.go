package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/arena/arena/executor/workspace"
)

func TestAFolderIsKnownByAnyOfItsNames(t *testing.T) {
	w := newWorkspace(t, "home/store.db", "homework/a")
	var names []string
	if os.Symlink("home", in(w, "alias")) == nil {
		names = append(names, "alias")
	}
	if _, err := os.Stat(in(w, "HOME")); err == nil { // the file system ignores case
		names = append(names, "HOME")
	} else if workspace.Contains(in(w, "home"), in(w, "HOME/store.db")) {
		t.Error("another folder was taken for it")
	}
	for _, name := range append(names, "home") {
		for path, want := range map[string]bool{".": true, "store.db": true, "absent/file": true, "..": false, "../homework/a": false} {
			if workspace.Contains(in(w, "home"), in(w, name+"/"+path)) != want || workspace.Contains(in(w, name), in(w, "home/"+path)) != want {
				t.Errorf("%s/%s: want %v", name, path, want)
			}
		}
		to := t.TempDir()
		check(t, workspace.Copy(t.Context(), w.Dir(), to, workspace.CopyLimits{Skip: []string{in(w, name)}}))
		if _, err := os.Stat(filepath.Join(to, "home")); err == nil {
			t.Errorf("it was copied, though skipped as %s", name)
		}
	}
	if os.Symlink(filepath.Join("home", "store.db"), in(w, "shortcut")) == nil && !workspace.Contains(in(w, "home"), in(w, "shortcut")) {
		t.Error("a link to something below the folder was not followed")
	}
	if !workspace.Contains(in(w, "absent"), in(w, "absent/file")) || workspace.Contains(in(w, "absent"), w.Dir()) {
		t.Error("a folder that does not exist goes by its name")
	}
}
