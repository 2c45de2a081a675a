package trust

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxDiffBytes = 32 << 10
	maxLineBytes = 200
)

// Diff returns the change as a unified diff for a person to read. Long lines, such
// as those of minified HTML, are broken at the ends of statements, tags and
// sentences, and invisible characters are spelled out. Beyond 32 KiB it says how
// many lines it leaves out.
func (c Change) Diff() string {
	before, after := readable(c.Pinned), readable(c.Offered)
	if before == after {
		return "The text is the same; its encoding or its line breaks may differ.\n"
	}
	diff, _ := udiff.ToUnified("trusted", "offered", before, udiff.Lines(before, after), udiff.DefaultContextLines) // the edits are its own
	if len(diff) <= maxDiffBytes {
		return diff
	}
	end := strings.LastIndexByte(diff[:maxDiffBytes], '\n') + 1
	return fmt.Sprintf("%s… and %d more lines of this diff, which are not shown\n", diff[:end], strings.Count(diff[end:], "\n"))
}

func readable(content []byte) string {
	text, _, _ := transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), content) // bad bytes become U+FFFD
	var out strings.Builder
	for line := range strings.Lines(string(text)) {
		writeLine(&out, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return out.String()
}

// writeLine breaks a long line at places that depend on its content alone, so that
// the pieces after an edit are the same as before it.
func writeLine(out *strings.Builder, line string) {
	start, previous := out.Len(), ' '
	for _, r := range line {
		endsPiece := strings.ContainsRune(";}>", previous) || previous == '.' && r == ' '
		if len(line) > maxLineBytes && (endsPiece || out.Len()-start >= maxLineBytes) {
			out.WriteByte('\n')
			start = out.Len()
		}
		if previous = r; r == '\t' || unicode.IsGraphic(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(out, "<%U>", r)
		}
	}
	out.WriteByte('\n')
}
