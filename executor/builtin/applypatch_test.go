package builtin_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	arenaerr "github.com/arena/arena/errors"
)

// wantTree checks every file in the workspace, and that no folder is empty.
func (h host) wantTree(want map[string]string) {
	h.t.Helper()
	got := map[string]string{}
	check(h.t, fs.WalkDir(os.DirFS(h.workspace.Dir()), ".", func(name string, entry fs.DirEntry, err error) error {
		if children, _ := os.ReadDir(h.path(name)); !entry.IsDir() {
			got[name] = h.get(name)
		} else if len(children) == 0 {
			got[name] = "an empty folder"
		}
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		h.t.Errorf("files (-want +got):\n%s", diff)
	}
}

const fourChanges = `--- a/notes.txt
+++ b/notes.txt
@@ -7,9 +7,9 @@
 one
-two
+2
diff --git a/bin/new.sh b/bin/new.sh
new file mode 100755
--- /dev/null
+++ b/bin/new.sh
@@ -0,0 +1 @@
+true
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-bye
diff --git a/old b/moved
rename from old
rename to moved
`

func beforeChanges() map[string]string {
	return map[string]string{"notes.txt": "\uFEFFone\r\ntwo\r\n", "gone": "bye\n", "old": "\x00binary"}
}

func TestAPatchChangesCreatesDeletesAndRenames(t *testing.T) {
	h := newHost(t).plant(beforeChanges())
	result := h.call("apply_patch", object{"patch": fourChanges})
	wantData(t, result, `{"status": "success", "files": [{"path": "notes.txt", "change": "modified"}, {"path": "bin/new.sh", "change": "created"},
		{"path": "gone", "change": "deleted"}, {"path": "moved", "change": "renamed", "from": "old"}]}`)
	wantFiles(t, result, "notes.txt", "bin/new.sh", "moved")
	h.wantTree(map[string]string{"notes.txt": "\uFEFFone\r\n2\r\n", "bin/new.sh": "true\n", "moved": "\x00binary"})
	if info, err := os.Stat(h.path("bin/new.sh")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the script cannot be run: %v, %v", info, err)
	}
}

func TestAPatchThatFailsAnywhereChangesNothing(t *testing.T) {
	for _, c := range []struct {
		last  string
		code  arenaerr.Code
		words string
	}{
		{"--- a/notes.txt\n+++ b/notes.txt\n@@\n-three\n+3\n", arenaerr.NotFound, "Context not found"},
		{"--- a/absent\n+++ b/absent\n@@\n-a\n+b\n", arenaerr.NotFound, "absent"},
		{"--- /dev/null\n+++ b/notes.txt\n@@\n+b\n", arenaerr.Conflict, "exists already"},
		{"--- /dev/null\n+++ b/../out\n@@\n+b\n", arenaerr.Denied, "outside the workspace"},
		{"--- a/notes.txt\n+++ /dev/null\n@@\n-one\n", arenaerr.Conflict, "does not remove"},
		{"--- a/moved\n+++ b/moved\n@@\n-a\n+b\n", arenaerr.Validation, "binary"},
		// Only the last rename can tell that bin has become a folder.
		{"--- /dev/null\n+++ b/bin\n@@\n+b\n", arenaerr.Execution, "bin"},
		{"--- /dev/null\n+++ b/z\n@@\n+b\n--- /dev/null\n+++ b/z/z\n@@\n+b\n", arenaerr.Execution, "z"},
	} {
		h := newHost(t).plant(beforeChanges())
		h.refuses("apply_patch", object{"patch": fourChanges + c.last}, c.code, c.words)
		h.wantTree(beforeChanges())
	}
}

func TestAStaleEditIsAnError(t *testing.T) {
	type hashed struct{ Hash string }
	h := newHost(t).plant(map[string]string{"a": "one\ntwo\n"})
	first := dataOf[hashed](t, h.call("read_file", object{"path": "a", "hash": true, "limit": 1})).Hash
	second := dataOf[hashed](t, h.call("edit_file", object{"path": "a", "old_text": "one", "new_text": "1", "expected_hash": first})).Hash
	h.refuses("edit_file", object{"path": "a", "old_text": "two", "new_text": "2", "expected_hash": first}, arenaerr.Conflict, "has changed")
	h.refuses("write_file", object{"path": "a", "content": "", "expected_hash": first}, arenaerr.Conflict, "has changed")
	h.wantTree(map[string]string{"a": "1\ntwo\n"})
	h.call("write_file", object{"path": "a", "content": "mine", "expected_hash": second})
	h.wantTree(map[string]string{"a": "mine"})
}

func TestAWindowReachesAnyLineOfALargeFile(t *testing.T) {
	h := newHost(t).plant(map[string]string{"a": "one\ntwo\nthree\nfour"})
	wantData(t, h.call("read_file", object{"path": "a", "offset": 2, "limit": 2}),
		`{"kind": "text", "lines": 3, "size": 18, "content": "two\nthree\n", "next_offset": 4}`)
	h.refuses("read_file", object{"path": "a", "offset": 5}, arenaerr.Validation, "whose last line is 4")
	h.call("bash", object{"command": "seq 500000 > big"})
	if got := dataOf[struct{ Content string }](t, h.call("read_file", object{"path": "big", "offset": 499_999})).Content; got != "499999\n500000\n" {
		t.Errorf("read %q", got)
	}
}
