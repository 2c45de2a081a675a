package console

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/memory"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/server/internal/httpjson"
)

func (f *Face) showPlan(r *http.Request, dir string) (any, error) {
	items, itemsErr := f.Gateway.Todos.Items(r.Context(), dir)
	notes, notesErr := f.Gateway.Todos.Notes(r.Context(), dir)
	return object{"todos": list(items), "notes": list(notes)}, cmp.Or(itemsErr, notesErr)
}

func (f *Face) addTodo(r *http.Request, dir string) (any, error) {
	var item todo.Item
	if err := httpjson.Read(r, &item); err != nil {
		return nil, err
	}
	items, err := f.Gateway.Todos.Add(r.Context(), dir, item.Text)
	return object{"todos": list(items)}, err
}

func (f *Face) changeTodo(r *http.Request, dir string) (_ any, err error) {
	var item todo.Item
	if err := httpjson.Read(r, &item); err != nil {
		return nil, err
	}
	if item.ID, err = strconv.Atoi(r.PathValue("todo")); err != nil {
		return nil, arenaerr.NotFound.Errorf("a todo's id is a number")
	}
	var items []todo.Item
	if r.Method == http.MethodDelete {
		items, err = f.Gateway.Todos.Delete(r.Context(), dir, item.ID)
	} else {
		items, err = f.Gateway.Todos.Update(r.Context(), dir, item)
	}
	return object{"todos": list(items)}, err
}

func (f *Face) clearNotes(r *http.Request, dir string) (any, error) {
	return nil, f.Gateway.Todos.ClearNotes(r.Context(), dir)
}

func (f *Face) listMemories(r *http.Request, dir string) (any, error) {
	bank := f.Gateway.Memories
	if query := strings.TrimSpace(r.URL.Query().Get("query")); query != "" {
		found, err := bank.Search(r.Context(), dir, query)
		return object{"memories": list(found)}, err
	}
	own, ownErr := bank.List(r.Context(), dir)
	global, globalErr := bank.List(r.Context(), memory.Everywhere)
	return object{"memories": append(list(own), global...)}, cmp.Or(ownErr, globalErr)
}

func (f *Face) changeMemory(r *http.Request, project string) (any, error) {
	switch memory.Scope(r.PathValue("scope")) {
	case memory.Project:
	case memory.Global:
		project = memory.Everywhere
	default:
		return nil, arenaerr.Validation.Errorf("a memory's scope is project or global")
	}
	var fields memory.Fields
	if err := httpjson.Read(r, &fields); err != nil {
		return nil, err
	}
	switch bank, id := f.Gateway.Memories, r.PathValue("memory"); r.Method {
	case http.MethodPost:
		return bank.Save(r.Context(), project, fields)
	case http.MethodDelete:
		return bank.Delete(r.Context(), project, id)
	default:
		return bank.Update(r.Context(), project, id, fields)
	}
}
