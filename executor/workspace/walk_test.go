package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/testing/arenabin"
)

func TestAWalkIgnoresWhatGitDoes(t *testing.T) {
	arenabin.Require(t, "git")
	w, err := workspace.New(t.TempDir(), workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	ctx := t.Context()
	git := func(t rapid.TB, args ...string) string {
		cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.excludesFile=" + os.DevNull}, args...)...)
		cmd.Dir = w.Dir()
		output, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(output)
	}
	put := func(t rapid.TB, name, content string) {
		path := filepath.Join(w.Dir(), name)
		if _ = os.MkdirAll(filepath.Dir(path), 0o700); os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatalf("cannot write %s", name)
		}
	}
	git(t, "init")
	for name := range strings.FieldsSeq("a.log b #c {d} !e a/b/c.log a/b/a a/a.log a/c/b/d c/a/b c/B.LOG") {
		put(t, name, "")
	}
	glob := rapid.SampledFrom(strings.Fields(`a b c * *.log a/b a/* a/** **/b a/**/d */b [ab] [!a] ? #c \#c {d} {a,b} \!e [`))
	rule := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "start") + glob.Draw(t, "glob") +
			rapid.SampledFrom([]string{"\n", "\r\n", "/\n", " \n", "\n\n"}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, name := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			put(t, name, rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark")+strings.Join(rapid.SliceOfN(rule, 0, 4).Draw(t, name), ""))
		}
		var got []string
		err := w.Walk(t.Context(), ".", workspace.WalkOptions{}, func(entry workspace.Entry) error {
			if !entry.IsDir() {
				got = append(got, entry.Path)
			}
			return nil
		})
		slices.Sort(got)
		if want := strings.Fields(git(t, "ls-files", "--others", "--exclude-standard")); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v\nGit has %q", got, err, want)
		}
	})
}
