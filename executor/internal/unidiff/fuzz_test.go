package unidiff_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/unidiff"
)

// Any patch is refused with a code, or names its files and writes only lines that it or the file has.
func FuzzPatch(f *testing.F) {
	f.Add(header+"@@ -1,2 +1,2 @@\n a\n-b\n+B\n\\ No newline at end of file\n", "a\r\nb\r\n")
	f.Add(header+"@@ -1,0 +2 @@\n+c\n@@\n-a\n", "a")
	f.Add("diff --git a/f b/g\nrename from f\nrename to \"g\"\ndiff --git a/h b/h\nnew file mode 100755\n", "")
	f.Add("diff --git a/f b/f\nnew mode 100755\n", "a\r") // a final CR is no line ending, and stays
	f.Fuzz(func(t *testing.T, diff, text string) {
		files, err := unidiff.Parse(diff)
		if err != nil && !errors.Is(err, arenaerr.Validation) || err == nil && len(files) == 0 {
			t.Fatalf("got %v, %v", files, err)
		}
		for _, file := range files {
			if file.From+file.To == "" {
				t.Fatal("a file has no name")
			}
			after, err := file.Apply(t.Context(), text)
			if err != nil && !errors.Is(err, arenaerr.Validation) && !errors.Is(err, arenaerr.Conflict) && !errors.Is(err, arenaerr.NotFound) {
				t.Fatalf("the error has the wrong code: %v", err)
			}
			for line := range strings.Lines(after) {
				if line = strings.TrimRight(line, "\r\n"); !strings.Contains(text, line) && !strings.Contains(diff, "\n+"+line) {
					t.Fatalf("%q comes from nowhere", line)
				}
			}
			if !file.HasHunks() && after != text {
				t.Fatalf("no hunk made %q", after)
			}
		}
	})
}

func FuzzDiffOfTwoTexts(f *testing.F) {
	f.Add("a\nb\nc", "a\nB\nc\n")
	f.Add("-- x\n@@\n", "++ y\n\\ z\n  \n")
	f.Fuzz(func(t *testing.T, before, after string) {
		if before == after || strings.Contains(before+after, "\r") { // a patch does not change line endings
			t.Skip()
		}
		diff, err := udiff.ToUnified("a/f", "b/f", before, udiff.Lines(before, after), udiff.DefaultContextLines)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := apply(diff, before); err != nil || got != after {
			t.Fatalf("got %q, %v from\n%s", got, err, diff)
		}
	})
}
