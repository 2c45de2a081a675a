package server_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	arenatest "github.com/arena/arena/testing"
)

func TestDaemonRefusesBadInputInItsOwnShape(t *testing.T) {
	d := newSite(t).daemonSession(`{}`)
	one, elsewhere := "/session/"+d.id, realFolder(t)
	for _, c := range []struct {
		method, path, body string
		status             int
		code               string
	}{
		{"POST", "/session", `{`, 400, ""},
		{"POST", "/session", `[]`, 400, ""},
		{"POST", "/session", `{"cwd":""}`, 400, ""},
		{"POST", "/session", `{"cwd":"here"}`, 400, ""},
		{"POST", "/session", `{"cwd":7}`, 400, ""},
		{"POST", "/session", `{"cwd":` + quote(elsewhere) + `}`, 400, "workspace_mismatch"},
		{"POST", "/session", `{"sessionId":"7"}`, 400, "invalid_session_id"},
		{"POST", "/session", `{"sessionId":{}}`, 400, "invalid_session_id"},
		{"POST", "/session", `{"sessionScope":["single"]}`, 400, "invalid_session_scope"},
		{"POST", "/session", `{"approvalMode":{}}`, 400, "invalid_approval_mode"},
		{"POST", "/session", `{"worktree":{}}`, 400, ""},
		{"POST", "/session", `{"branch":{"name":"a"}}`, 400, ""},
		{"POST", "/session", `{"sessionId":"` + strings.ToUpper(d.id) + `"}`, 409, "session_id_conflict"},
		{"POST", "/standalone/sessions", `{"sessionId":"` + d.id + `"}`, 409, "session_id_conflict"},
		{"POST", "/standalone/sessions", `{"sessionId":"` + uuid.NewString() + `","cwd":"/"}`, 400, "invalid_request"},
		{"POST", "/standalone/sessions", ``, 400, "invalid_request"},
		{"GET", "/standalone/sessions/" + d.id, ``, 404, "standalone_session_not_found"},
		{"POST", "/workspaces", `{}`, 400, "invalid_path"},
		{"GET", "/workspaces/absent/sessions", ``, 400, "workspace_mismatch"},
		{"GET", "/workspaces/" + url.PathEscape(elsewhere) + "/file?path=a", ``, 400, "workspace_mismatch"},
		{"POST", one + "/prompt", `{"prompt":[]}`, 400, ""},
		{"POST", one + "/prompt", `{"prompt":["a"]}`, 400, ""},
		{"POST", one + "/prompt", `{"prompt":[null]}`, 400, ""},
		{"POST", one + "/prompt", `{"prompt":[{"type":"image","data":"?"}]}`, 400, ""},
		{"POST", one + "/prompt", daemonPrompt(strings.Repeat("a", 10<<20)), 413, ""},
		{"POST", one + "/model", `{"modelId":""}`, 400, ""},
		{"POST", one + "/permission/a", `{"outcome":{"outcome":"selected"}}`, 400, ""},
		{"POST", "/permission/a", `{"outcome":{"outcome":"cancelled"}}`, 404, ""},
		{"GET", one + "/events?maxQueued=15", ``, 400, "invalid_max_queued"},
		{"GET", one + "/transcript", ``, 404, "session_not_found"},
		{"GET", one + "/transcript?limit=501", ``, 400, "invalid_transcript_limit"},
		{"GET", one + "/transcript?snapshot=a", ``, 400, ""},
		{"POST", "/session/absent/load", ``, 404, "session_not_found"},
		{"POST", "/session/a%2Fb/continue", ``, 404, "session_not_found"},
		{"GET", "/session/" + d.open().id + "/status", ``, 404, "session_not_found"},
		{"POST", one + "/detach", ``, 404, "not_found"},
		{"GET", "/workspace/mcp", ``, 404, "not_found"},
		{"GET", "/daemon/status", ``, 404, "not_found"},
	} {
		if got := d.do(c.method, c.path, c.body); got.status != c.status || got.get("code") != c.code || got.get("error") == "" {
			t.Errorf("%s %s %.80s: %d %.300s", c.method, c.path, c.body, got.status, got.body)
		}
	}
	d.ask("GET", "status", "", "X-Qwen-Client-Id", "client_"+uuid.NewString()).is(t, 400, "code", "invalid_client_id")
	d.do("GET", "/capabilities", "", "Origin", "https://other.example").is(t, 403, "error", "Request denied by CORS policy")
	newSite(t, withAPIToken).do("GET", "/capabilities", "").is(t, 401, "@this", `{"error":"Unauthorized"}`)
}

