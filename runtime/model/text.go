package model

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// text joins the JSON strings of a stream. Servers cut text anywhere, even
// inside a character, so it holds back a first half until the second has come.
type text struct {
	strings.Builder
	held string // as it was written in the JSON
}

// add appends a JSON string and returns what that added, which is valid UTF-8.
func (t *text) add(value gjson.Result) string {
	piece := value.Str
	// gjson decodes half of a surrogate pair as RuneError, and ContainsRune finds
	// invalid bytes under that name too.
	if t.held != "" || strings.ContainsRune(piece, utf8.RuneError) {
		raw := t.held + value.Raw[1:len(value.Raw)-1]
		cut := len(raw) - openEnd(raw)
		t.held = raw[cut:]
		_ = json.Unmarshal([]byte(`"`+raw[:cut]+`"`), &piece) // pieces of valid strings, cut between escapes
	}
	t.WriteString(piece)
	return piece
}

// flush gives up on a half that stayed alone, and returns what stands in for it.
func (t *text) flush() string {
	if t.held == "" {
		return ""
	}
	t.held = ""
	t.WriteRune(utf8.RuneError)
	return string(utf8.RuneError)
}

// openEnd is the length of the unfinished character that ends the inside of a
// JSON string: an escaped high surrogate, or the first bytes of a UTF-8 sequence.
func openEnd(raw string) int {
	const escape = len(`\ud83d`)
	if at := len(raw) - escape; at >= 0 {
		last := strings.ToLower(raw[at:])
		backslashes := at - len(strings.TrimRight(raw[:at], `\`))
		if last >= `\ud800` && last <= `\udbff` && backslashes%2 == 0 {
			return escape
		}
	}
	for n := 1; n < utf8.UTFMax && n <= len(raw); n++ {
		if tail := raw[len(raw)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRuneInString(tail) {
			return n
		}
	}
	return 0
}
