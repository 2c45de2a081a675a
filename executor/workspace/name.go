package workspace

import (
	"path"
	"path/filepath"
	goruntime "runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxNameRunes      = 180
	maxNameBytes      = 255 // what file systems allow: 85 CJK characters
	maxExtensionBytes = 32
)

// cleanName makes one visible path segment of the name that a client sent.
func cleanName(name string) (string, error) {
	if len(name) > maxPathBytes || !utf8.ValidString(name) {
		return "", arenaerr.Validation.Errorf("the file name must be UTF-8 text of at most %d bytes", maxPathBytes)
	}
	forbidden := `/\<>`
	if goruntime.GOOS == "windows" {
		forbidden += `:"|?*`
	}
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r), r == '\uFEFF':
			return ' '
		case strings.ContainsRune(forbidden, r):
			return '_'
		}
		return r
	}, norm.NFC.String(name))
	name = strings.TrimLeft(strings.Join(strings.Fields(name), " "), ". ")
	if name == "" {
		return "", arenaerr.Validation.Errorf("the file name is empty")
	}
	if !filepath.IsLocal(name) { // a device on Windows, such as NUL
		name = "_" + name
	}
	return name, nil
}

// numberedName returns name, then stem-2.ext and so on, with the stem shortened
// to fit.
func numberedName(name string, number int) string {
	ending := path.Ext(name)
	if len(ending) > maxExtensionBytes {
		ending = ""
	}
	stem := strings.TrimSuffix(name, ending)
	if number > 1 {
		ending = "-" + strconv.Itoa(number) + ending
	}
	runes := utf8.RuneCountInString(ending)
	for i, r := range stem {
		if runes++; runes > maxNameRunes || i+utf8.RuneLen(r)+len(ending) > maxNameBytes {
			return strings.TrimRight(stem[:i], " ") + ending
		}
	}
	return stem + ending
}
