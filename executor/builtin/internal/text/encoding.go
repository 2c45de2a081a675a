// Package text reads and changes text files as people save them.
package text

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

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

// Excerpt is the start of a file, as valid UTF-8.
type Excerpt struct {
	Text      string
	Truncated bool // the file goes on
	Replaced  bool // Text has U+FFFD in place of bytes that are not valid
}

// Read returns the characters in the first limit bytes of a file's text.
func (e Encoding) Read(file io.Reader, limit int) (Excerpt, error) {
	if _, err := io.CopyN(io.Discard, file, int64(len(e.mark))); err != nil {
		return Excerpt{}, err
	}
	decoded, err := io.ReadAll(io.LimitReader(e.codec.NewDecoder().Reader(file), int64(limit)+1))
	if err != nil {
		return Excerpt{}, err
	}
	truncated := len(decoded) > limit
	if truncated {
		end := limit
		for end > limit-(utf8.UTFMax-1) && !utf8.RuneStart(decoded[end]) {
			end--
		}
		decoded = decoded[:end]
	}
	return Excerpt{
		Text:      strings.ToValidUTF8(string(decoded), "\uFFFD"),
		Truncated: truncated,
		Replaced:  !utf8.Valid(decoded) || e.codec != encoding.Nop && bytes.ContainsRune(decoded, utf8.RuneError),
	}, nil
}
