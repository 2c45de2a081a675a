package model

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// appendQuoted appends text as a JSON string. The whole history passes through
// here in every step, so it tests eight bytes at a time where encoding/json
// tests one.
func appendQuoted(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	out = append(out, '"')
	for {
		n := plainPrefix(text)
		out = append(out, text[:n]...)
		if n == len(text) {
			return append(out, '"')
		}
		switch c := text[n]; c {
		case '"', '\\':
			out = append(out, '\\', c)
		case '\n':
			out = append(out, '\\', 'n')
		case '\t':
			out = append(out, '\\', 't')
		default:
			out = append(out, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&0xF])
		}
		text = text[n+1:]
	}
}

// plainPrefix counts the bytes before the first that JSON has to escape.
func plainPrefix(text string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[n : n+8]))
		// Only an ASCII byte that is below a space, a quote or a backslash borrows into its high bit.
		borrows := (word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)
		if found := borrows &^ word & highs; found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}

func quote(text string) string { return string(appendQuoted(nil, text)) }
