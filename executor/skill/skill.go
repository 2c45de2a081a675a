// Package skill gives a model the instructions that people have written for it:
// skills, which it reads on demand, and a project's AGENTS.md files.
//
// [Load] gathers a [Set] from folders and from memory. [Set.Listing] goes into a
// system prompt, [Set.Expand] handles /skill:name, and [Tool] lets the model read a
// skill. A [Library] holds imported skills until the user has approved them.
package skill

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

const (
	mainFile            = "SKILL.md"
	commandPrefix       = "/skill:"
	maxNameRunes        = 64
	maxDescriptionRunes = 1024
	maxMainFileBytes    = 256 << 10
	maxSkills           = 500
)

// Skill is a set of instructions for one kind of task.
type Skill struct {
	Name         string `json:"name"`
	Description  string `json:"description"`
	ArgumentHint string `json:"argumentHint,omitempty"`
	// UserOnly keeps the skill from the model until the user types /skill:name.
	UserOnly bool   `json:"userOnly,omitempty"`
	Path     string `json:"path,omitempty"` // of its SKILL.md; empty for a skill given in memory
	Body     string `json:"body"`
	// Files are the other files of a skill given in memory, by slash-separated path.
	Files map[string]string `json:"-"`

	folder *folder           // nil for a skill given in memory
	pinned map[string]string // if set, the only files that may be read, with their hashes
}

// Diagnostic tells of a file that did not load, or loaded with a flaw.
type Diagnostic struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Source   string   `json:"source"` // the file, or the name of a skill given in memory
	Message  string   `json:"message"`
}

// Severity says whether the subject of a diagnostic is in use.
type Severity string

// The severities of a diagnostic.
const (
	Warning Severity = "warning"
	Error   Severity = "error"
)

// String returns the diagnostic as one line.
func (d Diagnostic) String() string { return d.Source + ": " + d.Message }

func failed(source string, err error) Diagnostic {
	return Diagnostic{"skill_load_failed", Error, source, err.Error()}
}

func flawed(source, format string, args ...any) Diagnostic {
	return Diagnostic{"skill_warning", Warning, source, fmt.Sprintf(format, args...)}
}

// Set is the skills that one session or client may use. It never changes, and is
// safe for concurrent use. A nil Set is empty.
type Set struct{ skills []Skill }

// All returns the skills in the order in which they were found.
func (s *Set) All() []Skill {
	if s == nil {
		return nil
	}
	return slices.Clone(s.skills)
}

// Get returns the skill of that name, in any letter case.
func (s *Set) Get(name string) (Skill, bool) {
	if s != nil {
		for _, skill := range s.skills {
			if strings.EqualFold(skill.Name, name) {
				return skill, true
			}
		}
	}
	return Skill{}, false
}

func (s *Set) offered() []Skill {
	return slices.DeleteFunc(s.All(), func(skill Skill) bool { return skill.UserOnly })
}

// Listing returns the part of a system prompt that offers the skills, or "" if
// the model may use none.
func (s *Set) Listing() string {
	skills := s.offered()
	if len(skills) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("Skills hold instructions for particular tasks. When one fits the task, call " + toolName + " with its name before you start.\n<skills>\n")
	asText := strings.NewReplacer("<", "&lt;", ">", "&gt;")
	for _, skill := range skills {
		fmt.Fprintf(&out, "%s%s</skill>\n", skill.openingTag(), asText.Replace(clip(skill.Description, 2*maxDescriptionRunes)))
	}
	return out.String() + "</skills>"
}

func (s Skill) openingTag() string {
	tag := `<skill name="` + html.EscapeString(s.Name)
	if s.Path != "" {
		tag += `" path="` + html.EscapeString(s.Path)
	}
	return tag + `">`
}

// Expand replaces a leading /skill:name in a user's message with that skill's body,
// and keeps what follows it. Any other message is returned as it is. A name that no
// skill has is a NotFound error.
func (s *Set) Expand(message string) (string, error) {
	command, ok := strings.CutPrefix(strings.TrimSpace(message), commandPrefix)
	if !ok {
		return message, nil
	}
	var chosen Skill
	for _, skill := range s.All() { // a name may hold spaces, so the longest wins
		if len(skill.Name) > len(chosen.Name) && startsWithWord(command, skill.Name) {
			chosen = skill
		}
	}
	if chosen.Name == "" {
		name, _, _ := strings.Cut(oneLine(command), " ")
		return "", unknown(name, s.All())
	}
	return strings.TrimSpace(fmt.Sprintf("%s\n%s\n</skill>\nFollow this skill. Read any file of its own that it mentions with %s.\n\n%s",
		chosen.openingTag(), chosen.Body, toolName, strings.TrimSpace(command[len(chosen.Name):]))), nil
}

func startsWithWord(text, word string) bool {
	if len(text) < len(word) || !strings.EqualFold(text[:len(word)], word) {
		return false
	}
	next, size := utf8.DecodeRuneInString(text[len(word):])
	return size == 0 || unicode.IsSpace(next)
}

func unknown(name string, known []Skill) error {
	if len(known) == 0 {
		return arenaerr.NotFound.Errorf("there is no skill %.100q: none is available", name)
	}
	names := make([]string, len(known))
	for i, skill := range known {
		names[i] = skill.Name
	}
	return arenaerr.NotFound.Errorf("there is no skill %.100q: choose from %s", name, clip(strings.Join(names, ", "), 1000))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func clip(text string, runes int) string {
	if utf8.RuneCountInString(text) <= runes {
		return text
	}
	return fmt.Sprintf("%.*s…", runes, text)
}
