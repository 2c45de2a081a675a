package git

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

// diffQuery chooses what to compare. Its zero value is the changes not yet staged.
type diffQuery struct {
	scope
	Staged   bool    `json:"staged"`   // look at the index in place of the files
	Revision string  `json:"revision"` // a commit to compare with, or a range
	Summary  bool    `json:"summary"`  // count each file's lines in place of showing them
	Offset   float64 `json:"offset"`   // in bytes of Git's output; to JSON Schema, 30.0 is an integer too
}

// diffPage is up to 1 MiB of a unified diff, whose paths start at the top of the
// workspace, or of a summary.
type diffPage struct {
	Text       string `json:"diff"`
	Truncated  bool   `json:"truncated,omitempty"`
	NextOffset int64  `json:"next_offset,omitempty"`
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
	part := &window{skip: int64(query.Offset), limit: maxOutputBytes}
	out, cut, err := repo.runInto(ctx, part, append(args, operands...)...)
	if err != nil {
		return diffPage{}, err
	}
	if out == "" && query.Offset > 0 {
		return diffPage{}, arenaerr.Validation.Errorf("offset %.0f is past the end of the diff, which may have changed: start again without one", query.Offset)
	}
	page := diffPage{Truncated: cut, Withheld: withheld}
	if cut {
		out = out[:pageEnd(out)]
		page.NextOffset = int64(query.Offset) + int64(len(out))
	}
	page.Text = strings.ToValidUTF8(out, "\uFFFD")
	return page, nil
}

// pageEnd returns where to end a full page: after a line, or else between characters.
func pageEnd(out string) int {
	if end := strings.LastIndexByte(out, '\n') + 1; end > 0 {
		return end
	}
	end := len(out) - 1
	for end > len(out)-utf8.UTFMax && !utf8.RuneStart(out[end]) {
		end--
	}
	return end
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
