package datafile

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	arenaerr "github.com/arena/arena/errors"
)

// decode returns a file's text, with every line ending in LF. The encoding is that
// of its byte order mark, else the named one, else UTF-8.
func decode(file io.Reader, name string) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	switch {
	case err != nil:
		return "", arenaerr.Execution.Errorf("it cannot be read: %w", err)
	case len(raw) > MaxBytes:
		return "", tooMany(MaxBytes>>20, "MB")
	case bytes.HasPrefix(raw, []byte("PK\x03\x04")) || bytes.HasPrefix(raw, []byte("\xd0\xcf\x11\xe0")):
		return "", arenaerr.Validation.Errorf("it is a workbook or an archive, not text; convert it to CSV first")
	}
	codec := encoding.Nop
	if name != "" {
		if codec, err = htmlindex.Get(name); err != nil {
			return "", arenaerr.Validation.Errorf("source.encoding %.40q is not known; use a name such as windows-1252, gbk or shift_jis", name)
		}
	}
	if codec == unicode.UTF8 { // which would replace bad bytes without a word
		codec = encoding.Nop
	}
	if raw, _, err = transform.Bytes(unicode.BOMOverride(codec.NewDecoder()), raw); err != nil {
		return "", arenaerr.Validation.Errorf("it cannot be decoded: %w", err)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(raw), "\r\n", "\n"), "\r", "\n")
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", arenaerr.Validation.Errorf("line %d has a NUL byte: the file is not text, or is UTF-16 without a byte order mark; "+
			"for that, set source.encoding to utf-16le or utf-16be", lineAt(text, at))
	}
	if !utf8.ValidString(text) {
		return "", notUTF8(text)
	}
	// Joined files have further marks, and DOS programs end with Ctrl-Z.
	if text = unfenced(strings.TrimSuffix(strings.ReplaceAll(text, "\ufeff", ""), "\x1a")); strings.TrimSpace(text) == "" {
		return "", arenaerr.Validation.Errorf("it is empty")
	}
	return text, nil
}

// unfenced empties the lines of a Markdown fence around text that came from a chat.
func unfenced(text string) string {
	opening, _, _ := strings.Cut(text, "\n")
	if inner, ok := strings.CutSuffix(strings.TrimRight(text[len(opening):], " \n"), "\n```"); ok && strings.HasPrefix(opening, "```") {
		return inner
	}
	return text
}

func notUTF8(text string) error {
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	const around = 20
	start := max(at-around, strings.LastIndexByte(text[:at], '\n')+1)
	value, _, _ := strings.Cut(text[start:min(len(text), at+around)], "\n")
	return arenaerr.Validation.Errorf("line %d is not UTF-8, at %q; set source.encoding to the file's encoding, "+
		"such as windows-1252, gbk or shift_jis", lineAt(text, at), value)
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}
