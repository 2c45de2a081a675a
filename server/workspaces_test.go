package server_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/arena/arena/executor/trust"
	arenatest "github.com/arena/arena/testing"
)

const workspacesPath = operatorPath + "workspaces"

func withSharedFolders(s *site) { s.options.SharedFolders = true }

func realFolder(t testing.TB) string { return must(filepath.EvalSymlinks(t.TempDir())) }

func TestTheOperatorManagesWorkspaces(t *testing.T) {
	given, added := realFolder(t), realFolder(t)
	writeFile(filepath.Join(added, "inner", "kept.txt"), "kept")
	s := newSite(t, func(s *site) { s.options.MoreWorkspaces = []string{given, given + "/."} })
	operator := s.operator()
	first := operator.do("GET", workspacesPath, "").is(t, 200, "workspaces.#.primary", "[true,false]", "workspaces.#.trusted", "[true,true]").get("workspaces.0.id")

	id := operator.do("POST", workspacesPath, `{"cwd":`+quote(added)+`,"displayName":" Docs "}`).
		is(t, 201, "cwd", added, "displayName", "Docs", "trusted", "false", "removable", "true").get("id")
	operator.do("POST", workspacesPath, `{"cwd":`+quote(added)+`}`).fails(t, 409, "conflict", "already")
	operator.do("POST", workspacesPath, `{"cwd":`+quote(filepath.Join(added, "inner"))+`}`).fails(t, 409, "conflict", "overlaps")
	operator.do("POST", workspacesPath, `{"cwd":"relative"}`).fails(t, 400, "validation", "absolute")
	operator.do("POST", workspacesPath, `{"cwd":`+quote(filepath.Join(added, "absent"))+`}`).fails(t, 400, "validation", "existing folder")
	operator.do("PUT", workspacesPath+"/"+url.PathEscape(filepath.Join(added, "inner"))+"/primary", "").fails(t, 404, "not_found", "not a registered")

	operator.do("PUT", workspacesPath+"/"+url.PathEscape(added)+"/trust", "").is(t, 200, "trusted", "true")
	operator.do("DELETE", workspacesPath+"/"+url.PathEscape(given)+"/trust", "").is(t, 200, "trusted", "false")
	operator.do("PUT", workspacesPath+"/"+id+"/primary", "").is(t, 200, "primary", "true")
	s.restart()
	operator.do("GET", workspacesPath, "").is(t, 200, "workspaces.#.primary", "[false,false,true]", "workspaces.#.trusted", "[true,false,true]")

	operator.do("DELETE", workspacesPath+"/"+id, "").fails(t, 409, "conflict", "primary")
	operator.do("DELETE", workspacesPath+"/"+first, "").fails(t, 409, "conflict", "started with")
	base := s.options.Workspace
	s.options.Workspace = given // another project's server, on the same store
	s.restart()
	operator.do("GET", workspacesPath, "").is(t, 200, "workspaces.#.primary", "[true,false]")
	s.options.Workspace = base
	s.restart()
	operator.do("PUT", workspacesPath+"/"+first+"/primary", "").is(t, 200)
	operator.do("DELETE", workspacesPath+"/"+id, "").is(t, 204)
	operator.do("GET", workspacesPath, "").is(t, 200, "workspaces.#", "2")
	if _, err := os.Stat(filepath.Join(added, "inner", "kept.txt")); err != nil {
		t.Error(err)
	}
}

func TestRevokingAFolderEndsAllTrustInIt(t *testing.T) {
	base := realFolder(t)
	s := newSite(t, func(s *site) { s.options.Workspace = base })
	pins, content := trust.New(s.host.Store()), []byte("export default {}")
	inside, beside := filepath.Join(base, ".arena", "tools", "a.js"), base+"-other"+string(filepath.Separator)+"a.js"
	for _, file := range []string{inside, beside} {
		if err := pins.Pin(t.Context(), file, content); err != nil {
			t.Fatal(err)
		}
	}
	operator, path := s.operator(), workspacesPath+"/"+url.PathEscape(base)+"/trust"
	operator.do("DELETE", path, "").is(t, 200)
	if must(pins.Check(t.Context(), inside, content)) == nil || must(pins.Check(t.Context(), beside, content)) != nil {
		t.Error("the folder's pins must go, and only they")
	}
	s.do("GET", "/query?q=hi", "").fails(t, 403, "denied", "arena trust grant")
	operator.do("PUT", path, "").is(t, 200)
	s.script.Script(arenatest.Say("Hi."))
	s.do("GET", "/query?q=hi", "").is(t, 200)
}

func TestUsersStayOutOfRealFoldersUnlessTheHostAllows(t *testing.T) {
	user := newSite(t, withUsers).from(faraway, "X-User", "a")
	user.do("GET", "/query?q=hi", "").fails(t, 403, "denied", "SharedFolders")
}
