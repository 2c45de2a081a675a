package workspace

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxIgnoreBytes = 256 << 10

var starsOrEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\*)+|(\\.)`) })

// ignoreRule is one line of a .gitignore.
type ignoreRule struct {
	folder      string // of its file, with a final slash; empty at the top
	glob        string
	anchored    bool // the glob is for the path below folder, not for a name
	foldersOnly bool
	negated     bool
}

// ignoreRules are those in force in a folder. The last that matches decides.
type ignoreRules []ignoreRule

// within returns the rules for a folder directly below the one that r is for.
func (r ignoreRules) within(root *os.Root, folder string) ignoreRules {
	if _, err := root.Lstat(path.Join(folder, ".git")); err == nil {
		r = nil // another repository
	}
	r = slices.Clip(r)
	for _, name := range []string{".git/info/exclude", ".gitignore"} {
		file, err := openRegular(root, path.Join(folder, name), name)
		if err != nil {
			continue
		}
		content, _ := io.ReadAll(transform.NewReader(io.LimitReader(file, maxIgnoreBytes), unicode.BOMOverride(transform.Nop)))
		_ = file.Close()
		for line := range strings.Lines(string(content)) {
			if rule, ok := parseIgnoreRule(folder, line); ok {
				r = append(r, rule)
			}
		}
	}
	return r
}

func parseIgnoreRule(folder, line string) (rule ignoreRule, ok bool) {
	line = strings.TrimRight(line, "\r\n")
	glob := strings.TrimRight(line, " ")
	if glob == "" || glob[0] == '#' {
		return rule, false
	}
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	glob, rule.negated = strings.CutPrefix(glob, "!")
	glob, rule.foldersOnly = strings.CutSuffix(glob, "/")
	rule.anchored = strings.Contains(glob, "/")
	if glob = withPlainStars(glob); strings.HasSuffix(glob, "/**") {
		glob += "/*" // to Git, what is in the folder and not the folder itself
	}
	rule.glob = strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(glob, "/"), "{", `\{`), "}", `\}`)
	if folder != "." {
		rule.folder = folder + "/"
	}
	return rule, doublestar.ValidatePattern(rule.glob)
}

// withPlainStars shortens each run of stars to what Git takes it for: ** if it is a
// whole segment, and otherwise *.
func withPlainStars(glob string) string {
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		if len(segment) > 1 && strings.Trim(segment, "*") == "" {
			segments[i] = "**"
		} else if strings.Contains(segment, "**") {
			segments[i] = starsOrEscape().ReplaceAllString(segment, "$1$2")
		}
	}
	return strings.Join(segments, "/")
}

func (r ignoreRules) ignore(name string, isFolder bool) bool {
	for _, rule := range slices.Backward(r) {
		subject := path.Base(name)
		if rule.anchored {
			subject = strings.TrimPrefix(name, rule.folder)
		}
		if (isFolder || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, subject) {
			return !rule.negated
		}
	}
	return false
}
