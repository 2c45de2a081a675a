//go:build unix

package lsp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/internal/tooltest"
	"github.com/arena/arena/executor/lsp"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/testing/arenabin"
)

type args = tooltest.Args

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

type host struct {
	tooltest.Caller
	*workspace.Workspace
}

func newHost(t *testing.T, config string, files map[string]string, readable ...string) host {
	t.Helper()
	w, configFile := tooltest.Workspace(t, workspace.Options{}, files), filepath.Join(t.TempDir(), "lsp.json")
	tooltest.Check(t, os.WriteFile(configFile, []byte(config), 0o600))
	pool := lsp.NewPool(lsp.Options{Workspace: w, Sandbox: tooltest.Sandbox(t, readable...), ConfigFile: configFile})
	t.Cleanup(func() { tooltest.Check(t, pool.Close()) })
	tools, err := executor.NewMux(pool.Tools()...)
	tooltest.Check(t, err)
	rt, err := runtime.New(runtime.Options{ToolExecutor: tools})
	tooltest.Check(t, err)
	return host{tooltest.Caller{T: t, Context: t.Context(), Runtime: rt}, w}
}

func (h host) expect(tool string, a args, parts ...string) {
	h.T.Helper()
	result := h.Runtime.ExecuteTool(h.Context, tool, a)
	tooltest.Check(h.T, result.Err())
	for _, part := range parts {
		if !strings.Contains(string(result.Data), part) {
			h.T.Errorf("%s %v: got %s, want %s", tool, a, result.Data, part)
		}
	}
}

func (h host) write(name, text string) {
	h.T.Helper()
	_, err := h.WriteFile(name, []byte(text))
	tooltest.Check(h.T, err)
}

func TestTypeScript(t *testing.T) {
	packages, err := filepath.Abs("../../testing/langservers")
	tooltest.Check(t, err)
	arenabin.InstallPackages(t, packages)
	t.Setenv("PATH", filepath.Join(packages, "node_modules", ".bin")+":"+os.Getenv("PATH"))
	h := newHost(t, "", map[string]string{
		"tsconfig.json": `{"compilerOptions": {"strict": true, "lib": ["es5"]}}`,
		"价.ts":          "/** What it costs. */\nexport const price = 1;\n",
		"use.ts":        "\uFEFFimport { price } from './价';\r\n/* 😀 */ const label: string = price;\r\n",
	}, packages)
	h.expect("lsp_diagnostics", args{"path": "use.ts"}, `"line":2,"column":15,"severity":"error","code":"2322"`)
	h.expect("lsp_definition", args{"path": "use.ts", "line": 2, "symbol": "price"}, `{"path":"价.ts","line":2,"column":14,"text":"export const price = 1;"}`)
	h.expect("lsp_references", args{"path": "价.ts", "line": 2, "column": 14}, `"path":"use.ts","line":1`, `"path":"use.ts","line":2,"column":31`)
	h.expect("lsp_hover", args{"path": "use.ts", "line": 2, "column": 31}, "What it costs.")

	h.write("价.ts", "export const price = 'one';\n")
	h.expect("lsp_diagnostics", args{"path": "use.ts"}, `"diagnostics":[]`)
	tooltest.Check(t, os.Remove(filepath.Join(h.Dir(), "价.ts")))
	h.expect("lsp_diagnostics", args{"path": "use.ts"}, `"code":"2307"`)

	h.Refuses("lsp_hover", args{"path": "use.ts", "line": 9, "column": 1}, arenaerr.Validation, "only 3 lines")
	h.Refuses("lsp_hover", args{"path": "use.ts", "line": 2, "symbol": "pric"}, arenaerr.Validation, "is not on line 2")
	h.Refuses("lsp_hover", args{"path": "use.ts", "line": 2}, arenaerr.Validation, "give symbol")
	h.Refuses("lsp_diagnostics", args{"path": "../x.ts"}, arenaerr.Denied, "outside")
	h.Refuses("lsp_diagnostics", args{"path": "absent.ts"}, arenaerr.NotFound, "absent.ts")
}

func TestGo(t *testing.T) {
	arenabin.Require(t, "gopls")
	for name, config := range map[string]string{
		"built in":                "",
		"by config, which pushes": "\uFEFF{\"servers\": {\"mine\": {\"command\": \"gopls\", \"languages\": {\"*.GO\": \"go\"}}}, // a comment\n}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t, config, map[string]string{
				"go.mod":   "module shop\n\ngo 1.22\n",
				"price.go": "package shop\n\n// Price is what it costs.\nvar Price = 1\n",
				"use.go":   "package shop\n\nvar Label string = Price\n",
			})
			h.expect("lsp_definition", args{"path": "use.go", "line": 3, "symbol": "Price"}, `"path":"price.go","line":4,"column":5`)
			h.expect("lsp_hover", args{"path": "use.go", "line": 3, "symbol": "Price"}, "what it costs")
			h.expect("lsp_diagnostics", args{"path": "use.go"}, `"line":3,"column":20,"severity":"error"`)
			h.write("price.go", "package shop\n\nvar Price = \"one\"\n")
			h.expect("lsp_diagnostics", args{"path": "use.go"}, `"diagnostics":[]`)
		})
	}
}

func TestAServerThatCannotAnswerIsExplained(t *testing.T) {
	files := map[string]string{"a.py": "", "a.rb": "", "a.txt": ""}
	h := newHost(t, `{"servers": {
		"python": {"command": "sh", "args": ["-c", "echo no licence >&2"], "languages": {"py": "python"}},
		"ruby": {"command": "absent-server", "languages": {".rb": "ruby"}}}}`, files)
	for range 2 {
		h.Refuses("lsp_diagnostics", args{"path": "a.py"}, arenaerr.Execution, "no licence")
	}
	h.Refuses("lsp_diagnostics", args{"path": "a.rb"}, arenaerr.Configuration, "absent-server is not installed")
	h.Refuses("lsp_diagnostics", args{"path": "a.txt"}, arenaerr.Validation, "lsp.json")
	newHost(t, `{"servers": {"python": {"comand": "x"}}}`, files).Refuses("lsp_diagnostics", args{"path": "a.py"}, arenaerr.Configuration, `"comand"`)
}
