// Package terminal writes what other people and programs have said where a person
// reads it, so that it can neither move the cursor nor hide a part of itself.
package terminal

import (
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Notify writes one line to stderr, whatever a provider or a file put in it.
func Notify(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "arena:", Line(fmt.Sprintf(format, args...)))
}

// Line is [Text] with spaces for line breaks and tabs.
func Line(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(Text(text))
}

// Text spells out the characters that a terminal would obey or not show, as JSON
// does. JSON therefore keeps its meaning.
func Text(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r == '\n' || r == '\t' || !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}
