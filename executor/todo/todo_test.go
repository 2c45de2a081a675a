package todo_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRuntime(board *todo.Board) *runtime.Runtime {
	return must(runtime.New(runtime.Options{ToolExecutor: must(executor.NewMux(board.Tools()...)), WidgetTypes: builtin.WidgetTypes()}))
}

func TestTheListIsOneWidget(t *testing.T) {
	board, ctx := todo.New(store.NewMemory()), todo.WithScope(t.Context(), "one")
	rt := newRuntime(board)
	seen, changes := arenatest.Record(rt.Events()), 0
	board.Subscribe(func(string) { changes++ })
	board.Subscribe(func(string) { t.Error("a stopped watcher was called") })()
	for _, step := range []struct {
		args object
		code error
		data string
	}{
		{object{"action": "list"}, nil, `{"items":[]}`},
		{object{"action": "create"}, arenaerr.Validation, ""},
		{object{"action": "create", "items": []string{"a", " "}}, arenaerr.Validation, ""},
		{object{"action": "create", "items": slices.Repeat([]string{"a"}, 101)}, arenaerr.Limit, ""},
		{object{"action": "create", "items": []string{"Read", "写\n测试"}}, nil, `{"id":2,"text":"写 测试","status":"pending"}`},
		{object{"action": "create", "items": []string{"Again"}}, arenaerr.Conflict, ""},
		{object{"action": "update", "id": 1, "status": "in_progress"}, nil, `"Read","status":"in_progress"`},
		{object{"action": "update", "id": 1, "status": "done"}, nil, `"Read","status":"done"`},
		{object{"action": "update", "id": 3, "status": "done"}, arenaerr.NotFound, ""},
		{object{"action": "update", "id": 1}, arenaerr.Validation, ""},
		{object{"action": "clear"}, nil, `{"items":[]}`},
	} {
		if result := rt.ExecuteTool(ctx, "todo", step.args); !errors.Is(result.Err(), step.code) || !strings.Contains(string(result.Data), step.data) {
			t.Errorf("%v: got %s, %v", step.args, result.Data, result.Err())
		}
	}
	got := []int{len(arenatest.EventsOf[widget.Mounted](seen)), len(arenatest.EventsOf[widget.Updated](seen)), len(arenatest.EventsOf[widget.Unmounted](seen)), changes}
	if !slices.Equal(got, []int{1, 2, 1, 4}) {
		t.Errorf("mounts, updates, unmounts and changes: %v", got)
	}
}

func TestScopesAreApartAndNotesBounded(t *testing.T) {
	board, w := todo.New(store.NewMemory()), must(workspace.New(t.TempDir(), workspace.Options{}))
	rt, inWorkspace := newRuntime(board), workspace.NewContext(t.Context(), w)
	inSession := todo.WithScope(inWorkspace, "session")
	for text, ctx := range map[string]context.Context{"shared": inWorkspace, "own": inSession} {
		rt.ExecuteTool(ctx, "todo", object{"action": "create", "items": []string{text}})
	}
	for i := range 105 {
		rt.ExecuteTool(inSession, "report_progress", object{"message": fmt.Sprint("note ", i)})
	}
	if notes := must(board.Notes(t.Context(), w.Dir())); len(notes) != 100 || notes[0].Message != "note 5" {
		t.Errorf("notes: %v", notes)
	}
	if got := must(board.Digest(t.Context(), w.Dir())); !strings.Contains(got, "1. [pending] shared") || strings.Count(got, "note 10") != 5 {
		t.Errorf("digest: %s", got)
	}
	if err := board.Forget(t.Context(), w.Dir()); err != nil || must(board.Digest(t.Context(), w.Dir())) != "" || len(must(board.Items(t.Context(), "session"))) != 1 {
		t.Errorf("Forget removed the wrong things: %v", err)
	}
	if err := rt.ExecuteTool(t.Context(), "todo", object{"action": "list"}).Err(); !errors.Is(err, arenaerr.Configuration) {
		t.Errorf("without a scope: %v", err)
	}
}

func TestTwoStoresOnOneFileLoseNothing(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "arena.db")
	var board *todo.Board
	var writers sync.WaitGroup
	for range 2 {
		data := must(sqlite.Open(ctx, path, sqlite.Options{}))
		defer data.Close()
		own := todo.New(data)
		board = own
		for range 10 {
			writers.Go(func() { must(own.Add(ctx, "s", "step")) })
		}
	}
	writers.Wait()
	must(board.Delete(ctx, "s", 1))
	if items := must(board.Update(ctx, "s", todo.Item{ID: 20, Text: "last"})); len(items) != 19 || items[18] != (todo.Item{ID: 20, Text: "last", Status: todo.Pending}) {
		t.Errorf("items: %v", items)
	}
}
