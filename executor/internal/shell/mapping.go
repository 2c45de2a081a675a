package shell

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/arena/arena/executor/workspace"
)

// mapping translates between a workspace's path as the model sees it and its real
// one. They are equal unless the workspace is virtual.
type mapping struct{ seen, real string }

func mappingOf(w *workspace.Workspace) mapping {
	return mapping{seen: filepath.ToSlash(w.Home()), real: filepath.ToSlash(w.Dir())}
}

// toReal returns the script that does, in the real folder, what script says.
func (m mapping) toReal(script string) (string, error) {
	if m.seen == m.real {
		return script, nil
	}
	var edits []edit
	for _, start := range occurrences(script, m.seen) {
		if startsPath(script[:start]) {
			edits = append(edits, edit{start, start + len(m.seen), m.real})
		}
	}
	if len(edits) == 0 || !strings.ContainsFunc(m.real, needsQuoting) {
		return apply(script, edits), nil
	}
	edits, err := m.quote(script, edits)
	return apply(script, edits), err
}

// toSeen returns output with the real folder under the name that the model knows.
func (m mapping) toSeen(output string) string {
	if m.seen == m.real {
		return output
	}
	var edits []edit
	for _, start := range occurrences(output, m.real) {
		edits = append(edits, edit{start, start + len(m.real), m.seen})
	}
	return apply(output, edits)
}

// readable returns raw output as the model and the user are to see it.
func (m mapping) readable(raw string) string { return strings.ToValidUTF8(m.toSeen(raw), "\uFFFD") }

// edit puts text in place of a range of bytes.
type edit struct {
	start, end int
	text       string
}

// apply makes edits, which are in order. It drops one that overlaps the one before.
func apply(text string, edits []edit) string {
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.start >= done {
			out.WriteString(text[done:e.start])
			out.WriteString(e.text)
			done = e.end
		}
	}
	return out.String() + text[done:]
}

// occurrences returns where text has path, and not a longer name such as
// /home/username or /home/user.bak.
func occurrences(text, path string) []int {
	var starts []int
	for end := 0; ; {
		index := strings.Index(text[end:], path)
		if index < 0 {
			return starts
		}
		end += index + len(path)
		if next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text[end:], ".")); !isNameRune(next) {
			starts = append(starts, end-len(path))
		}
	}
}

var (
	// A slash after these continues a path: a name, a glob, or an expansion.
	insidePath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\pL\pN_.~*/\\\]})-]|\$\w+"|[})]")$`)
	})
	// These look like the above, yet a path starts after them: -I, ${x:-, \n, file://.
	beforePath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`((^|[\s"',=])-[a-zA-Z]|\$\{\w+:?-|\\[nt0]|file://|sqlite:///)$`)
	})
)

// startsPath reports whether a slash that follows before begins an absolute path.
func startsPath(before string) bool {
	before = before[max(0, len(before)-100):]
	return !insidePath().MatchString(before) || beforePath().MatchString(before)
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}

func needsQuoting(r rune) bool { return !isNameRune(r) && !strings.ContainsRune("/.:+@", r) }
