package skill

import (
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

const (
	instructionsFile     = "AGENTS.md"
	maxInstructionBytes  = 32 << 10
	maxInstructionsBytes = 96 << 10
)

// Instruction is the text of one AGENTS.md.
type Instruction struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Instructions are AGENTS.md files, from the most general to the most particular.
type Instructions []Instruction

// LoadInstructions reads AGENTS.md in home, and in each folder from the root of the
// workspace's Git repository down to the workspace. Either may be "". A project's
// file may be a link only to something in or below its own folder.
//
// A file is cut at 32 KiB, and beyond 96 KiB in all the most general give way.
func LoadInstructions(home, workspace string) (found Instructions, diagnostics []Diagnostic) {
	dirs, room := upToRepository(workspace), maxInstructionsBytes
	inProject := len(dirs)
	if absolute, err := filepath.Abs(home); home != "" && err == nil && !slices.Contains(dirs, absolute) {
		dirs = append(dirs, absolute)
	}
	for i, dir := range dirs {
		path, data, err := readInstruction(dir, i >= inProject, min(room, maxInstructionBytes))
		room -= len(data)
		text := strings.TrimSpace(decodeText(data))
		warn := func(code, message string) {
			diagnostics = append(diagnostics, Diagnostic{code, Warning, path, message})
		}
		if strings.ContainsRune(text, 0) {
			err = errors.New("it is not UTF-8 text: save the file as UTF-8")
		}
		switch {
		case errors.Is(err, arenaerr.Limit):
			warn("instructions_cut", fmt.Sprintf("only its first %d bytes are used: the limit is %d KiB a file and %d KiB in all",
				len(data), maxInstructionBytes>>10, maxInstructionsBytes>>10))
			text = strings.TrimRight(text, string(utf8.RuneError)) + "\n[The rest of this file is left out.]"
		case err != nil:
			diagnostics = append(diagnostics, Diagnostic{"instructions_load_failed", Error, path, err.Error()})
			continue
		case strings.ContainsRune(text, utf8.RuneError):
			warn("instructions_warning", "some characters are unreadable: save the file as UTF-8")
		}
		if text != "" {
			found = append(found, Instruction{path, text})
		}
	}
	slices.Reverse(found)
	return found, diagnostics
}

// readInstruction returns no data and no error if dir has no such file.
func readInstruction(dir string, followLinks bool, limit int) (path string, data []byte, err error) {
	entries, err := os.ReadDir(dir)
	name := fileNamed(entries, instructionsFile)
	switch path = filepath.Join(dir, name); {
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	case name == "":
	case followLinks:
		data, err = readFollowing(path, limit)
	default:
		data, err = folder{base: dir}.read(name, limit)
	}
	return path, data, err
}

// upToRepository returns workspace and, if it is in a repository, its parents up to that one's root.
func upToRepository(workspace string) (dirs []string) {
	dir, err := filepath.Abs(workspace)
	if workspace == "" || err != nil {
		return nil
	}
	for ; !slices.Contains(dirs, dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
	}
	return dirs[:1]
}

// Prompt returns the part of a system prompt that holds the instructions, or "" for none.
func (files Instructions) Prompt() string {
	if len(files) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("The user and the project give these standing instructions. Where they disagree, the later one holds.")
	for _, file := range files {
		fmt.Fprintf(&out, "\n<instructions path=\"%s\">\n%s\n</instructions>", html.EscapeString(file.Path), file.Text)
	}
	return out.String()
}
