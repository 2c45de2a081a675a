package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// Window selects a part of a file.
type Window struct {
	First int // line, counted from 1; zero is the first too
	Lines int // zero is any number
	Bytes int
}

// Excerpt is a part of a file, as valid UTF-8.
type Excerpt struct {
	Text      string
	Skipped   int  // lines before it
	Next      int  // the line that follows, if the window's lines ended before the file did
	Truncated bool // the window's bytes ended before its lines did
	Replaced  bool // Text has U+FFFD in place of bytes that are not valid
}

// Read returns the characters in a window of a file, and holds no more than those in memory.
func (e Encoding) Read(ctx context.Context, file io.Reader, window Window) (excerpt Excerpt, err error) {
	if _, err := io.CopyN(io.Discard, file, int64(len(e.mark))); err != nil {
		return Excerpt{}, err
	}
	var decoded []byte
	lines := bufio.NewReader(e.codec.NewDecoder().Reader(file))
	for line := 1; err == nil && len(decoded) <= window.Bytes; {
		var piece []byte
		if piece, err = lines.ReadSlice('\n'); len(piece) == 0 {
			break
		}
		if window.Lines > 0 && line-max(window.First, 1) >= window.Lines {
			excerpt.Next = line
			break
		}
		if line < window.First {
			excerpt.Skipped = line
		} else {
			decoded = append(decoded, piece...)
		}
		if err == nil {
			line++
		}
		if err == nil || errors.Is(err, bufio.ErrBufferFull) {
			err = ctx.Err()
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return Excerpt{}, err
	}
	if excerpt.Truncated = len(decoded) > window.Bytes; excerpt.Truncated {
		end := window.Bytes
		for end > window.Bytes-(utf8.UTFMax-1) && !utf8.RuneStart(decoded[end]) {
			end--
		}
		decoded = decoded[:end]
	}
	excerpt.Text = strings.ToValidUTF8(string(decoded), "\uFFFD")
	excerpt.Replaced = !utf8.Valid(decoded) || e.codec != encoding.Nop && bytes.ContainsRune(decoded, utf8.RuneError)
	return excerpt, nil
}
