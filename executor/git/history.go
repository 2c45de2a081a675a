package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

const (
	defaultCommits = 20
	maxCommits     = 200
)

// diffQuery chooses what to compare. Its zero value is the changes not yet staged.
type diffQuery struct {
	scope
	Staged   bool   `json:"staged"`   // look at the index in place of the files
	Revision string `json:"revision"` // a commit to compare with, or a range
	Summary  bool   `json:"summary"`  // count each file's lines in place of showing them
}

// diffPage is a unified diff, whose paths start at the top of the workspace, or a summary.
type diffPage struct {
	Text      string `json:"diff"`
	Truncated bool   `json:"truncated,omitempty"` // at 1 MiB
	// Withheld are the .env and key files that have changes, but were not asked for by name.
	Withheld []string `json:"withheld,omitempty"`
}

// diff compares versions of the files that Git tracks.
func (o Options) diff(ctx context.Context, query diffQuery) (diffPage, error) {
	repo, err := o.open(ctx, query.scope)
	if err != nil {
		return diffPage{}, err
	}
	operands, err := repo.operands(query.Revision)
	if err != nil {
		return diffPage{}, err
	}
	args := []string{
		"diff", "--no-ext-diff", "--no-textconv", "--no-color", noSubmodules, "--submodule=short",
		"--relative", "--src-prefix=a/" + repo.inSpace, "--dst-prefix=b/" + repo.inSpace,
	}
	if query.Staged {
		args = append(args, "--cached")
	} else if strings.HasSuffix(query.Revision, "^!") { // diff would compare a first commit with the files
		args = append([]string{"log", "--format=", "--root", "-m", "--first-parent", "--no-follow", "--no-notes", "--no-show-signature"}, args[1:]...)
	}
	var withheld []string
	if query.Summary {
		args = append(args, "--numstat")
	} else if withheld, err = repo.unnamedSecrets(ctx, args, operands); err != nil {
		return diffPage{}, err
	} else {
		args = append(args, "--patch")
	}
	for i, name := range withheld {
		operands, withheld[i] = append(operands, ":(exclude,literal)"+name), repo.inSpace+name
	}
	out, cut, err := repo.run(ctx, append(args, operands...)...)
	if cut {
		out = out[:strings.LastIndexByte(out, '\n')+1]
	}
	return diffPage{Text: strings.ToValidUTF8(out, "\uFFFD"), Truncated: cut, Withheld: withheld}, err
}

// unnamedSecrets returns the secret files in a diff that the policy has not seen.
func (r *repository) unnamedSecrets(ctx context.Context, diff, operands []string) ([]string, error) {
	names, cut, err := r.run(ctx, slices.Concat(diff, []string{"--name-only", "--no-renames", "-z"}, operands)...)
	if cut {
		return nil, arenaerr.Limit.Errorf("too many files have changes: ask for the summary, and then for some paths")
	}
	return slices.DeleteFunc(strings.Split(names, "\x00"), func(name string) bool {
		return !workspace.HoldsSecrets(r.inSpace+name) || slices.Contains(r.paths, literal+name)
	}), err
}

// logQuery chooses commits.
type logQuery struct {
	scope
	Revision string `json:"revision"` // where to start, or a range; empty is HEAD
	Limit    int    `json:"limit"`    // zero is 20, and the most is 200
	Skip     int    `json:"skip"`
}

// logPage is a part of a history, newest first.
type logPage struct {
	Commits []commit `json:"commits"`
	HasMore bool     `json:"has_more"`
}

// commit is one entry of a history.
type commit struct {
	Hash    string `json:"hash"`
	Author  string `json:"author"`
	Date    string `json:"date"` // RFC 3339, in the author's zone
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`
}

// log returns commits. A repository that has none yet is no error.
func (o Options) log(ctx context.Context, query logQuery) (logPage, error) {
	limit := cmp.Or(query.Limit, defaultCommits)
	if limit < 0 || limit > maxCommits || query.Skip < 0 {
		return logPage{}, arenaerr.Validation.Errorf("limit is from 1 to %d, and skip is not negative", maxCommits)
	}
	repo, err := o.open(ctx, query.scope)
	if err != nil {
		return logPage{}, err
	}
	operands, err := repo.operands(cmp.Or(query.Revision, "HEAD"))
	if err != nil {
		return logPage{}, err
	}
	args := []string{
		"log", "-z", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--format=%H%x00%an <%ae>%x00%aI%x00%s%x00%b",
		fmt.Sprint("--max-count=", limit+1), fmt.Sprint("--skip=", query.Skip),
	}
	if query.Revision == "" {
		args = append(args, "--ignore-missing")
	}
	out, cut, err := repo.run(ctx, append(args, operands...)...)
	if err != nil {
		return logPage{}, err
	}
	const perCommit = 5
	log, fields := logPage{Commits: []commit{}}, strings.Split(out, "\x00")
	for ; len(fields) > perCommit && len(log.Commits) < limit; fields = fields[perCommit:] {
		log.Commits = append(log.Commits, commit{fields[0], fields[1], fields[2], fields[3], strings.TrimSpace(fields[4])})
	}
	log.HasMore = cut || len(fields) > perCommit
	return log, nil
}
