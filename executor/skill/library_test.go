package skill_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/testing/arenabin"
)

func inUse(t *testing.T, library *skill.Library, want int) *skill.Set {
	t.Helper()
	skills, _, err := library.Skills(t.Context())
	check(t, err)
	if len(skills) != want {
		t.Fatalf("%d skills are in use, want %d", len(skills), want)
	}
	set, _ := skill.Load(skill.Sources{Imported: skills})
	return set
}

func TestAnImportIsUsedOnlyAsApproved(t *testing.T) {
	for _, method := range []skill.Method{skill.Copy, skill.Link} {
		ctx, dir := t.Context(), t.TempDir()
		source := write(t, t.TempDir(), "pdf/SKILL.md", text("pdf"), "pdf/run.sh", "echo one")
		library, origin := skill.NewLibrary(dir, store.NewMemory()), skill.Origin{Method: method, Location: source}
		_, _, err := library.Import(ctx, origin)
		check(t, err)
		_, _, err = library.Import(ctx, origin)
		refused(t, err, arenaerr.Conflict)
		check(t, library.SetEnabled(ctx, "pdf", true))
		inUse(t, library, 0)

		review, err := library.Review(ctx, "pdf")
		if err != nil || review.Status != skill.Pending || len(review.Files) != 2 || review.Files[1].Text != "echo one" {
			t.Fatalf("review: %+v, %v", review, err)
		}
		check(t, library.Approve(ctx, "pdf", review.Hash))
		check(t, library.SetEnabled(ctx, "pdf", false))
		inUse(t, library, 0)
		check(t, library.SetEnabled(ctx, "pdf", true))
		set := inUse(t, library, 1)

		write(t, source, "pdf/run.sh", "echo two")
		if got, err := read(t, set, "pdf", "run.sh", 0); method == skill.Link {
			refused(t, err, arenaerr.Denied)
			inUse(t, library, 0)
			refused(t, library.Approve(ctx, "pdf", review.Hash), arenaerr.Conflict)
			if entries, _ := library.List(ctx); entries[0].Status != skill.Changed {
				t.Errorf("status: %s", entries[0].Status)
			}
		} else if got.Content != "echo one" {
			t.Errorf("the copy reads %q, %v", got.Content, err)
		}

		check(t, library.Remove(ctx, "pdf"))
		refused(t, library.Remove(ctx, "pdf"), arenaerr.NotFound)
		_, err = os.Stat(filepath.Join(source, "pdf", "run.sh"))
		check(t, err)
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("left in the library: %v", left)
		}
	}
}

func TestImportFromGit(t *testing.T) {
	arenabin.Require(t, "git")
	ctx := t.Context()
	repository := write(t, t.TempDir(), "skills/a/SKILL.md", text("a"), "skills/a/说明 1.md", "\xff\xfe\x60\x4f!\x00", "skills/bad/SKILL.md", "?", "b/SKILL.md", text("b"))
	check(t, os.Symlink("../../b/SKILL.md", filepath.Join(repository, "skills", "a", "link")))
	for _, command := range []string{
		"init -q", "add .", "update-index --add --cacheinfo 160000," + strings.Repeat("1", 40) + ",skills/a/module",
		"-c user.name=test -c user.email=test@example.com commit -qm skills", "tag v1",
	} {
		if out, err := exec.Command("git", append([]string{"-C", repository}, strings.Fields(command)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", command, err, out)
		}
	}
	library := skill.NewLibrary(t.TempDir(), store.NewMemory())
	entries, diagnostics, err := library.Import(ctx, skill.Origin{Method: skill.Git, Location: repository, Ref: "v1", Subfolder: "skills/"})
	if err != nil || len(entries) != 1 || len(diagnostics) != 1 || diagnostics[0].Source != repository+"/skills/bad/SKILL.md" {
		t.Fatalf("got %v, %v, %v", entries, diagnostics, err)
	}
	if review, _ := library.Review(ctx, "a"); len(review.Files) != 2 || review.Files[1].Text != "你!" {
		t.Errorf("files: %+v", review.Files)
	}
	if entries, _, err = library.Import(ctx, skill.Origin{Method: skill.Git, Location: repository}); len(entries) != 1 || entries[0].Name != "b" {
		t.Errorf("the whole repository: %v, %v", entries, err)
	}

	write(t, repository, "big", strings.Repeat("0", 65<<20))
	check(t, exec.Command("git", "-C", repository, "add", "big").Run())
	check(t, exec.Command("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "big").Run())
	for origin, code := range map[skill.Origin]arenaerr.Code{
		{Location: repository}:                                  arenaerr.Limit,
		{Location: "--version"}:                                 arenaerr.Validation,
		{Location: "ext::true"}:                                 arenaerr.Validation,
		{Location: "file://name:secret@" + repository}:          arenaerr.Validation,
		{Location: repository, Ref: "--help"}:                   arenaerr.Validation,
		{Location: repository, Subfolder: "../x"}:               arenaerr.Validation,
		{Location: repository, Ref: "absent"}:                   arenaerr.Execution,
		{Location: repository, Ref: "v1", Subfolder: "nothing"}: arenaerr.NotFound,
	} {
		origin.Method = skill.Git
		_, _, err := library.Import(ctx, origin)
		refused(t, err, code)
	}
}