func TestDaemonMakesOneSharedSessionOfSimultaneousCalls(t *testing.T) {
	s := newSite(t)
	replies := make([]reply, 8)
	var calls sync.WaitGroup
	for i := range replies {
		calls.Go(func() { replies[i] = s.do("POST", "/session", "") })
	}
	calls.Wait()
	first := &daemonSession{site: s, id: replies[0].get("sessionId")}
	for _, r := range replies {
		r.is(t, 200, "sessionId", first.id, "createdAt", replies[0].get("createdAt"))
	}
	if made := slices.DeleteFunc(replies, func(r reply) bool { return r.get("attached") == "true" }); len(made) != 1 {
		t.Errorf("%d calls made it", len(made))
	}
	first.ask("GET", "status", "").is(t, 200, "clientCount", "8")
	first.ask("DELETE", "", "").is(t, 204)
	if s.daemonSession(`{}`).id == first.id {
		t.Error("a closed session was joined")
	}
}

func TestDaemonOfRacingVotesOneWins(t *testing.T) {
	d := newSite(t, askBeforeWriting).daemonSession(`{}`)
	d.script.Script(arenatest.Call("write_file", daemonWrite))
	d.script.Otherwise(arenatest.Say("Done."))
	request := lastField(d.turn("write", "permission_request"), "data.requestId")
	statuses := make([]int, 4)
	var votes sync.WaitGroup
	for i := range statuses {
		votes.Go(func() {
			statuses[i] = d.do("POST", "/permission/"+request, `{"outcome":{"outcome":"selected","optionId":"proceed_once"}}`).status
		})
	}
	votes.Wait()
	if slices.Sort(statuses); !slices.Equal(statuses, []int{200, 404, 404, 404}) {
		t.Errorf("the votes got %v", statuses)
	}
}

func TestDaemonCountsOnlyBusySessionsAgainstItsLimit(t *testing.T) {
	s := newSite(t)
	s.script.Otherwise(arenatest.Hang())
	var last *daemonSession
	for range 32 {
		last = s.daemonSession(`{"sessionScope":"thread"}`)
		last.ask("POST", "prompt", daemonPrompt("wait")).is(t, 202)
	}
	s.do("POST", "/session", "").hasHeaders(t, "Retry-After", "5").is(t, 503, "code", "session_limit_exceeded", "scope", "workspace", "limit", "32")
	last.ask("POST", "resume", "").is(t, 200, "attached", "true")
	last.ask("POST", "resume", `{"approvalMode":"yolo"}`).is(t, 409, "code", "busy")
	last.ask("POST", "cancel", "").is(t, 204)
	s.daemonSession(`{}`)
}

func TestDaemonKeepsAHostsUsersApart(t *testing.T) {
	s := newSite(t, withUsers)
	a, b := s.from(faraway, "X-User", "a"), s.from(faraway, "X-User", "b")
	a.do("POST", "/session", "").fails(t, 403, "denied", "SharedFolders")
	a.do("GET", "/list?path=.", "").fails(t, 403, "denied", "SharedFolders")

	withSharedFolders(s)
	s.restart()
	created := a.do("POST", "/session", "").is(t, 200)
	id, list := created.get("sessionId"), "/workspace/"+url.PathEscape(created.get("workspaceCwd"))+"/sessions"
	b.do("GET", "/session/"+id+"/status", "").is(t, 404)
	b.do("POST", "/session/"+id+"/load", "").is(t, 404)
	b.do("GET", list, "").is(t, 200, "sessions", "[]")
	b.do("POST", "/session", "").is(t, 200, "attached", "false")
	b.do("POST", "/workspaces", `{"cwd":`+quote(s.home)+`}`).fails(t, 403, "denied", "operator")
	a.do("GET", list, "").is(t, 200, "sessions.#.sessionId", `["`+id+`"]`)
}

