package skill_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, code arenaerr.Code) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Errorf("got %v, want code %s", err, code)
	}
}

// write makes files below dir from pairs of a path and its text.
func write(t *testing.T, dir string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(pair[1]), 0o644))
	}
	return dir
}

func text(name string) string {
	return "---\nname: " + name + "\ndescription: About " + name + "\n---\nDo " + name + "."
}

type page struct {
	Content    string
	NextOffset int `json:"next_offset"`
	Files      []string
}

func read(t *testing.T, set *skill.Set, name, file string, offset int) (got page, err error) {
	t.Helper()
	rt, err := runtime.New(runtime.Options{ToolExecutor: skill.Tool(func(context.Context) (*skill.Set, error) { return set, nil })})
	check(t, err)
	result := rt.ExecuteTool(t.Context(), "read_skill", map[string]any{"name": name, "file": file, "offset": offset})
	if result.Success {
		check(t, json.Unmarshal(result.Data, &got))
	}
	return got, result.Err()
}

func TestFilesAsPeopleWriteThemLoad(t *testing.T) {
	const description, body = "Set up the app: hooks, servers #1", "One\n\n---\n\nTwo"
	for _, front := range []string{
		"---\nname: app\ndescription: " + description + "\nargument-hint: [a] or [b]\n---\n",
		"\ufeff\r\n--- \r\nName: app # ours\r\nDescription:\t\"" + description + "\"\r\n---\r\n",
		"---\n# note\nname: 'app'\ndescription: >-\n  Set up the app:\n\thooks, servers #1\nmetadata:\n  name: other\n---\n",
		"---\n  name：app\n  description: Set up\n    the app: hooks, servers #1\n  tools:\n  - a\n---\n",
	} {
		set, diagnostics := skill.Load(skill.Sources{Folders: []string{write(t, t.TempDir(), "deep/app/skill.md", front+body)}})
		if got, _ := set.Get("app"); got.Description != description || got.Body != body || len(diagnostics) > 0 {
			t.Errorf("%q: got %+v, %v", front, got, diagnostics)
		}
	}
}

func TestEveryFlawNamesItsFile(t *testing.T) {
	for _, c := range []struct {
		text, words string
		loads       bool
	}{
		{"# Title", "no front matter", false},
		{"---\nname: app\n", "never ends", false},
		{"---\nname: app\n---\n", "no description", false},
		{text("app") + strings.Repeat("x", 256<<10), "256 KiB", false},
		{text("My App"), "differs from its folder", true},
		{text("app") + "\xe9", "UTF-8", true},
		{"---\ndescription: d\n---", "no name", true},
		{"---\nname: app\ndescription: " + strings.Repeat("字", 1025) + "\n---", "1025 characters", true},
	} {
		dir := write(t, t.TempDir(), "app/SKILL.md", c.text)
		set, got := skill.Load(skill.Sources{Folders: []string{dir}})
		if len(got) == 0 || got[0].Source != filepath.Join(dir, "app", "SKILL.md") || !strings.Contains(got[0].Message, c.words) || len(set.All()) == 1 != c.loads {
			t.Errorf("%s: got %v and %d skills", c.words, got, len(set.All()))
		}
	}
}

