// Package unidiff reads and applies unified diffs, as Git prints them and as
// models write them: a hunk's counts are not trusted, and its line number only
// chooses between places that match equally well.
package unidiff

import (
	"slices"
	"strconv"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// File is what a diff does to one file.
type File struct {
	From       string // empty for a new file
	To         string // empty for a deleted one
	Executable *bool  // nil leaves the mode alone

	hunks []hunk
}

type hunk struct {
	at    int      // the line of the diff that holds its header
	start int      // the first old line, by its header; -1 if that names none
	lines []string // each starts with ' ', '-' or '+'

	oldUnended, newUnended bool // that side's last line has no line ending
}

// Paths returns every path that files read, write or remove.
func Paths(files []File) (paths []string) {
	for _, f := range files {
		if f.From != "" {
			paths = append(paths, f.From)
		}
		if f.To != "" && f.To != f.From {
			paths = append(paths, f.To)
		}
	}
	return paths
}

// Parse returns the files of a diff, in its order. Text around the diff is ignored.
func Parse(diff string) ([]File, error) {
	p := parser{lines: strings.Split(strings.ReplaceAll(strings.TrimPrefix(diff, "\uFEFF"), "\r\n", "\n"), "\n")}
	var files []File
	for p.next < len(p.lines) {
		switch line := p.lines[p.next]; {
		case p.atFile():
			f, err := p.file()
			if err != nil {
				return nil, err
			}
			files = append(files, f)
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "Binary files "), strings.HasPrefix(line, "+++ "):
			return nil, p.fault("each file needs the lines --- a/path and +++ b/path, then hunks of text that start with @@")
		default:
			p.next++
		}
	}
	if files == nil {
		return nil, arenaerr.Validation.Errorf("the patch is not a unified diff: each file needs the lines --- a/path and +++ b/path, then hunks that start with @@")
	}
	return files, nil
}

type parser struct {
	lines []string
	next  int
}

func (p *parser) fault(cause string) error {
	return arenaerr.Validation.Errorf("line %d of the patch: %s", min(p.next+1, len(p.lines)), cause)
}

func (p *parser) has(ahead int, prefix string) bool {
	return p.next+ahead < len(p.lines) && strings.HasPrefix(p.lines[p.next+ahead], prefix)
}

// atFile needs the third line, since a removed "-- x" and an added "++ y" look like the first two.
func (p *parser) atFile() bool {
	return p.has(0, "diff --git ") || p.atNames() && (p.has(2, "@@") || p.has(0, "--- /dev/null") || p.has(1, "+++ /dev/null"))
}

// atSignature holds at the end of what git format-patch writes: "-- ", then Git's version.
func (p *parser) atSignature() bool {
	return p.lines[p.next] == "-- " && (p.has(1, "2.") || p.has(1, "3."))
}

func (p *parser) atNames() bool { return p.has(0, "--- ") && p.has(1, "+++ ") }

func (p *parser) file() (f File, err error) {
	var bare bool // Git needs no hunk for it
	if p.has(0, "diff --git ") {
		if f, bare, err = p.gitHeader(); err != nil {
			return f, err
		}
	}
	if p.atNames() {
		from, to := withoutSides(fileName(p.lines[p.next][4:]), fileName(p.lines[p.next+1][4:]))
		if bare && f.From+f.To != "" && (from != f.From || to != f.To) {
			return f, nil // these lines start the next file
		}
		f.From, f.To, bare = from, to, bare || from != to
		p.next += 2
	}
	for p.has(0, "@@") {
		h := p.hunk()
		if len(h.lines) > 0 {
			f.hunks = append(f.hunks, h)
		}
	}
	switch {
	case f.From == "" && f.To == "":
		return f, p.fault("the file above has no name; give it the lines --- a/path and +++ b/path")
	case f.hunks == nil && !bare:
		return f, p.fault("a hunk that starts with @@ is expected")
	}
	return f, nil
}

func (p *parser) gitHeader() (f File, changes bool, err error) {
	names := strings.TrimPrefix(p.lines[p.next], "diff --git ")
	if half := len(names) / 2; half > 0 && names[half] == ' ' { // two that differ are named again below
		f.From, f.To = withoutSides(fileName(names[:half]), fileName(names[half+1:]))
	}
	for p.next++; p.next < len(p.lines); p.next++ {
		line := p.lines[p.next]
		switch mode := line[strings.LastIndexByte(line, ' ')+1:]; {
		case p.has(0, "index "), p.has(0, "old mode "), p.has(0, "similarity "), p.has(0, "dissimilarity "):
			continue
		case p.has(0, "rename from "):
			f.From = fileName(strings.TrimPrefix(line, "rename from "))
		case p.has(0, "rename to "):
			f.To = fileName(strings.TrimPrefix(line, "rename to "))
		case p.has(0, "deleted file mode "):
			f.To = ""
		case p.has(0, "new file mode 100"):
			f.From, f.Executable = "", new(mode == "100755")
		case p.has(0, "new mode 100"):
			f.Executable = new(mode == "100755")
		case p.has(0, "new "), p.has(0, "copy "), p.has(0, "Binary files "), p.has(0, "GIT binary patch"):
			return f, false, p.fault("copies, links, submodules and binary files cannot be patched; use a command")
		default:
			return f, changes, nil
		}
		changes = true
	}
	return f, changes, nil
}

// fileName reads a name that may be quoted, or have a time after it.
func fileName(field string) string {
	field, _, _ = strings.Cut(field, "\t")
	if field = strings.TrimSpace(field); field == "/dev/null" {
		return ""
	}
	if unquoted, err := strconv.Unquote(field); err == nil {
		return unquoted
	}
	return field
}

// withoutSides drops a/ and b/, unless they are plainly folders.
func withoutSides(from, to string) (string, string) {
	if from == to {
		return from, to
	}
	return strings.TrimPrefix(from, "a/"), strings.TrimPrefix(to, "b/")
}

func (p *parser) hunk() hunk {
	h := hunk{at: p.next + 1, start: -1}
	if fields := strings.FieldsFunc(p.lines[p.next], func(r rune) bool { return strings.ContainsRune("@ -,", r) }); len(fields) > 0 {
		if start, err := strconv.Atoi(fields[0]); err == nil {
			h.start = start
		}
	}
	marked := 0 // lines without a mark are context, unless the hunk ends with them
	for p.next++; p.next < len(p.lines) && !p.has(0, "@@") && !p.atFile(); p.next++ {
		switch line := p.lines[p.next]; {
		case p.has(0, "Binary files "), p.atSignature():
			h.lines = h.lines[:marked]
			return h
		case p.has(0, " "), p.has(0, "-"), p.has(0, "+"):
			h.lines = append(h.lines, line)
			marked = len(h.lines)
		case p.has(0, `\ `) && marked > 0:
			mark := h.lines[marked-1][0]
			h.oldUnended, h.newUnended = h.oldUnended || mark != '+', h.newUnended || mark != '-'
		default:
			h.lines = append(h.lines, " "+line)
		}
	}
	h.lines = h.lines[:marked]
	if p.next == len(p.lines) && h.endsInStraySpaces() {
		h.lines = h.lines[:marked-1]
	}
	return h
}

// endsInStraySpaces holds for a last line of several spaces that the hunk can be placed without.
func (h hunk) endsInStraySpaces() bool {
	last := len(h.lines) - 1
	return last > 0 && !h.oldUnended && len(h.lines[last]) > 1 && strings.TrimSpace(h.lines[last]) == "" &&
		slices.ContainsFunc(h.lines[:last], func(line string) bool { return line[0] != '+' })
}