func TestTheOperatorWatchesAndAnswersADaemonSession(t *testing.T) {
	d := newSite(t, askBeforeWriting).daemonSession(`{}`)
	d.script.Script(arenatest.Call("write_file", daemonWrite), arenatest.Say("Done."))
	request := lastField(d.turn("write it", "permission_request"), "data.requestId")

	operator := d.signedIn()
	operator.do("GET", listPath, "").is(t, 200, "sessions.0.sessionId", d.id, "sessions.0.title", "write it", "sessions.0.status", "waiting")
	watched := &chat{d.site, d.id, operator.do("POST", listPath+"/"+d.id+"/open", "").is(t, 200).get("publicAccessToken")}
	watched.answer(request, `[{"questionId":"approval","optionId":"allow"}]`).is(t, 202)
	events := d.eventsUntil(t, "turn_complete", "Last-Event-ID", "0")
	if got := daemonKinds(events); !strings.Contains(got, "permission_request permission_resolved in_progress") {
		t.Errorf("the daemon's client saw %s", got)
	}
	if history := watched.call("GET", "messages", "").is(t, 200).body; !strings.Contains(history, "Done.") {
		t.Errorf("the web app sees %s", history)
	}

	live := d.listen()
	defer live.Body.Close()
	operator.do("DELETE", listPath+"/"+d.id, "").is(t, 204)
	live.until(t, "session_died")
}

func TestDaemonPassesOnAWidgetsPatch(t *testing.T) {
	const patch = `[{"op":"replace","path":"/title","value":"B"}]`
	s := newSite(t)
	new(gauges).addTo(s)
	s.script.Script(arenatest.Call("show", `{"id":"g","props":{"title":"A"}}`), arenatest.Call("patch", `{"id":"g","patch":`+patch+`}`), arenatest.Say("Done."))
	events := "[" + strings.Join(s.daemonSession(`{}`).turn("show", "turn_complete"), ",") + "]"
	const results = `#(data.update.status=="completed")#.data.update.content.0|`
	has(t, events, results+"0._meta.widget.props.title", "A", results+"1.content.text", "Gauge B",
		results+"1._meta.widget.patch", patch, results+"1._meta.widget.props", "")
}

func TestDaemonReadsHiddenFilesOnlyWhereTrusted(t *testing.T) {
	s, folder := newSite(t), realFolder(t)
	for _, name := range []string{"plain/a.txt", "plain/.env", ".keys/a.txt"} {
		writeFile(filepath.Join(folder, name), "text")
	}
	add := func(name string) string {
		return "/workspaces/" + s.do("POST", "/workspaces", `{"cwd":`+quote(filepath.Join(folder, name))+`}`).is(t, 201).get("id")
	}
	plain, keys := add("plain"), add(".keys")
	s.do("GET", plain+"/file?path=a.txt", "").is(t, 200)
	s.do("GET", plain+"/file?path=.env", "").is(t, 403, "errorKind", "permission_denied")
	s.do("GET", keys+"/file/bytes?path=a.txt", "").is(t, 403, "errorKind", "permission_denied")
	s.operator().do("PUT", "/api/operator"+plain+"/trust", "").is(t, 200)
	s.do("GET", plain+"/file?path=.env", "").is(t, 200, "content", "text")
}

func TestDaemonKeepsTheServersEnvironmentToItself(t *testing.T) {
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		t.Skip("this system has no /proc")
	}
	s, linking := newSite(t), realFolder(t)
	if err := os.Symlink("/proc/self", filepath.Join(linking, "self")); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"/proc/self", filepath.Join(linking, "self")} {
		at := "/workspaces/" + s.do("POST", "/workspaces", `{"cwd":`+quote(dir)+`}`).is(t, 201).get("id")
		for _, route := range []string{"/file?path=environ", "/file/bytes?path=environ", "/stat?path=environ", "/list?path=."} {
			s.do("GET", at+route, "").is(t, 403, "errorKind", "permission_denied")
		}
		s.operator().do("DELETE", "/api/operator"+at, "").is(t, 204)
	}
}

