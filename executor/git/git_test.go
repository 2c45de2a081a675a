//go:build unix

package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/git"
	"github.com/arena/arena/executor/internal/tooltest"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/testing/arenabin"
)

type args = tooltest.Args

type diffPage struct {
	Text       string `json:"diff"`
	Truncated  bool
	NextOffset int `json:"next_offset"`
	Withheld   []string
}

type logPage struct {
	Commits []struct{ Hash, Author, Date, Subject, Body string }
	HasMore bool `json:"has_more"`
}

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

type host struct {
	tooltest.Caller
	dir string
}

func newHost(t *testing.T, box *sandbox.Sandbox, script string) host {
	t.Helper()
	arenabin.Require(t, "git")
	t.Parallel()
	h := hostIn(t, tooltest.Workspace(t, workspace.Options{}, nil), box)
	h.sh(script)
	return h
}

func hostIn(t *testing.T, w *workspace.Workspace, box *sandbox.Sandbox) host {
	t.Helper()
	tools, err := executor.NewMux(git.Tools(git.Options{Workspace: w, Sandbox: box})...)
	tooltest.Check(t, err)
	rt, err := runtime.New(runtime.Options{ToolExecutor: tools})
	tooltest.Check(t, err)
	return host{tooltest.Caller{T: t, Context: t.Context(), Runtime: rt}, w.Dir()}
}

func (h host) sh(script string) {
	h.T.Helper()
	cmd := exec.CommandContext(h.Context, "sh", "-ec", script)
	cmd.Dir = h.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_AUTHOR_NAME=作者", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com"}
	if out, err := cmd.CombinedOutput(); err != nil {
		h.T.Fatalf("%v\n%s", err, out)
	}
}

func (h host) status(a args) git.Status { return tooltest.Call[git.Status](h.Caller, "git_status", a) }
func (h host) diff(a args) string       { return tooltest.Call[diffPage](h.Caller, "git_diff", a).Text }
func (h host) log(a args) logPage       { return tooltest.Call[logPage](h.Caller, "git_log", a) }

func TestStatusDiffAndLog(t *testing.T) {
	h := newHost(t, tooltest.Sandbox(t), `git init -qb main app; cd app
		echo one > '说 明.md'; echo kept > old; echo 1 > ./--output=x; echo same > touched; git add .; git commit -qm 第一 -m Why.
		git branch base; git branch -qu base; git commit -q --allow-empty -m Second
		git mv old new; echo two >> '说 明.md'; echo 2 >> ./--output=x; touch fresh; touch -t 200101010000 touched`)
	status := h.status(args{})
	if diff := cmp.Diff([]git.File{
		{Path: "app/--output=x", Unstaged: "modified"},
		{Path: "app/new", From: "app/old", Staged: "renamed"},
		{Path: "app/说 明.md", Unstaged: "modified"},
		{Path: "app/fresh", Unstaged: "untracked"},
	}, status.Files); diff != "" || status.String() != "On branch main, 1 ahead of and 0 behind base; 4 paths have changes." {
		t.Error(status, diff)
	}
	if got := h.diff(args{}); !strings.Contains(got, "+++ b/app/说 明.md") || !strings.Contains(got, "+two\n") || strings.Contains(got, "touched") {
		t.Error(got)
	}
	if got := h.diff(args{"summary": true}); got != "1\t0\t--output=x\n1\t0\t说 明.md\n" {
		t.Errorf("%q", got)
	}
	if got := h.diff(args{"paths": []string{"app/--output=x"}}); !strings.HasSuffix(got, "+2\n") {
		t.Error(got)
	}
	if got := h.diff(args{"staged": true}); !strings.Contains(got, "rename to new") {
		t.Error(got)
	}
	if log := h.log(args{"limit": 1}); len(log.Commits) != 1 || log.Commits[0].Hash != status.Commit || !log.HasMore {
		t.Errorf("%+v", log)
	}
	if log := h.log(args{"skip": 1}); log.HasMore || log.Commits[0].Subject != "第一" || log.Commits[0].Body != "Why." || log.Commits[0].Author != "作者 <test@example.com>" {
		t.Errorf("%+v", log)
	}
	for _, tool := range []string{"git_diff", "git_log"} {
		h.Refuses(tool, args{"revision": "--output=x"}, arenaerr.Validation, "not a revision")
		h.Refuses(tool, args{"revision": "HEAD:old"}, arenaerr.Validation, "not a revision")
		h.Refuses(tool, args{"revision": "absent"}, arenaerr.Execution, "absent")
		h.Refuses(tool, args{"paths": []string{"../x"}}, arenaerr.Denied, "outside")
		h.Refuses(tool, args{"paths": []string{"new"}}, arenaerr.Validation, "top of the workspace")
	}
}

