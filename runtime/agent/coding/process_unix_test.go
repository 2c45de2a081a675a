//go:build unix

package coding_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/runtime/agent/coding"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func inBackground(line string) arenatest.Reply {
	return use("bash", object{"command": line, "run_in_background": true})
}

func TestTheEndOfATaskWakesTheSession(t *testing.T) {
	w := newWorld(t, inBackground("read word < pipe; echo $word; exit 3").Then(inBackground("sleep 60")), say("started"),
		use("task_output", object{"task_id": "b1"}), say("seen"))
	pipe := filepath.Join(w.dir, "pipe")
	w.must(syscall.Mkfifo(pipe, 0o600))
	s := w.create(coding.Options{AllowUnsandboxed: true})
	s.prompt("go")
	w.must(s.StopTask("b2"))
	w.must(os.WriteFile(pipe, []byte("printed\n"), 0))
	await(s, func(e coding.TurnEnd) bool { return e.Messages[len(e.Messages)-1].Content == "seen" })
	w.contains(textOf(w.model.Requests()[2].Last()), "b1", "exit code 3")
	w.contains(s.results()[2], "printed")
	await(s, func(e coding.TasksChanged) bool {
		return len(e.Tasks) == 2 && e.Tasks[0].Status == command.Completed && e.Tasks[1].Status == command.Stopped
	})
	s.ClearTasks()
	w.equal(len(s.Tasks()), 0)
}

func fixtureFile(w *world, server, tool string) string {
	return w.encoded(object{"mcpServers": object{server: object{"command": os.Args[0], "env": object{"FIXTURE_TOOL": tool}}}})
}

func TestMCPServersAreReloadedAndAProjectsNeedTrust(t *testing.T) {
	w, trusting := newWorld(t, use("mcp_own_first", nil), say("ok"), say("ok")), false
	w.write(w.home, ".arena/mcp.json", fixtureFile(w, "own", "first"))
	w.write(w.dir, ".mcp.json", fixtureFile(w, "project", "second"))
	s := w.create(coding.Options{MCP: true, Env: map[string]string{"GREETING": "hello"}, Trust: func(trust.Change) bool { return trusting }})
	s.prompt("go")
	w.contains(s.results()[0], "hello")
	w.contains(w.encoded(s.Diagnostics()), "mcp_load_failed", ".mcp.json")
	for _, want := range []bool{false, true, false} {
		trusting = want
		changed, err := s.ReloadMCP(w.ctx)
		w.must(err)
		w.equal(changed, want)
	}
	s.prompt("go")
	w.equal([]any{offers(w.last(), "mcp_project_second"), len(s.Diagnostics()), len(s.Servers())}, []any{true, 0, 2})
	w.equal(arenatest.EventsOf[coding.MCPReloadEnd](s.seen)[1].Changed, true)
}

func TestCloseLeavesNoGoroutineAndNoProcess(t *testing.T) {
	w := newWorld(t, use("mcp_own_pid", nil).Then(use("twice", object{"n": 1}), inBackground("echo $$ > pipe; exec sleep 60"),
		use("bash", object{"command": "cat pipe > task.pid"}), spawn("child")))
	started := make(chan struct{})
	w.model.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		if r.Last().Role == model.Tool {
			return say("ok")
		}
		close(started)
		return arenatest.Hang()
	}))
	w.must(syscall.Mkfifo(filepath.Join(w.dir, "pipe"), 0o600))
	w.write(w.home, "scripts/twice.js", `export const descriptor = {description: "d"}; export default ({n}) => 2 * n`)
	before := goleak.IgnoreCurrent()
	s := w.create(coding.Options{AllowUnsandboxed: true, Scripts: []string{filepath.Join(w.home, "scripts")},
		Servers: []mcp.Server{{Name: "own", Command: os.Args[0], Env: map[string]string{"FIXTURE_TOOL": "pid"}}}})
	s.prompt("go")
	<-started
	written, err := os.ReadFile(filepath.Join(w.dir, "task.pid"))
	w.must(err)
	task, err := strconv.Atoi(strings.TrimSpace(string(written)))
	w.must(err)
	pids := []int{task, int(gjson.Get(gjson.Parse(s.results()[0]).Str, "pid").Int())}
	for _, pid := range pids {
		if pid <= 1 || syscall.Kill(pid, 0) != nil {
			t.Fatalf("process %d does not run; the results are %q", pid, s.results())
		}
	}

	w.must(s.Close(w.ctx))
	for _, pid := range pids {
		w.equal(errors.Is(syscall.Kill(pid, 0), syscall.ESRCH), true)
	}
	if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
		t.Errorf("a child process is left: %v", err)
	}
	// Connections to the model are in a pool that all sessions share.
	goleak.VerifyNone(t, before, goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"),
		goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"), goleak.IgnoreAnyFunction("net/http.(*conn).serve"))
}
