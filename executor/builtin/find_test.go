package builtin_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
)

// plant writes files, and the folders that they need.
func (h host) plant(files map[string]string) host {
	h.t.Helper()
	for name, content := range files {
		check(h.t, os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
		h.put(name, content)
	}
	return h
}

func newProject(t *testing.T) host {
	return newHost(t).plant(map[string]string{
		".gitignore": "dist/\n*.log\n", ".git/config": "needle", "dist/app.js": "needle", "debug.log": "needle",
		"main.go": "package main\r\n\r\n// Needle\r\nfunc needle() {}\r\n", "src/a.ts": "needle(1)", "src/deep/b.tsx": "hay",
	})
}

type findings struct {
	Entries, Matches []struct{ Path, Text string }
	Unsearched       []string
	Truncated        bool
}

func wantPaths(t *testing.T, result executor.ToolResult, want string) {
	t.Helper()
	var got []string
	data := dataOf[findings](t, result)
	for _, item := range slices.Concat(data.Entries, data.Matches) {
		got = append(got, item.Path)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("found %q, want %s", got, want)
	}
}

func TestListingAndFindingLeaveOutWhatGitIgnores(t *testing.T) {
	h := newProject(t)
	wantData(t, h.call("list_files", object{"path": "/home/user/src"}),
		`{"entries": [{"path": "src/a.ts", "type": "file", "size": 9}, {"path": "src/deep", "type": "folder"}]}`)
	for _, c := range []struct {
		tool   string
		params object
		want   string
	}{
		{"list_files", object{}, ".gitignore main.go src"},
		{"list_files", object{"depth": 2}, ".gitignore main.go src src/a.ts src/deep"},
		{"list_files", object{"include_ignored": true}, ".gitignore debug.log dist main.go src"},
		{"list_files", object{"path": "dist"}, "dist/app.js"},
		{"find_files", object{"glob": "*.{ts,tsx,js}"}, "src/a.ts src/deep/b.tsx"},
		{"find_files", object{"glob": "./src/*"}, "src/a.ts"},
		{"find_files", object{"glob": "deep/**", "path": "src"}, "src/deep/b.tsx"},
		{"search_files", object{"pattern": "needle"}, "main.go src/a.ts"},
		{"search_files", object{"pattern": "needle", "include_ignored": true}, "debug.log dist/app.js main.go src/a.ts"},
		{"search_files", object{"pattern": "NEEDLE", "ignore_case": true, "glob": "*.go"}, "main.go main.go"},
		{"search_files", object{"pattern": "needle(1", "literal": true}, "src/a.ts"},
		{"search_files", object{"pattern": "needle", "path": "debug.log"}, "debug.log"},
	} {
		wantPaths(t, h.call(c.tool, c.params), c.want)
	}
	h.refuses("list_files", object{"path": "absent"}, arenaerr.NotFound, "absent")
	h.refuses("find_files", object{"glob": "[a"}, arenaerr.Validation, "not a valid glob")
	h.refuses("find_files", object{"glob": "../*"}, arenaerr.Validation, "must be relative")
	h.refuses("search_files", object{"pattern": "(?=x)"}, arenaerr.Validation, "RE2")
}

func TestSearchShowsLinesWithTheirContext(t *testing.T) {
	h := newProject(t)
	wantData(t, h.call("search_files", object{"pattern": "Needle$", "context": 1}),
		`{"matches": [{"path": "main.go", "line": 3, "text": "// Needle", "before": [""], "after": ["func needle() {}"]}]}`)

	h.plant(map[string]string{"min.js": strings.Repeat("é", 5000) + "pin" + strings.Repeat("é", 5000), "wide": "\xff\xfep\x00i\x00n\x00", "bin": "pin\x00"})
	result := h.call("search_files", object{"pattern": "pin"})
	wantPaths(t, result, "min.js wide")
	if text := dataOf[findings](t, result).Matches[0].Text; len(text) > 410 || !strings.Contains(text, "épiné") {
		t.Errorf("a long line is shown as %q", text)
	}
}

func TestSearchStaysOutOfSecretsAndLinks(t *testing.T) {
	h := newHost(t).plant(map[string]string{".env": "KEY=1", "../outside/file": "KEY=2", ".env.example": "KEY="})
	check(t, os.Symlink("../outside", h.path("folder")))
	check(t, os.Symlink(".env", h.path("link")))
	wantData(t, h.call("search_files", object{"pattern": "KEY"}),
		`{"matches": [{"path": ".env.example", "line": 1, "text": "KEY="}], "unsearched": [".env"]}`)
	wantPaths(t, h.call("search_files", object{"pattern": "KEY", "path": "link"}), "")
	for _, tool := range []string{"list_files", "search_files"} {
		params := object{"path": "folder"}
		if tool == "search_files" {
			params["pattern"] = "KEY"
		}
		h.refuses(tool, params, arenaerr.Denied, "outside the workspace")
	}
}

func TestLongResultsAreCutAndSaySo(t *testing.T) {
	h := newHost(t)
	for i := range 1001 {
		h.put(fmt.Sprint(i), "x")
	}
	if data := dataOf[findings](t, h.call("list_files", object{})); len(data.Entries) != 1000 || !data.Truncated {
		t.Errorf("%d entries, truncated %v", len(data.Entries), data.Truncated)
	}
	if data := dataOf[findings](t, h.call("search_files", object{"pattern": "x", "limit": 3})); len(data.Matches) != 3 || !data.Truncated {
		t.Errorf("%d matches, truncated %v", len(data.Matches), data.Truncated)
	}
}

func TestSearchIsNoWayAroundARule(t *testing.T) {
	rules := []policy.Rule{
		{Name: "payroll", Effect: runtime.Deny, Tools: []string{"read_file"}, Paths: []string{"pay/"}},
		{Name: "drafts", Effect: runtime.Ask, Paths: []string{"*.draft"}},
	}
	var judge *policy.Policy
	h := newHostWith(t, "ws", builtin.Options{}, runtime.Options{
		Policy: runtime.PolicyFunc(func(ctx context.Context, r runtime.Request) runtime.Decision { return judge.Decide(ctx, r) }),
	}).plant(map[string]string{"a": "Ada 1", "b.draft": "Ada 2", "pay/may": "Ada 3"})
	judge, err := policy.New(policy.Options{Rules: append(rules, policy.Defaults(policy.Environment{})...), Workspace: h.workspace})
	check(t, err)
	wantData(t, h.call("search_files", object{"pattern": "Ada", "limit": 1}), `{"matches": [{"path": "a", "line": 1, "text": "Ada 1"}]}`)
	wantData(t, h.call("search_files", object{"pattern": "Ada 3", "path": "pay"}), `{"matches": []}`)
}
