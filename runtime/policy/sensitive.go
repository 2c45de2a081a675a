package policy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/arena/arena/executor/workspace"
)

// holdsSecrets reports whether a folded path, or a word such as .env* in a command,
// names a file with secrets.
func holdsSecrets(name string) bool { return workspace.HoldsSecrets(strings.TrimRight(name, "*")) }

// configures reports whether the call may write to a file that Git, an MCP
// client or Arena takes orders from.
func configures(f file) bool {
	return f.written && f.is(func(name string) bool {
		inGit := false
		for segment := range strings.SplitSeq(name, "/") {
			switch strings.TrimRight(segment, ". ") {
			case ".arena", "mcp.json", ".mcp.json":
				return true
			case ".git":
				inGit = true
			case "hooks", "config", "config.worktree", "commondir":
				if inGit {
					return true
				}
			}
		}
		// A file named .git points to a repository; commands name the folder all the time.
		return !f.mentioned && path.Base(name) == ".git"
	})
}

// arenaHome is the real path of Arena's home, or empty.
type arenaHome string

func newHome(dir string) arenaHome {
	if dir == "" {
		return ""
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return arenaHome(realPath(dir))
}

func (h arenaHome) liesIn(w *workspace.Workspace) bool {
	if h == "" || w == nil || strings.HasPrefix(w.Dir(), string(h)+string(filepath.Separator)) {
		return false // the last, a served session's own folder, needs no look at the disk
	}
	return within(w.Dir(), string(h))
}

// isTouched reports whether a file tool is given a path in the home, other than
// in a workspace that is kept there.
func (h arenaHome) isTouched(c *call) bool {
	return h != "" && slices.ContainsFunc(c.files(), func(f file) bool {
		return !f.mentioned && within(string(h), f.abs) && (f.rel == "" || h.liesIn(c.workspace))
	})
}

// policyFile holds the folded paths by which the rules are reached: the file's own,
// and that of a link to it.
type policyFile []string

func newPolicyFile(name string) policyFile {
	if name == "" {
		return nil
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	return policyFile{foldPath(realPath(name)), foldPath(filepath.Join(realPath(filepath.Dir(name)), filepath.Base(name)))}
}

func (p policyFile) isWritten(f file) bool { return f.written && slices.Contains(p, fold(f.abs)) }

func (p policyFile) liesIn(w *workspace.Workspace) bool {
	return w != nil && slices.ContainsFunc(p, func(name string) bool { return within(w.Dir(), name) })
}

func foldPath(name string) string { return foldCase(filepath.ToSlash(name)) }

// within also holds for a name that differs only in letter case, as it would be the
// same on another file system.
func within(dir, name string) bool {
	return strings.HasPrefix(foldPath(name)+"/", strings.TrimSuffix(foldPath(dir), "/")+"/") || workspace.Contains(dir, name)
}

// realPath follows the links in as much of an absolute path as exists.
func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}
