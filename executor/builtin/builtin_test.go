package builtin_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
)

type object = map[string]any

// host runs the built-in tools through the pipeline, in a virtual workspace.
type host struct {
	*runtime.Runtime
	t         *testing.T
	workspace *workspace.Workspace
}

func newHost(t *testing.T) host { return newHostIn(t, "ws") }

func newHostIn(t *testing.T, folder string) host {
	return newHostWith(t, folder, builtin.Options{}, runtime.Options{WidgetTypes: builtin.WidgetTypes()})
}

func newHostWith(t *testing.T, folder string, own builtin.Options, options runtime.Options) host {
	t.Helper()
	dir := filepath.Join(t.TempDir(), folder)
	check(t, os.Mkdir(dir, 0o755))
	w, err := workspace.New(dir, workspace.Options{Virtual: true})
	check(t, err)
	own.Workspace = w
	options.ToolExecutor, err = executor.NewMux(builtin.Tools(own)...)
	check(t, err)
	rt, err := runtime.New(options)
	check(t, err)
	return host{rt, t, w}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call runs a tool that must succeed.
func (h host) call(name string, params any) executor.ToolResult {
	h.t.Helper()
	result := h.ExecuteTool(h.t.Context(), name, params)
	check(h.t, result.Err())
	return result
}

// refuses runs a tool that must fail with this code and these words.
func (h host) refuses(name string, params any, code arenaerr.Code, words string) {
	h.t.Helper()
	err := h.ExecuteTool(h.t.Context(), name, params).Err()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		h.t.Errorf("%s: got %v, want code %s and %q", name, err, code, words)
	}
}

func (h host) path(name string) string { return filepath.Join(h.workspace.Dir(), name) }

func (h host) put(name, content string) {
	h.t.Helper()
	check(h.t, os.WriteFile(h.path(name), []byte(content), 0o644))
}

func (h host) get(name string) string {
	h.t.Helper()
	data, err := os.ReadFile(h.path(name))
	check(h.t, err)
	return string(data)
}

func dataOf[T any](t *testing.T, result executor.ToolResult) (data T) {
	t.Helper()
	check(t, json.Unmarshal(result.Data, &data))
	return data
}

func wantData(t *testing.T, result executor.ToolResult, want string) {
	t.Helper()
	if diff := cmp.Diff(dataOf[any](t, executor.ToolResult{Data: []byte(want)}), dataOf[any](t, result)); diff != "" {
		t.Errorf("data (-want +got):\n%s", diff)
	}
}

func wantFiles(t *testing.T, result executor.ToolResult, want ...string) {
	t.Helper()
	var got []string
	for _, file := range result.Files {
		got = append(got, file.Path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("announced %q, want %q", got, want)
	}
}

func TestEveryToolIsBuiltinAndRefusesUnknownArguments(t *testing.T) {
	h := newHost(t)
	tools := h.Tools().List()
	if len(tools) != 14 {
		t.Fatalf("%d tools", len(tools))
	}
	for _, tool := range tools {
		if tool.Source != "builtin" {
			t.Errorf("%s has source %q", tool.Name, tool.Source)
		}
		h.refuses(tool.Name, object{"surplus": 1}, arenaerr.Validation, "surplus")
	}
}

func TestTheContextsWorkspaceComesFirst(t *testing.T) {
	h, session := newHost(t), newHost(t)
	ctx := workspace.NewContext(t.Context(), session.workspace)
	check(t, h.ExecuteTool(ctx, "write_file", object{"path": "a", "content": "mine"}).Err())
	if got := session.get("a"); got != "mine" {
		t.Errorf("wrote %q", got)
	}
	h.refuses("read_file", object{"path": "a"}, arenaerr.NotFound, "a")

	alone, err := runtime.New(runtime.Options{ToolExecutor: builtin.ReadFile(builtin.Options{})})
	check(t, err)
	check(t, alone.ExecuteTool(ctx, "read_file", object{"path": "a"}).Err())
	host{Runtime: alone, t: t}.refuses("read_file", object{"path": "a"}, arenaerr.Configuration, "no workspace")
}

func TestNoToolLeavesTheWorkspace(t *testing.T) {
	h := newHost(t)
	h.put("../secret", "x")
	check(t, os.Symlink("../secret", h.path("link")))
	for _, path := range []string{"../secret", "link"} {
		for name, params := range map[string]object{
			"read_file":    {"path": path},
			"present_file": {"path": path},
			"write_file":   {"path": path, "content": "y"},
			"edit_file":    {"path": path, "old_text": "x", "new_text": "y"},
			"bash":         {"cwd": path, "command": "true"},
		} {
			h.refuses(name, params, arenaerr.Denied, "path is outside the workspace: "+path)
		}
	}
}