func TestDaemonFilesAtTheEdges(t *testing.T) {
	base := realFolder(t)
	s := newSite(t, func(s *site) {
		s.options.Workspace, s.options.CopyLimits.Skip = base, []string{filepath.Join(base, "home")}
	})
	large := strings.Repeat("é漢 line\r\n", 40_000)
	for name, content := range map[string]string{
		"large.txt": "\uFEFF" + large, "binary": "a\x00b", "home/arena.db": "secret", ".gitignore": "*.log\nout/\n", "a.log": "", "out/b.txt": "", "~": "tilde",
	} {
		writeFile(filepath.Join(base, name), content)
	}
	cases := map[string]string{
		"/file": "parse_error", "/file?path=out": "parse_error", "/file?path=a.log&limit=0": "parse_error", "/file?path=a.log&cursor=x": "parse_error",
		"/file?path=a.log&cursor=0-0-0&line=1": "parse_error", "/list?path=a.log": "parse_error", "/file/bytes?path=a.log&offset=-1": "parse_error",
		"/file?path=../a": "path_outside_workspace", "/stat?path=absent": "path_not_found", "/file?path=large.txt": "file_too_large",
		"/file?path=binary": "binary_file", "/file/bytes?path=home/arena.db": "permission_denied",
	}
	if os.Symlink(t.TempDir(), filepath.Join(base, "away")) == nil {
		cases["/list?path=away"] = "symlink_escape"
	}
	if _, err := os.Stat(filepath.Join(base, "HOME")); err == nil { // the file system ignores case
		cases["/file/bytes?path=HOME/arena.db"] = "permission_denied"
	}
	for path, kind := range cases {
		if got := s.do("GET", path, ""); got.get("errorKind") != kind || got.get("status") != strconv.Itoa(got.status) || got.get("code") != "" {
			t.Errorf("%s: %d %s", path, got.status, got.body)
		}
	}
	s.do("GET", "/file?path=./~", "").is(t, 200, "content", "tilde")
	s.do("GET", "/file?path=a.log", "").is(t, 200, "matchedIgnore", "file", "nextCursor", "null", "originalLineCount", "1")
	s.do("GET", "/file?path=out/b.txt", "").is(t, 200, "matchedIgnore", "directory")
	s.do("GET", "/list?path=.", "").is(t, 200, `entries.#(name=="out").ignored`, "true", `entries.#(name=="binary").ignored`, "false", "matchedIgnore", "null")
	s.do("GET", "/file/bytes?path=binary&offset=9", "").is(t, 200, "returnedBytes", "0", "hash", "")
	s.do("GET", "/file?path=large.txt&line=40000", "").is(t, 200, "content", "é漢 line\r\n", "hash", "", "originalLineCount", "null", "bom", "true")

	var joined strings.Builder
	const windows = "/file?path=large.txt&maxBytes=99999"
	first := s.do("GET", windows, "").is(t, 200)
	for page := first; ; page = s.do("GET", windows+"&cursor="+page.get("nextCursor"), "").is(t, 200) {
		if joined.WriteString(page.get("content")); page.get("hasMore") == "false" {
			break
		}
	}
	if joined.String() != large {
		t.Error("the windows do not add up to the file")
	}
	writeFile(filepath.Join(base, "large.txt"), "\uFEFF"+large+"more")
	s.do("GET", windows+"&cursor="+first.get("nextCursor"), "").is(t, 200)
	writeFile(filepath.Join(base, "large.txt"), strings.Repeat("other\n", 100_000))
	s.do("GET", windows+"&cursor="+first.get("nextCursor"), "").is(t, 409, "errorKind", "hash_mismatch")
}
