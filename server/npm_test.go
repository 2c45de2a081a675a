package server_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	arenatest "github.com/arena/arena/testing"
)

const npmHistory = `{"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Hello"},
{"role":"assistant","content":"Hi.","reasoning_content":""}]}`

// npmSession lays out a session as the npm server leaves it. The test fails if
// its files change.
func (s *site) npmSession(id string, expires time.Time, history string) *chat {
	c := &chat{s, id, "token-of-" + id}
	files := map[string]string{"history.json": history, "workspace/notes.txt": "kept"}
	if !expires.IsZero() {
		files["session.json"] = fmt.Sprintf(`{"version":1,"id":%q,"tenantId":"local","currentDate":"2026-01-01","timezone":"UTC",`+
			`"tokenHash":"%x","tokenExpiresAt":%d,"createdAt":1767225600000}`, id, sha256.Sum256([]byte(c.token)), expires.UnixMilli())
	}
	for name, content := range files {
		path := filepath.Join(s.home, "sessions", id, name)
		writeFile(path, content)
		s.t.Cleanup(func() {
			if now := string(must(os.ReadFile(path))); now != content {
				s.t.Errorf("%s has become %q", name, now)
			}
		})
	}
	return c
}

func TestAnNPMSessionOpensInPlace(t *testing.T) {
	c := newSite(t).npmSession("old", time.Now().Add(time.Hour), npmHistory)
	c.script.Script(arenatest.Call("read_file", `{"path":"/home/user/notes.txt"}`), arenatest.Say("Read."))
	c.with("wrong").works(401)
	c.call("GET", "messages", "").is(t, 200, "messages.#.content", `["Be brief.","Hello","Hi."]`, "lastEventId", "0")

	// The npm server's ids are below, inside and beyond those of the imported log.
	streams := []*stream{c.listen("57"), c.listen("2500"), c.listen("40000")}
	c.send("go").is(t, 202)
	for _, live := range streams {
		seen := live.until(complete)
		seen.are(t, "start"+callStep+result+textStep+ending)
		has(t, seen.named("tool-output-available").last().Data, "output.content", "kept")
	}
	c = c.refreshed()
	c.restart()
	c.call("GET", "messages", "").is(t, 200, "messages.#", "7", "messages.0.content", "Be brief.")
}

func TestAnNPMTokenRefreshesForNinetyDays(t *testing.T) {
	const day = 24 * time.Hour
	s := newSite(t)
	recent := s.npmSession("recent", time.Now().Add(-89*day), npmHistory)
	recent.works(401)
	recent.refreshed().works(200)
	s.npmSession("ancient", time.Now().Add(-91*day), npmHistory).refresh().is(t, 401)
}

func TestAnNPMSessionWithoutATokenIsNotServed(t *testing.T) {
	c := newSite(t).npmSession("terminal", time.Time{}, npmHistory)
	c.with("").call("GET", "messages", "").fails(t, 404, "not_found", "realtime session not found")
	c.with("").refresh().fails(t, 404, "not_found", "realtime session not found")
}

func TestADamagedNPMHistoryIsNamed(t *testing.T) {
	s := newSite(t)
	for id, history := range map[string]string{"empty": "", "cut": npmHistory[:70]} {
		c := s.npmSession(id, time.Now().Add(time.Hour), history)
		file := filepath.Join(id, "history.json")
		c.listen("0")
		c.call("GET", "messages", "").fails(t, 500, "corrupt", file)
		c.send("go").fails(t, 500, "corrupt", file)
		c.call("GET", "workspace/notes.txt", "").is(t, 200)
	}
	s.npmSession("sound", time.Now().Add(time.Hour), npmHistory).works(200)
}
