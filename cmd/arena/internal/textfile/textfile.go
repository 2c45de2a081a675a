// Package textfile reads the files that people give to the command.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotAFile is the error for a folder, a pipe or a device.
var ErrNotAFile = errors.New("it is not a regular file")

// Decode is what Read does to a file's bytes.
func Decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad bytes become U+FFFD
	return string(text)
}

// Read returns a file's text. A byte order mark chooses the encoding and is
// dropped; without one, the bytes are returned as they are.
func Read(path string, maxMB int64) (string, error) {
	info, err := os.Stat(path) // first, since opening a pipe would wait
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", ErrNotAFile
	case info.Size() > maxMB<<20:
		return "", fmt.Errorf("it is larger than %d MB", maxMB)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxMB<<20))
	if err != nil {
		return "", err
	}
	return Decode(data), nil
}
