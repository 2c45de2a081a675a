package unidiff_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/arena/arena/executor/internal/unidiff"
)

const header = "--- a/f\n+++ b/f\n"

func Example() {
	files, _ := unidiff.Parse("--- a/list.txt\n+++ b/list.txt\n@@\n apple\n-pear\n+quince\n")
	after, err := files[0].Apply(context.Background(), "fig\napple\npear\n")
	fmt.Printf("%s %q %v\n", files[0].To, after, err)
	// Output: list.txt "fig\napple\nquince\n" <nil>
}

func apply(diff, text string) (string, error) {
	files, err := unidiff.Parse(diff)
	if err != nil {
		return "", err
	}
	return files[0].Apply(context.Background(), text)
}

func TestTheDiffOfTwoTextsTurnsOneIntoTheOther(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "a \n", "-- x\n", "++ y\n", "@@\n", "\\ z\n"})
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(line, 0, 30).Draw(t, "lines"), "") + rapid.SampledFrom([]string{"", "", "a"}).Draw(t, "unended")
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		if diff := udiff.Unified("a/f", "b/f", before, after); diff != "" {
			if got, err := apply(diff, before); err != nil || got != after {
				t.Fatalf("got %q, %v from\n%s", got, err, diff)
			}
		}
	})
}

func TestDiffsAsTheyAreSavedAndTyped(t *testing.T) {
	const clean = header + "@@ -1,3 +1,3 @@\n a\n \n-b\n+B\n"
	for name, diff := range map[string]string{
		"CRLF and a mark":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"no final newline":  strings.TrimSuffix(clean, "\n"),
		"spaces trimmed":    strings.ReplaceAll(clean, " \n", "\n"),
		"spaces at the end": clean + "   \n",
		"wrong numbers":     strings.ReplaceAll(clean, "1,3", "40,9"),
		"in a fence":        "Here:\n```diff\n" + clean + "```\nDone.\n",
		"as a mail":         "Subject: x\n---\n f | 2 +-\n\ndiff --git a/f b/f\nindex 1..2 100644\n" + clean + "-- \n2.39.5\n\n",
		"with times":        strings.ReplaceAll(clean, "/f\n", "/f\t2030-01-31 14:00:00\n"),
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			got, err := apply(diff, strings.ReplaceAll("a\n\nb\nc\n", "\n", ending))
			if want := strings.ReplaceAll("a\n\nB\nc\n", "\n", ending); err != nil || got != want {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestWhatIsUnclearIsRefused(t *testing.T) {
	for diff, words := range map[string]string{
		"change a to b":                         "not a unified diff",
		"@@\n-a\n+b\n":                          "line 1 of the patch",
		header + "@@\n-a\n+b\n":                 "fits in 2 places",
		header + "@@\n+b\n":                     "has no place",
		header + "@@\n-x\n+y\n@@\n-x\n+z\n":     "overlaps",
		header + "@@\n-y\n":                     "Context not found",
		"diff --git a/f b/f\nGIT binary patch":  "binary",
		"diff --git a/f b/f\nnew mode 120000\n": "links",
	} {
		if _, err := apply(diff, "a\nx\na\n"); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: got %v, want %q", diff, err, words)
		}
	}
}

func TestEveryPathIsNamed(t *testing.T) {
	files, err := unidiff.Parse("diff --git a/old name b/new\nrename from old name\nrename to new\n" +
		"--- \"a/caf\\303\\251\"\n+++ /dev/null\n" + header + "@@\n-a\n")
	if got := unidiff.Paths(files); err != nil || !slices.Equal(got, []string{"old name", "new", "café", "f"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
