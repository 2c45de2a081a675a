package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// maxFolders bounds the search of one source.
const maxFolders = 5000

// Sources say where skills come from. Of two with one name the first wins, in the
// order of these fields. A folder that does not exist is no fault.
type Sources struct {
	// Skills are given in memory.
	Skills []Skill
	// Project is a workspace, whose .agents/skills is searched. The agent can write
	// there, so no link is followed out of the workspace.
	Project string
	// Folders are the user's own, such as ~/.agents/skills. Their links are followed.
	Folders []string
	// Imported are what [Library.Skills] returned.
	Imported []Skill
}

// Load gathers skills. A bad one never stops it: each gives a diagnostic.
func Load(sources Sources) (*Set, []Diagnostic) {
	l := loader{seen: map[string]bool{}}
	for _, skill := range sources.Skills {
		l.add(skill)
	}
	if sources.Project != "" {
		l.search(folder{sources.Project, filepath.Join(".agents", "skills")}, false)
	}
	for _, dir := range sources.Folders {
		l.search(folder{base: dir}, true)
	}
	for _, skill := range sources.Imported {
		l.add(skill)
	}
	return &l.set, l.diagnostics
}

type loader struct {
	set         Set
	diagnostics []Diagnostic
	seen        map[string]bool // folders, by their real paths
	budget      int             // folders that the current search may yet visit
}

func (l *loader) report(diagnostics ...Diagnostic) {
	l.diagnostics = append(l.diagnostics, diagnostics...)
}

func (l *loader) add(skill Skill) {
	flaws, err := skill.check()
	first, taken := l.set.Get(skill.Name)
	switch {
	case err != nil:
		l.report(failed(skill.source(), err))
	case taken:
		l.report(Diagnostic{"skill_shadowed", Warning, skill.source(), fmt.Sprintf("not used: %s has the name %q too, and comes first", first.source(), skill.Name)})
	case len(l.set.skills) == maxSkills:
		l.report(failed(skill.source(), fmt.Errorf("there are more than %d skills: remove some", maxSkills)))
	default:
		l.set.skills = append(l.set.skills, skill)
		l.report(flaws...)
	}
}

func (l *loader) search(start folder, followLinks bool) {
	if start.base == "" {
		return
	}
	if absolute, err := filepath.Abs(start.base); err == nil {
		start.base = absolute
	}
	l.budget = maxFolders
	if l.visit(start, followLinks, 0); l.budget < 0 {
		l.report(failed(start.path(), fmt.Errorf("the search ended after %d folders: keep only skills here", maxFolders)))
	}
}

func (l *loader) visit(dir folder, followLinks bool, depth int) {
	if l.budget--; l.budget < 0 {
		return
	}
	if followLinks {
		dir = folder{base: dir.path()}
	}
	entries, err := dir.entries()
	if err != nil {
		if depth > 0 || !errors.Is(err, fs.ErrNotExist) {
			l.report(failed(dir.path(), err))
		}
		return
	}
	resolved, _ := filepath.EvalSymlinks(dir.path())
	if l.seen[resolved] {
		return
	}
	l.seen[resolved] = true
	if name := fileNamed(entries, mainFile); name != "" {
		l.load(dir, name, followLinks)
		return
	}
	for _, entry := range entries {
		child := dir.child(entry.Name())
		switch {
		case ignored(entry.Name()), entry.Name() == "node_modules":
		case strings.EqualFold(entry.Name(), mainFile+".txt"):
			l.report(failed(child.path(), errors.New("rename the file to "+mainFile)))
		case entry.Type().IsRegular(), !entry.IsDir() && isFile(child.path()):
		case depth == maxDepth:
			l.report(failed(child.path(), fmt.Errorf("not searched: it is more than %d folders deep", maxDepth)))
		default:
			l.visit(child, followLinks, depth+1)
		}
	}
}

func (l *loader) load(dir folder, name string, followLinks bool) {
	path := dir.child(name).path()
	data, err := dir.read(name, maxMainFileBytes)
	if err != nil && followLinks {
		data, err = readFollowing(path, maxMainFileBytes)
	}
	if err != nil {
		l.report(failed(path, err))
		return
	}
	skill, flaws, err := parse(path, data)
	if err != nil {
		l.report(failed(path, err))
		return
	}
	skill.folder = &dir
	l.report(flaws...)
	l.add(skill)
}
