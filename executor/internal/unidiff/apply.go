package unidiff

import (
	"cmp"
	"context"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// HasHunks reports whether the diff says anything of the file's content.
func (f File) HasHunks() bool { return f.hunks != nil }

// Apply returns text with the file's hunks applied, which may come in any order.
// CRLF and LF match each other, added lines end as their neighbours do, and every
// other line keeps its bytes.
func (f File) Apply(ctx context.Context, text string) (string, error) {
	t := target{name: cmp.Or(f.From, f.To), removed: map[int]bool{}, added: map[int][]string{}}
	t.lines = slices.Collect(strings.Lines(text))
	ended := text == "" || strings.HasSuffix(text, "\n")
	for _, h := range f.hunks {
		at, err := t.locate(ctx, h)
		if err != nil {
			return "", err
		}
		end, err := t.mark(h, at)
		if err != nil {
			return "", err
		}
		if end == len(t.lines) && (h.oldUnended || h.newUnended) {
			ended = !h.newUnended
		}
	}
	return t.render(ended), nil
}

// target is a file, with what the hunks so far do to it.
type target struct {
	name    string
	lines   []string // with their endings
	removed map[int]bool
	added   map[int][]string // before the line at that index
	drift   int              // how far the last hunk was from where it said
}

// locate returns the index of the line at which a hunk's old lines start.
func (t *target) locate(ctx context.Context, h hunk) (int, error) {
	var old []string
	for _, line := range h.lines {
		if line[0] != '+' {
			old = append(old, line[1:])
		}
	}
	switch {
	case old == nil && len(t.lines) == 0:
		return 0, nil
	case old == nil && (h.start < 0 || h.start > len(t.lines)):
		return 0, arenaerr.Validation.Errorf("%s: the hunk at line %d of the patch has no place; add some unchanged lines around it", t.name, h.at)
	case old == nil:
		return h.start, nil
	}
	for _, loose := range []string{"\r\n", " \t\r\n"} {
		same := func(a, b string) bool { return strings.TrimRight(a, loose) == strings.TrimRight(b, loose) }
		var places []int
		for at := 0; at+len(old) <= len(t.lines); at++ {
			if at%1024 == 0 && ctx.Err() != nil {
				return 0, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
			}
			if slices.EqualFunc(t.lines[at:at+len(old)], old, same) {
				places = append(places, at)
			}
		}
		switch stated := h.start - 1; {
		case len(places) == 0:
			continue
		case len(places) == 1:
			t.drift = places[0] - stated
		case h.start < 1 || !slices.Contains(places, stated+t.drift):
			return 0, arenaerr.Conflict.Errorf("%s: the hunk at line %d of the patch fits in %d places, such as lines %d and %d; "+
				"add unchanged lines that single one out", t.name, h.at, len(places), places[0]+1, places[1]+1)
		}
		return h.start - 1 + t.drift, nil
	}
	return 0, arenaerr.NotFound.Errorf("Context not found. %s does not have the lines of the hunk at line %d of the patch, which start with %.80q; "+
		"read the file again and copy them exactly", t.name, h.at, old[0])
}

// mark notes a hunk's changes, and returns the index after its last old line.
func (t *target) mark(h hunk, at int) (end int, err error) {
	own := -1 // where this hunk last added
	for _, line := range h.lines {
		if line[0] == '-' && t.removed[at] || line[0] == '+' && at != own && t.added[at] != nil {
			return 0, arenaerr.Conflict.Errorf("%s: the hunk at line %d of the patch overlaps another; join the two", t.name, h.at)
		}
		switch line[0] {
		case '+':
			t.added[at], own = append(t.added[at], line[1:]), at
			continue
		case '-':
			t.removed[at] = true
		}
		at++
	}
	return at, nil
}

func (t *target) render(ended bool) string {
	var out strings.Builder
	ending, last := "\n", "" // last is the ending that out has, to which a line's own final CR does not belong
	for i := 0; i <= len(t.lines); i++ {
		if len(t.lines) > 0 {
			ending = cmp.Or(endingOf(t.lines[max(i-1, 0)]), ending)
		}
		for _, line := range t.added[i] {
			out.WriteString(line + ending)
			last = ending
		}
		if i < len(t.lines) && !t.removed[i] {
			out.WriteString(t.lines[i])
			if last = endingOf(t.lines[i]); last == "" {
				out.WriteString(ending)
				last = ending
			}
		}
	}
	if ended {
		return out.String()
	}
	return strings.TrimSuffix(out.String(), last)
}

func endingOf(line string) string {
	switch {
	case strings.HasSuffix(line, "\r\n"):
		return "\r\n"
	case strings.HasSuffix(line, "\n"):
		return "\n"
	}
	return ""
}
