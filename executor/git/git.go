// Package git reads a workspace's repository: its status, changes and history.
//
// Nobody approves these calls, and an agent can write a repository's configuration.
// So Git runs in the sandbox, with every setting that names a program switched off.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
)

const (
	maxOutputBytes = 1 << 20 // leaves room for JSON escapes within the limit of a result
	maxRunTime     = 30 * time.Second

	literal = ":(literal)" // before a path, so that it is no pattern
)

// Options say where Git runs. The zero value works in the workspace of each call's
// context, without a sandbox.
type Options struct {
	// Workspace serves calls whose context carries none. It may be nil.
	Workspace *workspace.Workspace
	// Sandbox confines Git in each workspace that passes its Check.
	Sandbox *sandbox.Sandbox
}

// scope is the part of a workspace to look at.
type scope struct {
	// Repository is a folder in the workspace. Empty is the workspace itself, or
	// the only checkout directly in it.
	Repository string `json:"repository"`
	// Paths are files or folders, relative to the workspace. None means all.
	Paths []string `json:"paths"`
}

// repository is a folder in a work tree, ready to have Git run in it.
type repository struct {
	place    shell.Place
	settings []string // Git's own options
	paths    []string // pathspecs, relative to the folder
	inTree   string   // the folder's path in the work tree, empty or ending in a slash
	inSpace  string   // and in the workspace
}

func (o Options) open(ctx context.Context, part scope) (*repository, error) {
	w, err := toolkit.Workspace(ctx, o.Workspace)
	if err != nil {
		return nil, err
	}
	place, err := shell.PlaceIn(w, cmp.Or(part.Repository, w.SoleRepository()), o.Sandbox)
	if err != nil {
		return nil, err
	}
	place.OwnHome = true // for the user's ignore list and line endings
	repo := &repository{place: place, settings: []string{
		"--no-pager", "--no-optional-locks",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "diff.autoRefreshIndex=false", "-c", "core.quotePath=false",
	}}
	if rel, _ := filepath.Rel(w.Dir(), place.Dir); rel != "." {
		repo.inSpace = filepath.ToSlash(rel) + "/"
	}
	for _, given := range part.Paths {
		rel, err := w.Resolve(given)
		if err != nil {
			return nil, err
		}
		inside, ok := strings.CutPrefix(rel+"/", repo.inSpace)
		if !ok {
			return nil, arenaerr.Validation.Errorf("%s is not in the repository %s: give paths from the top of the workspace", given, repo.inSpace)
		}
		repo.paths = append(repo.paths, literal+cmp.Or(strings.TrimSuffix(inside, "/"), "."))
	}
	if err := repo.locate(ctx); err != nil {
		return nil, err
	}
	if len(repo.paths) == 0 && repo.inTree != "" {
		repo.paths = []string{"."}
	}
	return repo, repo.disableFilters(ctx)
}

func (r *repository) locate(ctx context.Context) error {
	out, _, err := r.run(ctx, "rev-parse", "--is-inside-work-tree", "--show-prefix")
	prefix, inside := strings.CutPrefix(out, "true\n")
	if err != nil && !strings.Contains(err.Error(), "not a git repository") {
		return err
	}
	if !inside {
		advice := "name the folder that holds .git as repository, or run git init"
		if r.place.Sandbox != nil {
			advice += "; from the sandbox, Git cannot see a repository that lies outside the workspace"
		}
		return arenaerr.NotFound.Errorf("this folder is not in a Git work tree: %s", advice)
	}
	r.inTree = strings.TrimSuffix(prefix, "\n")
	return nil
}

// disableFilters goes by name, since Git has no switch for them all.
func (r *repository) disableFilters(ctx context.Context) error {
	names, cut, err := r.run(ctx, "config", "--list", "--name-only", "-z")
	if err != nil {
		return err
	}
	if cut {
		return arenaerr.Limit.Errorf("the repository's configuration is too large to check: shorten .git/config")
	}
	for name := range strings.SplitSeq(names, "\x00") {
		if !strings.HasPrefix(name, "filter.") {
			continue
		}
		if strings.Contains(name, "=") {
			return arenaerr.Denied.Errorf("the setting %q cannot be switched off: rename that filter in the repository's configuration", name)
		}
		r.settings = append(r.settings, "-c", name+"=")
	}
	return nil
}

// run returns the start of Git's output as it is, and whether there was more.
func (r *repository) run(ctx context.Context, args ...string) (out string, cut bool, err error) {
	return r.runInto(ctx, &window{limit: maxOutputBytes}, args...)
}

// runInto is run for any part of the output. It stops Git once it has that.
func (r *repository) runInto(ctx context.Context, stdout *window, args ...string) (out string, cut bool, err error) {
	ctx, stop := context.WithTimeout(ctx, maxRunTime)
	defer stop()
	stdout.full = stop
	stderr := &window{limit: 2000, full: func() {}}
	// A partial clone would fetch what it lacks, through a program of its choice.
	env := []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "LANGUAGE=en"}
	if r.place.Sandbox != nil {
		env = append(env, "GIT_CONFIG_GLOBAL="+os.DevNull) // there, HOME is the workspace
	}
	process, err := shell.Start(ctx, shell.Program{
		Place: r.place, Args: slices.Concat([]string{"git"}, r.settings, args), Env: env, Stdout: stdout, Stderr: stderr,
	})
	if errors.Is(err, exec.ErrNotFound) {
		return "", false, arenaerr.Configuration.Errorf("git is not installed: install it, and put it on PATH")
	} else if err != nil {
		return "", false, err
	}
	switch exit, err := process.Wait(); {
	case err != nil:
		return "", false, err
	case stdout.cut:
	case exit.Stopped:
		return "", false, arenaerr.From(fmt.Errorf("git %s was stopped: %w", args[0], ctx.Err()), arenaerr.Cancelled)
	case exit.Code != 0:
		return "", false, arenaerr.Execution.Errorf("git %s failed: %s", args[0], strings.TrimSpace(shell.Readable(r.place.Workspace, stderr.kept.String())))
	}
	return stdout.kept.String(), stdout.cut, nil
}

// operands returns the end of a command line, where nothing can be an option.
func (r *repository) operands(revision string) ([]string, error) {
	// After a colon comes a file's name, which the policy would not have seen.
	if strings.HasPrefix(revision, "-") || strings.ContainsAny(revision, ":\x00\n") {
		return nil, arenaerr.Validation.Errorf("%.100q is not a revision: give a commit, branch, tag or range, such as HEAD~2 or main..topic, and files as paths", revision)
	}
	operands := append([]string{"--"}, r.paths...)
	if revision == "" {
		return operands, nil
	}
	return append([]string{revision}, operands...), nil
}

// window keeps limit bytes of a stream after the first skip, and calls full if there is more.
type window struct {
	skip  int64 // counts down
	limit int
	full  func()
	kept  bytes.Buffer
	cut   bool
}

func (w *window) Write(p []byte) (int, error) {
	rest := p[min(w.skip, int64(len(p))):]
	w.skip -= int64(len(p) - len(rest))
	room := w.limit - w.kept.Len()
	w.kept.Write(rest[:min(len(rest), room)])
	if len(rest) > room {
		w.cut = true
		w.full()
	}
	return len(p), nil
}
