package main_test

import (
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/pgtest"
)

func TestNodesShareMemoriesSettingsAndTokens(t *testing.T) {
	t.Parallel()
	arena, _ := scripted(t,
		arenatest.Call("save_memory", args{"scope": "project", "content": "Deploy on Tuesdays"}), arenatest.Say("Saved."),
		arenatest.Call("search_memories", args{"query": "deploy"}), arenatest.Say("Found."))
	arena.Env = append(arena.Env, "ARENA_DATABASE_URL="+pgtest.Start(t).NewDatabase(t))
	a := arena.Serve().URL
	arena.Home = t.TempDir() // so that only the database can carry anything over
	b := arena.Serve().URL
	operator := rotate(t, arena, "operator")
	show := func(node, path string) gjson.Result {
		return gjson.Parse(request(t, http.MethodGet, node+"/api/operator"+path, operator, ""))
	}

	// Each is read on B before it changes on A, in case B keeps what it has read.
	memories := "/workspaces/" + show(b, "/workspaces").Get("workspaces.0.id").Str + "/memories"
	contains(t, show(b, memories).Raw, `"memories":[]`)
	contains(t, request(t, http.MethodGet, a+"/query?q=Remember", "", ""), "Saved.")
	contains(t, show(b, memories).Raw, "Deploy on Tuesdays")
	contains(t, request(t, http.MethodGet, b+"/query?q=Recall", "", ""), "Deploy on Tuesdays")

	wantStatus(t, http.StatusOK, http.MethodGet, b+"/api/chat/sessions", "", "")
	wantStatus(t, http.StatusNoContent, http.MethodPut, a+"/api/operator/settings/ARENA_LOCAL_AUTH", operator, `{"value":"true"}`)
	wantStatus(t, http.StatusUnauthorized, http.MethodGet, b+"/api/chat/sessions", "", "")

	wantStatus(t, http.StatusOK, http.MethodGet, b+"/api/operator/settings", operator, "")
	wantStatus(t, http.StatusOK, http.MethodPost, a+"/api/operator/tokens/operator/rotate", operator, "")
	wantStatus(t, http.StatusUnauthorized, http.MethodGet, b+"/api/operator/settings", operator, "")
}
