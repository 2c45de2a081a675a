// Package terminal writes what other people and programs have said where a person
// reads it, so that it can neither move the cursor nor hide a part of itself.
package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Notify writes one line to stderr, whatever a provider or a file put in it.
func Notify(format string, args ...any) {
	fmt.Fprintln(Stderr, "arena:", Line(fmt.Sprintf(format, args...)))
}

// Line is [Text] with spaces for line breaks and tabs.
func Line(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(Text(text))
}

// Text spells out the characters that a terminal would obey or not show, as JSON
// does. JSON therefore keeps its meaning.
func Text(text string) string { return spellOut(text, "\n\t") }

// Prose is [Text] for what is read and not judged. It keeps the joiners that emoji
// and scripts such as Persian are written with.
func Prose(text string) string { return spellOut(text, "\n\t\u200c\u200d") }

func spellOut(text, kept string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) || strings.ContainsRune(kept, r) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}
