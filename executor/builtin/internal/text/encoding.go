// Package text reads and changes text files as people save them.
package text

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// HeadBytes is how much of a file [IsBinary] looks at.
const HeadBytes = 8000

// Encoding is how a file stores its text.
type Encoding struct {
	Name string

	mark  string
	codec encoding.Encoding // Nop for UTF-8, so that bytes which are not valid survive
}

// EncodingOf returns the encoding that a file's byte order mark names. Without a
// mark it is UTF-8.
func EncodingOf(head []byte) Encoding {
	for _, marked := range []Encoding{
		{"UTF-8", "\xef\xbb\xbf", encoding.Nop},
		{"UTF-16", "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"UTF-16", "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		if bytes.HasPrefix(head, []byte(marked.mark)) {
			return marked
		}
	}
	return Encoding{Name: "UTF-8", codec: encoding.Nop}
}

// IsBinary reports whether a file that starts with head is something other than
// text: it has a NUL character early on, or is a PDF, which need have none.
func IsBinary(head []byte) bool {
	head = head[:min(len(head), HeadBytes)]
	return bytes.HasPrefix(head, []byte("%PDF-")) || strings.ContainsRune(EncodingOf(head).Decode(head), 0)
}

// Decode returns a whole file's text, without its mark.
func (e Encoding) Decode(raw []byte) string {
	decoded, _ := e.codec.NewDecoder().Bytes(raw[len(e.mark):]) // these codecs replace; they never fail
	return string(decoded)
}

// Encode returns the file that holds text.
func (e Encoding) Encode(text string) []byte {
	encoded, _ := e.codec.NewEncoder().Bytes([]byte(text)) // as in Decode
	return append([]byte(e.mark), encoded...)
}
