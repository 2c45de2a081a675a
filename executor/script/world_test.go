package script_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
)

// patience is how long a test waits for something that must happen.
const patience = 60 * time.Second

// roleVariable makes the test binary a host of some kind, in place of running tests.
const roleVariable = "SCRIPT_TEST_ROLE"

func TestMain(m *testing.M) {
	role := os.Getenv(roleVariable)
	if role != "forgetful" {
		script.Main()
	}
	if role != "" {
		playHost()
		return
	}
	goleak.VerifyTestMain(m)
}

// playHost prints why it has no pool, or what an endless script logs.
func playHost() {
	pool, err := script.NewPool(script.Options{Console: func(_, line string) { fmt.Println(line) }})
	if err == nil {
		_, err = script.Tool(pool).Execute(context.Background(), "run_script", json.RawMessage(`{"code": "console.log('spinning'); for (;;);"}`))
	}
	fmt.Println(err)
}

// world is a runtime with run_script, "echo", and whatever a test adds to fake.
type world struct {
	testing.TB
	ctx     context.Context
	pool    *script.Pool
	rt      *runtime.Runtime
	fake    *arenatest.Executor
	dir     string
	changes chan struct{}
}

func newWorld(t testing.TB, limits script.Options, options runtime.Options) *world {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	w := &world{TB: t, ctx: ctx, fake: new(arenatest.Executor), dir: filepath.Join(t.TempDir(), "home", "tools"), changes: make(chan struct{}, 1)}
	w.fake.Handle("echo", func(_ context.Context, params json.RawMessage) (any, error) { return params, nil })
	var err error
	w.pool, err = script.NewPool(limits)
	w.must(err)
	t.Cleanup(func() { w.must(w.pool.Close()) })
	options.ToolExecutor, err = executor.NewMux(script.Tool(w.pool), w.fake)
	w.must(err)
	w.rt, err = runtime.New(options)
	w.must(err)
	return w
}

func plainWorld(t testing.TB) *world { return newWorld(t, script.Options{}, runtime.Options{}) }

func (w *world) run(code string) executor.ToolResult {
	return w.call("run_script", map[string]string{"code": code})
}

func (w *world) start(code string) <-chan executor.ToolResult {
	done := make(chan executor.ToolResult, 1)
	go func() { done <- w.run(code) }()
	return done
}

func (w *world) call(name string, params any) executor.ToolResult {
	return w.rt.ExecuteTool(w.ctx, name, params)
}

func (w *world) write(name, text string) {
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(text), 0o644))
}

// tool returns a file whose function has this body, starting on line 2.
func tool(descriptor, body string) string {
	return "export const descriptor = {" + descriptor + "};\nexport default async function (args) { " + body + "\n}\n"
}

func (w *world) watch(trusted func(string, []byte) bool) *script.Folder {
	folder, err := script.Watch(w.ctx, w.pool, script.FolderOptions{
		Dir: w.dir, Tools: w.rt.Tools(), Widgets: w.rt.WidgetTypes(), Trusted: trusted,
		OnChange: func() {
			select {
			case w.changes <- struct{}{}:
			default:
			}
		},
	})
	w.must(err)
	w.Cleanup(func() { w.must(folder.Close()) })
	return folder
}

// await waits for the reload after which a tool gives this data. No data is no tool.
func (w *world) await(name, data string) {
	w.Helper()
	for string(w.call(name, nil).Data) != data {
		receive(w, w.changes)
	}
}

func receive[T any](w *world, c <-chan T) (value T) {
	w.Helper()
	select {
	case value = <-c:
	case <-w.ctx.Done():
		w.Fatal("nothing arrived")
	}
	return value
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("(-want +got)\n%.2000s", diff)
	}
}

func (w *world) gives(result executor.ToolResult, data string) {
	w.Helper()
	w.must(result.Err())
	w.equal(string(result.Data), data)
}

func (w *world) fails(err error, code arenaerr.Code, parts ...string) {
	w.Helper()
	if !errors.Is(err, code) {
		w.Fatalf("got the error %.2000v, want one with the code %s", err, code)
	}
	w.contains(err.Error(), parts...)
}

func (w *world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%.2000q lacks %q", text, part)
		}
	}
}

// need skips a test whose outside program is absent, except in CI.
func need(t *testing.T, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}
