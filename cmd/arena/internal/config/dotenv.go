package config

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/joho/godotenv"

	"github.com/arena/arena/cmd/arena/internal/textfile"
	arenaerr "github.com/arena/arena/errors"
)

const maxFileMB = 1

// variable is a value, and the file and line that set it.
type variable struct{ value, place string }

// envFile is what a .env file sets. It holds no empty value.
type envFile map[string]variable

// statementPattern matches a blank line, a comment or one assignment. godotenv
// gets one value at a time, since its own errors have no line and quote the rest
// of the file, secrets included.
const statementPattern = `\A[ \t]*(?:(?:export[ \t]+)?([\w.-]+)[ \t]*[=:]` +
	`(?:[ \t]+#.*|[ \t]*("(?:\\(?s:.)|[^"\\])*"|'[^']*'|[^"'\s]\S*(?:[ \t]+[^#\s]\S*)*)?))?` +
	`[ \t]*(?:#.*)?(?:\n|\z)`

// readEnvFile takes an absent file for an empty one, and so too a folder: Python
// environments are often named .env.
func readEnvFile(path string) (envFile, error) {
	text, err := textfile.Read(path, maxFileMB)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, textfile.ErrNotAFile):
		return nil, nil
	case err != nil:
		return nil, arenaerr.Configuration.Errorf("%s cannot be read: %w", path, err)
	case strings.Contains(text, spacer):
		return nil, arenaerr.Configuration.Errorf("%s holds NUL bytes: save it as UTF-8 text", path)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	statement := regexp.MustCompile(statementPattern)
	file := envFile{}
	for line := 1; text != ""; {
		place := fmt.Sprintf("%s:%d", path, line)
		match := statement.FindStringSubmatch(text)
		if match == nil {
			return nil, arenaerr.Configuration.Errorf("%s: expected NAME=value, with any quote closed and only a # comment after it", place)
		}
		name, written := match[1], match[2]
		if !utf8.ValidString(written) {
			return nil, arenaerr.Configuration.Errorf("%s: the value is not UTF-8: save the file as UTF-8", place)
		}
		if value, err := decodeValue(written); err != nil {
			return nil, arenaerr.Configuration.Errorf("%s: the value cannot be read: put it in single quotes", place)
		} else if value == "" {
			delete(file, name)
		} else {
			file[name] = variable{value, place}
		}
		text, line = text[len(match[0]):], line+strings.Count(match[0], "\n")
	}
	return file, nil
}

// spacer keeps godotenv from reading two characters as one sign. No file holds it.
const spacer = "\x00"

// decodeValue unquotes a value. Left alone, godotenv would silently drop a $NAME
// from a secret and the backslashes from "C:\Users", and mistake an escape before
// the closing quote.
func decodeValue(written string) (string, error) {
	written = strings.ReplaceAll(written, "$", spacer+"$"+spacer)
	if strings.HasPrefix(written, `"`) {
		written = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\n`, `\n`, `\`, `\\`).Replace(written)
	}
	if last := len(written) - 1; strings.IndexAny(written, `"'`) == 0 {
		written = written[:last] + spacer + written[last:]
	}
	values, err := godotenv.Unmarshal("V=" + written)
	return strings.TrimSpace(strings.ReplaceAll(values["V"], spacer, "")), err
}
