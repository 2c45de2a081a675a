package agent_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	arenatest "github.com/arena/arena/testing"
)

// A session of the npm server is called damaged, or goes on with a request that a
// strict provider takes, also after a restart.
func FuzzNPMSession(f *testing.F) {
	const (
		stored = `{"version":1,"id":"old","currentDate":"2026-01-01","timezone":"UTC","location":{"city":"Oslo"},"createdAt":1767225600000,"pendingInterruption":true}`
		call   = `{"role":"assistant","content":null,"tool_calls":[{"id":"a","type":"function","function":{"name":"work","arguments":"{}"}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":"done"}`
		image  = `{"role":"user","content":[{"type":"text","text":"See"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}`
	)
	f.Add(stored, `{"messages":[`+image+`,`+call+`,`+result+`,`+call+`]}`)
	f.Add(stored, `[`+result+`,{"role":"system","content":"Be brief."},{"role":"assistant","content":""}]`)
	f.Add(stored, `[`+call)
	f.Add(`{"version":2}`, `[]`)
	f.Fuzz(func(t *testing.T, sessionFile, historyFile string) {
		w := inMemory(t, arenatest.Say("One."), arenatest.Say("Two."))
		dir := filepath.Join(w.dir, "sessions", "old")
		w.must(os.MkdirAll(dir, 0o700))
		w.must(os.WriteFile(filepath.Join(dir, "session.json"), []byte(sessionFile), 0o600))
		w.must(os.WriteFile(filepath.Join(dir, "history.json"), []byte(historyFile), 0o600))
		first := w.start()
		s, err := first.Open(w.ctx, "old")
		if err == nil {
			_, err = s.Run(w.ctx, agent.Prompt{Text: "Go on."})
		}
		if errors.Is(err, arenaerr.Corrupt) && len(w.model.Requests()) == 0 {
			return
		}
		w.must(err)
		sent := w.lastRequest().Messages
		first.shutDown()
		w.equal(w.start().reopen("old").run("Again."), "Two.")
		w.equal(w.lastRequest().Messages[:len(sent)], sent)
	})
}