func TestADiffShowsASecretFileOnlyByName(t *testing.T) {
	h := newHost(t, tooltest.Sandbox(t), `git init -q app; cd app; mkdir certs; touch .env certs/a.key notes '*'; git add .; git commit -qm First
		echo made-up | tee .env certs/a.key; echo plain > notes; echo star > '*'`)
	got := tooltest.Call[diffPage](h.Caller, "git_diff", args{})
	if strings.Contains(got.Text, "made-up") || !strings.Contains(got.Text, "+plain") || !cmp.Equal(got.Withheld, []string{"app/.env", "app/certs/a.key"}) {
		t.Errorf("%+v", got)
	}
	for path, lines := range map[string]int{"app": 0, "app/certs": 0, "app/*": 0, "app/.env": 1} {
		if got := h.diff(args{"paths": []string{path}, "revision": "HEAD"}); strings.Count(got, "made-up") != lines || strings.Contains(got, "plain") != (path == "app") {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestAFirstCommitHasItsOwnDiff(t *testing.T) {
	h := newHost(t, nil, "git init -q; echo one > a; echo KEY > .env; git add .; git commit -qm first; echo two > a")
	if diff := h.diff(args{"revision": "HEAD^!"}); !strings.HasPrefix(diff, "diff --git a/a b/a") || !strings.HasSuffix(diff, "+one\n") || strings.Contains(diff, "KEY") {
		t.Errorf("got %q", diff)
	}
}

func TestFromNoRepositoryToAConflict(t *testing.T) {
	h := newHost(t, tooltest.Sandbox(t), "")
	h.Refuses("git_status", args{}, arenaerr.NotFound, "git init")
	h.sh("git init -qb main")
	if status, log := h.status(args{}), h.log(args{}); status.String() != "On branch main, with no commit yet; nothing has changed." || len(log.Commits) > 0 {
		t.Error(status, log)
	}
	h.sh(`echo 1 > f; git add f; git commit -qm 1; echo 2 > f; git commit -qam 2; git checkout -q HEAD~; echo 3 > f; git commit -qam 3; ! git merge main`)
	if status := h.status(args{}); !strings.HasPrefix(status.String(), "Detached at ") || status.Files[0] != (git.File{Path: "f", Unstaged: "conflicted"}) {
		t.Error(status, status.Files)
	}
}

func TestAWorkspaceInsideARepositorySeesOnlyItself(t *testing.T) {
	outer := newHost(t, nil, `git init -q; mkdir part; echo 1 | tee top part/f; git add .; git commit -qm 1; echo 2 | tee top part/f`)
	w, err := workspace.New(filepath.Join(outer.dir, "part"), workspace.Options{})
	tooltest.Check(t, err)
	h := hostIn(t, w, nil)
	if files, diff := h.status(args{}).Files, h.diff(args{}); len(files) != 1 || files[0].Path != "f" || strings.Contains(diff, "top") || !strings.Contains(diff, "+++ b/f") {
		t.Error(files, diff)
	}
}

func TestLongOutputComesInPages(t *testing.T) {
	h := newHost(t, nil, `git init -q; touch big $(seq 1001); git add big
		yes 汉字汉字汉字汉字汉字汉字 | head -n 40000 > lines; { cat lines; tr -d '\n' < lines; } > big; git diff > lines`)
	want, err := os.ReadFile(filepath.Join(h.dir, "lines"))
	tooltest.Check(t, err)
	var pages []string
	for page := (diffPage{Truncated: true}); page.Truncated && len(pages) < 10; pages = append(pages, page.Text) {
		page = tooltest.Call[diffPage](h.Caller, "git_diff", args{"offset": page.NextOffset})
	}
	if len(pages) != 4 || !strings.HasSuffix(pages[0], "字\n") || strings.Join(pages, "") != string(want) {
		t.Errorf("%d pages of %d bytes together, for a diff of %d", len(pages), len(strings.Join(pages, "")), len(want))
	}
	h.Refuses("git_diff", args{"offset": len(want)}, arenaerr.Validation, "past the end")

	first, rest := h.status(args{}), h.status(args{"skip": 1000})
	if !first.Truncated || len(first.Files) != 1000 || rest.Truncated || len(rest.Files) != 3 || rest.Files[2].Path != "lines" {
		t.Error(first, rest.Files)
	}
}

func TestARepositorysSettingsRunNothing(t *testing.T) {
	h := newHost(t, nil, `git init -q; git init -q sub
		for repo in sub .; do (cd $repo; echo 1 | tee f g h; printf 'f filter=one diff=one\ng filter=Two.x diff=two\n' > .gitattributes; git add .; git commit -qm 1); done
		git update-ref HEAD $(git cat-file commit HEAD | sed '/^committer/a\
gpgsig -----BEGIN PGP SIGNATURE-----' | git hash-object -t commit -w --stdin)
		for name in monitor external textconv command clean process gpg sub post-index-change; do
			printf '#!/bin/sh\necho %s >> "%s/ran"; exit 1\n' $name "$PWD" > .git/hooks/$name; chmod +x .git/hooks/$name
		done
		git config core.fsmonitor .git/hooks/monitor; git config diff.external .git/hooks/external
		git config diff.one.textconv .git/hooks/textconv; git config diff.two.command .git/hooks/command
		git config filter.one.clean .git/hooks/clean; git config filter.Two.x.process .git/hooks/process; git config filter.one.required true
		git config log.showSignature true; git config gpg.program .git/hooks/gpg; git config diff.submodule diff
		git -C sub config filter.one.clean ../.git/hooks/sub
		echo 2 | tee f g sub/f; touch -t 200101010000 h`)
	if files, diff, log := h.status(args{}).Files, h.diff(args{"revision": "HEAD"}), h.log(args{}); len(files) != 2 || strings.Count(diff, "\n+2\n") != 2 || len(log.Commits) != 1 {
		t.Error(files, diff, log)
	}
	if ran, err := os.ReadFile(filepath.Join(h.dir, "ran")); err == nil {
		t.Errorf("these ran:\n%s", ran)
	}
	// Plain Git does run them.
	h.sh(`git status || :; git log || :; git -C sub status; for name in monitor clean gpg sub; do grep $name ran; done; git config filter.a=b.clean x`)
	h.Refuses("git_status", args{}, arenaerr.Denied, "rename that filter")
}
