package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

const (
	defaultCommits = 20
	maxCommits     = 200
)

// logQuery chooses commits.
type logQuery struct {
	scope
	Revision string  `json:"revision"` // where to start, or a range; empty is HEAD
	Limit    float64 `json:"limit"`    // zero is 20, and the most is 200
	Skip     float64 `json:"skip"`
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
	limit := cmp.Or(int(query.Limit), defaultCommits)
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
		fmt.Sprint("--max-count=", limit+1), fmt.Sprint("--skip=", int(query.Skip)),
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
