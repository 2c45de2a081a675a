package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

const (
	maxStatusFiles = 1000     // of one answer
	maxStatusBytes = 16 << 20 // of Git's list, which is about 100,000 files
)

// Status is the state of a work tree.
type Status struct {
	Branch    string `json:"branch,omitempty"` // empty when HEAD is detached
	Commit    string `json:"commit,omitempty"` // empty before the first
	Upstream  string `json:"upstream,omitempty"`
	Ahead     int    `json:"ahead,omitempty"`
	Behind    int    `json:"behind,omitempty"`
	Files     []File `json:"files"`
	Truncated bool   `json:"truncated,omitempty"` // there are more files
}

// File is one that differs from the last commit. A change is one of modified,
// added, deleted, renamed, copied, type_changed, untracked and conflicted.
type File struct {
	Path     string `json:"path"`           // from the top of the workspace; a new folder ends in a slash
	From     string `json:"from,omitempty"` // its name before a rename
	Staged   string `json:"staged,omitempty"`
	Unstaged string `json:"unstaged,omitempty"`
}

var changes = map[byte]string{'M': "modified", 'A': "added", 'D': "deleted", 'R': "renamed", 'C': "copied", 'T': "type_changed"}

// noSubmodules keeps Git out of their work trees, which have settings of their own.
const noSubmodules = "--ignore-submodules=dirty"

// ReadStatus returns the branch and the first 1,000 changed files of the workspace's
// repository, as git_status does. Outside one, the error has the code NotFound.
func ReadStatus(ctx context.Context, options Options) (Status, error) {
	return options.status(ctx, statusQuery{})
}

type statusQuery struct {
	scope
	Skip float64 `json:"skip"`
}

func (o Options) status(ctx context.Context, query statusQuery) (Status, error) {
	repo, err := o.open(ctx, query.scope)
	if err != nil {
		return Status{}, err
	}
	out, cut, err := repo.runInto(ctx, &window{limit: maxStatusBytes}, slices.Concat([]string{"status", "--porcelain=v2", "-z", "--branch", "--untracked-files=normal", noSubmodules, "--"}, repo.paths)...)
	if err != nil {
		return Status{}, err
	}
	status := Status{Files: []File{}}
	records := strings.Split(out, "\x00")
	for ; len(records) > 1; records = records[1:] { // the last is empty or cut
		kind, rest, _ := strings.Cut(records[0], " ")
		path := func(fieldsBefore int) string {
			fields := strings.SplitN(rest, " ", fieldsBefore+1)
			return repo.fromTop(fields[len(fields)-1])
		}
		switch kind {
		case "#":
			status.readHeader(rest)
		case "1":
			status.Files = append(status.Files, File{Path: path(7), Staged: changes[rest[0]], Unstaged: changes[rest[1]]})
		case "2":
			records = records[1:]
			status.Files = append(status.Files, File{Path: path(8), From: repo.fromTop(records[0]), Staged: changes[rest[0]], Unstaged: changes[rest[1]]})
		case "u":
			status.Files = append(status.Files, File{Path: path(9), Unstaged: "conflicted"})
		case "?":
			status.Files = append(status.Files, File{Path: path(0), Unstaged: "untracked"})
		}
	}
	rest := status.Files[min(int(query.Skip), len(status.Files)):]
	status.Files, status.Truncated = rest[:min(len(rest), maxStatusFiles)], cut || len(rest) > maxStatusFiles
	return status, nil
}

// fromTop turns a path in the work tree into one in the workspace.
func (r *repository) fromTop(path string) string {
	return cmp.Or(r.inSpace+strings.TrimPrefix(path, r.inTree), "./")
}

func (s *Status) readHeader(header string) {
	switch name, value, _ := strings.Cut(header, " "); {
	case name == "branch.oid" && value != "(initial)":
		s.Commit = value
	case name == "branch.head" && value != "(detached)":
		s.Branch = value
	case name == "branch.upstream":
		s.Upstream = value
	case name == "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind)
	}
}

// String describes the status in a line, as for a briefing.
func (s Status) String() string {
	text := "On branch " + s.Branch
	if s.Branch == "" {
		text = fmt.Sprintf("Detached at %.12s", s.Commit)
	} else if s.Commit == "" {
		text += ", with no commit yet"
	}
	if s.Ahead+s.Behind > 0 {
		text += fmt.Sprintf(", %d ahead of and %d behind %s", s.Ahead, s.Behind, s.Upstream)
	}
	switch n := len(s.Files); {
	case s.Truncated:
		return fmt.Sprintf("%s; more than %d paths have changes.", text, n)
	case n == 0:
		return text + "; nothing has changed."
	case n == 1:
		return text + "; 1 path has changes."
	default:
		return fmt.Sprintf("%s; %d paths have changes.", text, n)
	}
}
