package policy

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/policy/internal/script"
)

// file is a path that a call names. All forms have forward slashes.
type file struct {
	given     string       // cleaned, and without a name for the workspace in front
	rel       string       // where it leads in the workspace; empty if nowhere
	abs       string       // the same from the root, else given
	written   bool         // the call may change it
	mentioned bool         // it is a word of a command, so perhaps no file at all
	step      *script.Step // that mentions it
}

func locate(w *workspace.Workspace, name string) file {
	f := file{given: path.Clean(filepath.ToSlash(name))}
	if f.abs = f.given; w == nil {
		f.given = withoutHome(f.given)
		return f
	}
	if rest, ok := strings.CutPrefix(f.given, filepath.ToSlash(w.Home())+"/"); ok {
		f.given = rest
	}
	f.given = withoutHome(f.given)
	if rel, err := w.Resolve(name); err == nil {
		f.rel, f.abs = rel, path.Join(filepath.ToSlash(w.Dir()), rel)
	}
	return f
}

func withoutHome(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "~/"), "/home/user/")
}

// is reports whether the file passes test by the name given or by its real one.
func (f file) is(test func(folded string) bool) bool {
	return test(fold(f.given)) || f.rel != "" && f.rel != f.given && test(fold(f.rel))
}

// fold makes equal the spellings that some file system takes for one name: other
// letter case, and on Windows trailing dots, spaces and the default stream.
func fold(name string) string {
	return strings.TrimRight(strings.TrimSuffix(foldCase(name), "::$data"), ". ")
}

func foldCase(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// pathGlob is an item of [Rule.Paths] or [Rule.Redirects].
type pathGlob struct {
	inside   string // for paths in the workspace, if it can be one
	absolute string // for paths from the root, if it is one
}

// compilePath prepares a glob. A wide one ignores letter case, covers all that is
// in a folder, and finds a bare name at any depth.
func compilePath(glob string, wide bool) (pathGlob, error) {
	switch {
	case !doublestar.ValidatePattern(glob):
		return pathGlob{}, fmt.Errorf("%q is not a valid glob: close each [ and {, or escape it with a backslash", glob)
	case slices.Contains(strings.Split(glob, "/"), ".."):
		return pathGlob{}, fmt.Errorf("%q has .., which no resolved path has", glob)
	case strings.Count(glob, `\`) > countEscapes(glob):
		return pathGlob{}, fmt.Errorf("%q has a backslash; separate folders with /", glob)
	}
	clean := path.Clean(glob)
	if clean == "." || clean == "~" || clean == "/home/user" {
		return pathGlob{inside: "**"}, nil
	}
	if wide && !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
		clean = "**/" + clean
	}
	if (wide || strings.HasSuffix(glob, "/")) && !strings.HasSuffix(clean, "/**") {
		clean = path.Join(clean, "**")
	}
	g := pathGlob{inside: withoutHome(clean)}
	if path.IsAbs(clean) || filepath.IsAbs(clean) {
		g.absolute = clean
	}
	if wide { // /secrets may well be meant from the top of the workspace
		g.inside, g.absolute = foldCase(strings.TrimPrefix(g.inside, "/")), foldCase(g.absolute)
	}
	return g, nil
}

func countEscapes(glob string) (count int) {
	for _, special := range "[]{}?" {
		count += strings.Count(glob, `\`+string(special))
	}
	return count
}

// allowsFile reports whether a glob matches the place in the workspace that f leads to.
func allowsFile(globs []pathGlob, f file) bool {
	return f.rel != "" && slices.ContainsFunc(globs, func(g pathGlob) bool {
		return doublestar.MatchUnvalidated(g.inside, f.rel) || g.absolute != "" && doublestar.MatchUnvalidated(g.absolute, f.abs)
	})
}

// catchesFile reports whether a wide glob matches f by any of its names.
func catchesFile(globs []pathGlob, f file) bool {
	return slices.ContainsFunc(globs, func(g pathGlob) bool {
		return f.is(func(name string) bool { return doublestar.MatchUnvalidated(g.inside, name) }) ||
			g.absolute != "" && doublestar.MatchUnvalidated(g.absolute, fold(f.abs))
	})
}