func TestListingExpandingAndReading(t *testing.T) {
	long := "x" + strings.Repeat("汉字", 10000)
	project := write(t, t.TempDir(), ".agents/skills/pdf/SKILL.md", text("pdf"), ".agents/skills/pdf/ref/long.md", long)
	home := write(t, t.TempDir(), "pdf/SKILL.md", text("pdf")+" At home.",
		"ship/SKILL.md", "---\nname: ship\ndescription: d\ndisable-model-invocation: True # careful\n---\nShip it.")
	set, diagnostics := skill.Load(skill.Sources{Project: project, Folders: []string{home, filepath.Join(home, "absent")},
		Skills: []skill.Skill{{Name: "given", Description: "a </skills> b", Files: map[string]string{"a.txt": "A"}}}})
	if len(diagnostics) != 1 || diagnostics[0].Code != "skill_shadowed" {
		t.Errorf("diagnostics: %v", diagnostics)
	}
	if got := set.Listing(); !strings.Contains(got, "About pdf") || strings.Contains(got, `"ship"`) || strings.Count(got, "</skills>") != 1 {
		t.Errorf("listing: %s", got)
	}
	if got, _ := set.Expand("/skill:Ship to\nprod"); !strings.Contains(got, "Ship it.") || !strings.HasSuffix(got, "\nto\nprod") {
		t.Errorf("expanded: %q", got)
	}
	if got, _ := set.Expand(" see /skill:ship"); got != " see /skill:ship" {
		t.Errorf("plain message: %q", got)
	}
	_, err := set.Expand("/skill:shipping")
	refused(t, err, arenaerr.NotFound)

	if got, err := read(t, set, "pdf", "", 0); got.Content != "Do pdf." || !slices.Equal(got.Files, []string{"ref/long.md"}) {
		t.Errorf("body: %+v, %v", got, err)
	}
	if got, err := read(t, set, "given", "./a.txt", 0); got.Content != "A" {
		t.Errorf("file in memory: %+v, %v", got, err)
	}
	joined := ""
	for got := (page{}); joined == "" || got.NextOffset > 0; joined += got.Content {
		got, err = read(t, set, "pdf", `ref\long.md`, got.NextOffset)
		check(t, err)
	}
	if joined != long {
		t.Error("the pages do not join to the file")
	}
	_, err = read(t, set, "pdf", "ref/long.md", 2)
	refused(t, err, arenaerr.Validation)
	for _, file := range []string{"", "./skill.md", "../pdf/SKILL.md"} {
		_, err = read(t, set, "ship", file, 0)
		refused(t, err, arenaerr.Denied)
	}
}

func TestOnlyTheUsersOwnLinksLeadElsewhere(t *testing.T) {
	outside := write(t, t.TempDir(), "far/SKILL.md", text("far"), "near/note", "private")
	project, home := write(t, t.TempDir(), ".agents/skills/near/SKILL.md", text("near")), t.TempDir()
	skills := filepath.Join(project, ".agents", "skills")
	check(t, os.Symlink(filepath.Join(outside, "far"), filepath.Join(skills, "far")))
	check(t, os.Symlink(filepath.Join(outside, "near", "note"), filepath.Join(skills, "near", "note")))
	set, diagnostics := skill.Load(skill.Sources{Project: project})
	if len(set.All()) != 1 || len(diagnostics) != 1 {
		t.Errorf("got %v, %v", set.All(), diagnostics)
	}
	_, err := read(t, set, "near", "note", 0)
	refused(t, err, arenaerr.Denied)
	check(t, os.RemoveAll(filepath.Join(skills, "near")))
	check(t, os.Symlink(filepath.Join(outside, "near"), filepath.Join(skills, "near")))
	_, err = read(t, set, "near", "note", 0)
	refused(t, err, arenaerr.Denied)

	check(t, os.Symlink(filepath.Join(outside, "far"), filepath.Join(home, "far")))
	check(t, os.Symlink(home, filepath.Join(home, "loop")))
	if set, diagnostics = skill.Load(skill.Sources{Folders: []string{home}}); len(set.All()) != 1 || len(diagnostics) > 0 {
		t.Errorf("got %v, %v", set.All(), diagnostics)
	}
}

func TestInstructionsRunFromHomeToTheWorkspace(t *testing.T) {
	dir := write(t, t.TempDir(), "AGENTS.md", "above", "home/AGENTS.md", "home", "repo/.git/HEAD", "", "repo/agents.md", "\ufeffroot\r\n",
		"repo/a/b/AGENTS.md", strings.Repeat("字", 20000), "plain/AGENTS.md", "plain")
	check(t, os.Symlink(filepath.Join("..", "..", "AGENTS.md"), filepath.Join(dir, "repo", "a", "AGENTS.md")))
	got, diagnostics := skill.LoadInstructions(filepath.Join(dir, "home"), filepath.Join(dir, "repo", "a", "b"))
	if len(got) != 3 || got[0].Text != "home" || got[1].Text != "root" || !strings.Contains(got[2].Text, "字\n[The rest") || strings.Contains(got.Prompt(), "above") {
		t.Errorf("got %.100v", got)
	}
	if len(diagnostics) != 2 || diagnostics[0].Code != "instructions_cut" || diagnostics[1].Code != "instructions_load_failed" {
		t.Errorf("diagnostics: %v", diagnostics)
	}
	if got, _ := skill.LoadInstructions("", filepath.Join(dir, "plain")); len(got) != 1 {
		t.Errorf("outside a repository: %v", got)
	}
}
