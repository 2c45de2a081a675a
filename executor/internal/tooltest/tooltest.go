// Package tooltest runs tools through the pipeline, for the tests of Arena's own.
package tooltest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
)

// Args are a call's arguments.
type Args = map[string]any

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Sandbox returns a sandbox that can also read these folders. Where the system has
// none it returns nil, except on Linux under CI.
func Sandbox(t testing.TB, readable ...string) *sandbox.Sandbox {
	t.Helper()
	box, err := sandbox.New(sandbox.Options{Cache: t.TempDir(), Readable: readable})
	if goruntime.GOOS == "linux" && os.Getenv("CI") == "true" {
		Check(t, err)
	}
	return box
}

// Workspace returns a new workspace with these files.
func Workspace(t testing.TB, options workspace.Options, files map[string]string) *workspace.Workspace {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "项目 one")
	Check(t, os.Mkdir(dir, 0o700))
	w, err := workspace.New(dir, options)
	Check(t, err)
	for name, text := range files {
		_, err := w.WriteFile(name, []byte(text))
		Check(t, err)
	}
	return w
}

// Caller makes calls in one context.
type Caller struct {
	T       testing.TB
	Context context.Context
	Runtime interface {
		ExecuteTool(ctx context.Context, name string, params any) executor.ToolResult
	}
}

// Call runs a tool that must succeed, and returns its data.
func Call[Data any](c Caller, name string, args Args) (data Data) {
	c.T.Helper()
	result := c.Runtime.ExecuteTool(c.Context, name, args)
	Check(c.T, result.Err())
	Check(c.T, json.Unmarshal(result.Data, &data))
	return data
}

// Refuses runs a tool that must fail with this code and these words.
func (c Caller) Refuses(name string, args Args, code arenaerr.Code, words string) {
	c.T.Helper()
	if err := c.Runtime.ExecuteTool(c.Context, name, args).Err(); !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		c.T.Errorf("%s %v: got %v, want code %s and %q", name, args, err, code, words)
	}
}
