package memory_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/memory"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSearchRanksAlikeOnEveryStore(t *testing.T) {
	ctx := t.Context()
	file := must(sqlite.Open(ctx, filepath.Join(t.TempDir(), "arena.db"), sqlite.Options{}))
	defer file.Close()
	for _, settings := range []store.Settings{store.NewMemory(), file} {
		bank, letters := memory.New(settings), map[string]string{}
		for _, m := range [][4]string{
			{"a", "app", "Deployment", "Run the migrations first."},
			{"b", "app", "", "We deploy on Fridays, after parseConfig passes."},
			{"c", "app", "", "项目使用PostgreSQL数据库，不要改表结构。"},
			{"d", memory.Everywhere, "", "用户喜欢猫，也关心数据。"},
			{"e", "other", "Deployment", "数据库 migrations"},
		} {
			letters[must(bank.Save(ctx, m[1], memory.Fields{Title: &m[2], Content: &m[3]})).ID] = m[0]
		}
		for query, want := range map[string]string{
			"DEPLOYING": "ab", "deploy friday": "ba", "migration": "a", "friday": "b", "config": "b", `"run" OR (`: "a", "kubernetes": "",
			"用什么数据库？": "cd", "ｐｏｓｔｇｒｅｓｑｌ": "c", "猫": "d", "猫和狗": "d", "表结构": "c",
		} {
			got := ""
			for _, m := range must(bank.Search(ctx, "app", query)) {
				got += letters[m.ID]
			}
			if got != want {
				t.Errorf("%s: found %q, want %q", query, got, want)
			}
		}
	}
}

func TestAWriteStaysInTheScopeThatItNames(t *testing.T) {
	bank := memory.New(store.NewMemory())
	rt := must(runtime.New(runtime.Options{ToolExecutor: must(executor.NewMux(bank.Tools()...))}))
	here, there := memory.WithProject(t.Context(), "here"), memory.WithProject(t.Context(), "there")
	call := func(ctx context.Context, name string, args object, code error, data string) (m memory.Memory) {
		t.Helper()
		result := rt.ExecuteTool(ctx, name, args)
		if !errors.Is(result.Err(), code) || !strings.Contains(string(result.Data), data) {
			t.Errorf("%s %v: got %s, %v", name, args, result.Data, result.Err())
		}
		_ = json.Unmarshal(result.Data, &m) // a failure has no data
		return m
	}
	global := call(here, "save_memory", object{"scope": "global", "content": "Likes tabs"}, nil, `"global"`)
	own := call(here, "save_memory", object{"scope": "project", "content": "Uses spaces", "tags": []string{"Style", "style"}}, nil, `["style"]`)
	call(here, "save_memory", object{"scope": "global", "content": " Likes tabs\n"}, nil, global.ID)
	call(here, "save_memory", object{"content": "x"}, arenaerr.Validation, "")
	call(here, "save_memory", object{"scope": "project", "Scope": "global", "content": "x"}, arenaerr.Validation, "")
	call(t.Context(), "save_memory", object{"scope": "project", "content": "x"}, arenaerr.Configuration, "")
	call(here, "update_memory", object{"scope": "project", "id": global.ID, "content": "x"}, arenaerr.NotFound, "")
	call(there, "delete_memory", object{"scope": "project", "id": own.ID}, arenaerr.NotFound, "")
	call(here, "update_memory", object{"scope": "project", "id": own.ID, "content": strings.Repeat("字", 2001)}, arenaerr.Limit, "")
	call(here, "update_memory", object{"scope": "project", "id": own.ID, "title": "Indent"}, nil, `"Indent","content":"Uses spaces","tags":["style"]`)
	call(here, "list_memories", object{"limit": 1}, nil, `"total":2,"next_offset":1`)
	call(there, "list_memories", object{}, nil, `"total":1`)
	call(here, "search_memories", object{"query": "tab space", "scope": "global"}, nil, `"total":1`)
	call(here, "search_memories", object{"query": own.ID}, nil, "Uses spaces")
	call(here, "search_memories", object{"query": "?"}, arenaerr.Validation, "")
	call(there, "delete_memory", object{"scope": "global", "id": global.ID}, nil, "Likes tabs")
	call(there, "list_memories", object{"offset": 5}, nil, `{"memories":[],"total":0}`)
}

func TestAFullProjectLosesNothingAndDigestsShortly(t *testing.T) {
	ctx, bank := t.Context(), memory.New(store.NewMemory())
	must(bank.Save(ctx, memory.Everywhere, memory.Fields{Content: new(strings.Repeat("long\n", 400))}))
	for i := range 500 {
		must(bank.Save(ctx, "app", memory.Fields{Content: new(fmt.Sprint("fact ", i))}))
	}
	if _, err := bank.Save(ctx, "app", memory.Fields{Content: new("more")}); !errors.Is(err, arenaerr.Limit) || len(must(bank.List(ctx, "app"))) != 500 {
		t.Errorf("beyond the limit: %v", err)
	}
	if got := must(bank.Digest(ctx, "app")); strings.Count(got, "\n") != 12 || !strings.Contains(got, "fact 499") || !strings.Contains(got, "…\nAnd 490 more") {
		t.Errorf("digest: %s", got)
	}
	if err := bank.Forget(ctx, "app"); err != nil || strings.Count(must(bank.Digest(ctx, "app")), "\n") != 1 {
		t.Errorf("after Forget: %v", err)
	}
}
