//go:build unix

package workspace_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/testing/arenabin"
)

// A resolved path is clean, has no link left in it, and leads where the system would go.
func FuzzResolve(f *testing.F) {
	w := newWorkspace(f, "a/b/c", "f")
	for link, target := range map[string]string{"in": "a/b", "out": "..", "loop": "loop", "gone": "../absent", "a/up": "..", "whole": in(w, "a")} {
		check(f, os.Symlink(target, in(w, link)))
	}
	for _, given := range []string{"", ".", "~/f", "./~", "/home/user/a/../f", "in/../b/c", "out/ws/f", "out", "loop", "gone/x", "a/up/..", "whole//b/", "x/../out", `..\f`, "f\x00"} {
		f.Add(given)
	}
	f.Fuzz(func(t *testing.T, given string) {
		rel, err := w.Resolve(given)
		if errors.Is(err, arenaerr.Validation) || errors.Is(err, arenaerr.Denied) {
			return
		}
		if err != nil || !filepath.IsLocal(rel) || filepath.Clean(rel) != rel {
			t.Fatalf("got %q, %v", rel, err)
		}
		for above := rel; above != "."; above = filepath.Dir(above) {
			if _, err := os.Readlink(in(w, above)); err == nil {
				t.Fatalf("%q leads through the link %q", rel, above)
			}
		}
		if want, err := os.Stat(w.Dir() + "/" + given); err == nil && given[0] != '/' {
			if got, err := os.Stat(in(w, rel)); err != nil || !os.SameFile(got, want) {
				t.Fatalf("%q is another file: %v", rel, err)
			}
		}
	})
}

// A walk leaves out the files that Git does.
func FuzzGitignore(f *testing.F) {
	arenabin.Require(f, "git")
	w := newWorkspace(f, "a.log", "b", "b ", "#c", "{d}", "!e", "[", "]", "-", `\`, "1", "a/b/c.log", "a/b/a", "a/a.log", "c/a/b", "c/B.LOG")
	git := func(t testing.TB, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "core.excludesFile=" + os.DevNull, "-c", "core.ignoreCase=false"}, args...)...)
		cmd.Dir = w.Dir()
		output, err := cmd.Output()
		check(t, err)
		return string(output)
	}
	git(f, "init")
	// Git matches bytes, reads no UTF-16, knows named classes, and may let a**/b cross folders.
	knownToDiffer := regexp.MustCompile(`[^\x01-~]|\[:|[^/*\n]\*{2,}/`)
	for _, rules := range []string{"*.log\r\n!/a.log", "a/**\n!a/b/", "**/b", "a/**/a", `b\ `, `\#c`, "{d}", "[!a-c]", "?", "/*/\n!c", "b***", "***/a.log"} {
		f.Add(rules)
	}
	f.Fuzz(func(t *testing.T, rules string) {
		if knownToDiffer.MatchString(rules) {
			t.Skip()
		}
		check(t, os.WriteFile(in(w, ".gitignore"), []byte(rules), 0o600))
		var got []string
		check(t, w.Walk(t.Context(), ".", workspace.WalkOptions{}, func(entry workspace.Entry) error {
			if !entry.IsDir() {
				got = append(got, entry.Path)
			}
			return nil
		}))
		slices.Sort(got)
		want := strings.FieldsFunc(git(t, "ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		if !slices.Equal(got, want) {
			t.Fatalf("with %q got %q\nGit has %q", rules, got, want)
		}
	})
}
