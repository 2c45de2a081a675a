package policy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/arena/arena/executor"
)

// An address within these bounds has room for a phrase, but not for a file or a typical key.
const (
	maxPlainURLBytes   = 200
	maxPlainQueryBytes = 64
	maxPlainWordBytes  = 24
)

// fetchesPlainly reports whether a call of fetch_page has little room to carry the
// workspace out: its address is short and made of words, and no code is looping over it.
func (c *call) fetchesPlainly() bool {
	if c.Origin.Kind != executor.FromModel && c.Origin.Kind != executor.FromHost {
		return false
	}
	for _, value := range c.argument("url") {
		address, _, _ := strings.Cut(value.String(), "#") // a fragment is not sent
		_, query, _ := strings.Cut(address, "?")
		words := strings.FieldsFunc(address, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(address) > maxPlainURLBytes || len(query) > maxPlainQueryBytes || slices.ContainsFunc(words, isOpaque) {
			return false
		}
	}
	return true
}

// isOpaque tells a token from a long name such as getBoundingClientRect by its digits.
func isOpaque(word string) bool {
	return len(word) > maxPlainWordBytes && strings.ContainsAny(word, "0123456789")
}
