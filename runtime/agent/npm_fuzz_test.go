package agent_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	arenatest "github.com/arena/arena/testing"
)

// npmMessages are what a history is put together from. Changing the bytes of a file
// seldom leaves JSON, and hardly ever a new order of messages.
var npmMessages = []string{
	`{"role":"user","content":"Hello"}`,
	`{"role":"user","content":[{"type":"text","text":"See"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}`,
	`{"role":"assistant","content":null,"tool_calls":[{"id":"a","type":"function","function":{"name":"work","arguments":"{}"}}]}`,
	`{"role":"tool","tool_call_id":"a","content":"done"}`,
	`{"role":"system","content":"Be brief."}`,
	`{"role":"assistant","content":""}`,
	`{"role":"assistant","content":"Both.","tool_calls":[{"id":"a","function":{"name":"work","arguments":"{"}},{"id":"b","function":{"name":"gone"}}]}`,
	`{"role":"tool","tool_call_id":"b","content":""}`,
	`{"role":"assistant","content":"Hi.","reasoning_content":"A greeting."}`,
	`{"role":"user","content":""}`,
	`{"role":"assistant","tool_calls":[{"id":"b","function":{"name":"work","arguments":"[]"}},{"id":"b","function":{"name":"work","arguments":""}}]}`,
}

// A session of the npm server is called damaged, or goes on with a request that a
// strict provider takes, also after a restart. The history's @ stands for the picked messages.
func FuzzNPMSession(f *testing.F) {
	const stored = `{"version":1,"id":"old","currentDate":"2026-01-01","timezone":"UTC","location":{"city":"Oslo"},"createdAt":1767225600000,"pendingInterruption":true}`
	f.Add(stored, `{"messages":[@]}`, []byte{1, 2, 3, 2})
	f.Add(stored, `[@]`, []byte{3, 4, 5})
	f.Add(stored, `[`+npmMessages[1]+`,`+npmMessages[2]+`,@]`, []byte{3, 6, 7, 8})
	f.Add(stored, `[@`, []byte{2})
	f.Add(`{"version":2}`, `[]`, []byte{})
	f.Fuzz(func(t *testing.T, sessionFile, historyFile string, picks []byte) {
		var picked []string
		for _, pick := range picks[:min(len(picks), 16)] {
			picked = append(picked, npmMessages[int(pick)%len(npmMessages)])
		}
		historyFile = strings.Replace(historyFile, "@", strings.Join(picked, ","), 1)

		w := inMemory(t, arenatest.Say("One."), arenatest.Say("Two."))
		dir := filepath.Join(w.dir, "old")
		w.must(os.Mkdir(dir, 0o700))
		w.must(os.WriteFile(filepath.Join(dir, "session.json"), []byte(sessionFile), 0o600))
		w.must(os.WriteFile(filepath.Join(dir, "history.json"), []byte(historyFile), 0o600))
		first := w.startWithoutTools()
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
		w.equal(w.startWithoutTools().reopen("old").run("Again."), "Two.")
		w.equal(w.lastRequest().Messages[:len(sent)], sent)
	})
}

// startWithoutTools spares each input the compiling of their schemas.
func (w *world) startWithoutTools() process {
	host, err := agent.NewHost(w.ctx, agent.Options{
		Model: w.model.Model(), Store: w.open(), SessionsDir: w.dir, Runtime: runtime.Options{ToolExecutor: new(executor.Mux)},
	})
	w.must(err)
	p := process{host, w}
	w.t.Cleanup(p.shutDown)
	return p
}
