package script

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

//go:embed assets/example.js assets/example.ts assets/arena.d.ts assets/tsconfig.json
var templates embed.FS

// ScaffoldOptions configure [Scaffold].
type ScaffoldOptions struct {
	TypeScript bool // in place of JavaScript
}

// Scaffold writes a working tool of this name into dir, which it makes if need be,
// and returns the file's path. It adds arena.d.ts and tsconfig.json, which give
// editors completion, where they are absent. It overwrites nothing.
func Scaffold(dir, name string, options ScaffoldOptions) (path string, err error) {
	if !regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`).MatchString(name) {
		return "", arenaerr.Validation.Errorf("%.80q is no name for a tool: use a letter, then up to 63 letters, digits, _ or -", name)
	}
	extension, other := ".js", ".ts"
	if options.TypeScript {
		extension, other = other, extension
	}
	taken := arenaerr.Conflict.Errorf("%s has a tool named %s already: choose another name", dir, name)
	if _, err := os.Lstat(filepath.Join(dir, name+other)); err == nil {
		return "", taken
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", arenaerr.Configuration.Errorf("cannot make the tools folder: %w", err)
	}
	for _, support := range []string{"arena.d.ts", "tsconfig.json"} {
		if err := create(filepath.Join(dir, support), support, name); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", arenaerr.Configuration.Errorf("cannot write the type declarations: %w", err)
		}
	}
	path = filepath.Join(dir, name+extension)
	if err := create(path, "example"+extension, name); errors.Is(err, fs.ErrExist) {
		return "", taken
	} else if err != nil {
		return "", arenaerr.Configuration.Errorf("cannot write the tool: %w", err)
	}
	return path, nil
}

// create writes a new file from a template.
func create(path, template, name string) error {
	text, err := templates.ReadFile("assets/" + template)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strings.ReplaceAll(string(text), "TOOL_NAME", name))
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // the next try would take a cut file for the user's own
	}
	return err
}
