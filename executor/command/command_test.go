//go:build unix

package command_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/command"
	"github.com/arena/arena/executor/internal/tooltest"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime"
)

type args = tooltest.Args

var check = tooltest.Check

func TestMain(m *testing.M) {
	sandbox.Main()
	goleak.VerifyTestMain(m)
}

type host struct {
	tooltest.Caller
	*command.Manager
	dir       string
	sandboxed bool
}

func newHost(t *testing.T, options command.Options) host {
	t.Helper()
	t.Parallel()
	options.Sandbox = tooltest.Sandbox(t)
	if options.Workspace == nil {
		options.Workspace = tooltest.Workspace(t, workspace.Options{}, nil)
	}
	m, err := command.NewManager(options)
	check(t, err)
	t.Cleanup(func() { check(t, m.Close()) })
	bash := builtin.Bash(builtin.Options{Workspace: options.Workspace, Sandbox: options.Sandbox, Commands: m})
	tools, err := executor.NewMux(slices.Concat(m.Tools(), m.TaskTools(), []executor.ToolExecutor{bash})...)
	check(t, err)
	rt, err := runtime.New(runtime.Options{ToolExecutor: tools})
	check(t, err)
	ctx := command.WithOwner(t.Context(), "me")
	return host{tooltest.Caller{T: t, Context: ctx, Runtime: rt}, m, options.Workspace.Dir(), options.Sandbox != nil}
}

func (h host) page(tool string, a args) command.Page {
	h.T.Helper()
	return tooltest.Call[command.Page](h.Caller, tool, a)
}

// until reads on from page until the output has words or, if they are empty, to its end.
func (h host) until(page command.Page, words string) (string, command.Page) {
	h.T.Helper()
	var all strings.Builder
	for all.WriteString(page.Output); words == "" || !strings.Contains(all.String(), words); all.WriteString(page.Output) {
		if page.Status != command.Running && !page.HasMore {
			if words != "" {
				h.T.Fatalf("ended without %q: %q", words, all.String())
			}
			break
		}
		page = h.page("get_command_output", args{"command_id": page.ID, "offset": page.NextOffset, "wait": 60, "limit": 100_001})
		if page.Output == "" && page.Status == command.Running {
			h.T.Fatalf("no %q after %q", words, all.String())
		}
	}
	return all.String(), page
}

func TestMegabytesOfChinesePageBackByteForByte(t *testing.T) {
	h := newHost(t, command.Options{})
	want := strings.Repeat("汉字€😀 x\r\n", 200_000)
	check(t, os.WriteFile(filepath.Join(h.dir, "big"), []byte(want), 0o600))
	got, last := h.until(h.page("run_command", args{"command": "cat big; printf 终 >&2; exit 3", "background": true}), "")
	if got != want+"终" || *last.ExitCode != 3 || last.NextOffset != int64(len(got)) {
		t.Errorf("got %d bytes for %d, and exit code %d", len(got), len(want)+3, *last.ExitCode)
	}
	h.Refuses("get_command_output", args{"command_id": last.ID, "offset": 1}, arenaerr.Validation, "inside a character")
	h.Refuses("get_command_output", args{"command_id": last.ID, "offset": len(got) + 1}, arenaerr.Validation, "next_offset")
	h.Refuses("get_command_output", args{"command_id": "cmd_x"}, arenaerr.NotFound, "use the id")
	h.Refuses("run_command", args{"command": "pwd", "cwd": "absent"}, arenaerr.NotFound, "cwd")
	h.Context = command.WithOwner(t.Context(), "another")
	h.Refuses("get_command_output", args{"command_id": last.ID}, arenaerr.NotFound, "no command")
	h.Refuses("stop_command", args{"command_id": last.ID}, arenaerr.NotFound, "no command")
}

func TestOutputPastTheLimitKeepsItsEnd(t *testing.T) {
	h := newHost(t, command.Options{MaxOutputBytes: 1001})
	got, last := h.until(h.page("run_command", args{"command": `yes € | head -n 500000; printf 'end\377'`}), "")
	if !last.Truncated || len(got) > 40_000 || !strings.Contains(got, "bytes were not kept") || !strings.HasSuffix(got, "€\nend\uFFFD") || strings.Count(got, "\uFFFD") != 1 {
		t.Errorf("got %d bytes, truncated %v: %.1200q", len(got), last.Truncated, got)
	}
}

func TestKeptTextsAndTheirLimits(t *testing.T) {
	h := newHost(t, command.Options{MaxKept: 2, MaxKeptBytes: 100})
	keep := func(text string) command.Page {
		page, err := h.Keep(h.Context, text, 5)
		check(t, err)
		return page
	}
	first := keep("一二三四五")
	if got, _ := h.until(first, ""); first.Output != "一" || got != "一二三四五" {
		t.Errorf("got %q, then %q", first.Output, got)
	}
	keep("b")
	keep("c")
	h.Refuses("get_command_output", args{"command_id": first.ID}, arenaerr.NotFound, "dropped")
	big := keep(strings.Repeat("d", 100))
	if left := h.List("me"); len(left) != 1 || left[0].ID != big.ID || h.Clear("me") != 1 || len(h.All()) != 0 {
		t.Errorf("left: %+v", left)
	}
}

func TestOldOutputIsDropped(t *testing.T) {
	h := newHost(t, command.Options{MaxAge: time.Nanosecond})
	h.page("run_command", args{"command": "sleep 60", "background": true})
	_, err := h.Keep(h.Context, "old", 0)
	check(t, err)
	if left := h.List("me"); len(left) != 1 || left[0].Status != command.Running {
		t.Errorf("left: %+v", left)
	}
}

func TestStoppingAndBeingTold(t *testing.T) {
	h := newHost(t, command.Options{MaxRunning: 1})
	told := make(chan command.Info, 10)
	unsubscribe := h.Subscribe(func(info command.Info) { told <- info })
	_, page := h.until(h.page("run_command", args{"command": "echo up; sleep 60", "wait": 0}), "up")
	h.Refuses("run_command", args{"command": "true"}, arenaerr.Limit, "stop one")
	if list := tooltest.Call[struct{ Commands []command.Info }](h.Caller, "list_commands", args{}).Commands; len(list) != 1 || list[0].ID != page.ID {
		t.Errorf("listed %+v", list)
	}
	h.page("stop_command", args{"command_id": page.ID})
	if started, ended := <-told, <-told; started.Status != command.Running || ended.Status != command.Stopped || ended.ExitCode != nil || ended.Owner != "me" {
		t.Errorf("told %+v, then %+v", started, ended)
	}
	if h.Clear("me"); !(<-told).Removed {
		t.Error("not told of the removal")
	}
	unsubscribe()
	if page := h.page("run_command", args{"command": "sleep 60", "timeout": 1}); page.Status != command.TimedOut || len(told) > 0 {
		t.Errorf("got %+v, and %d notices", page, len(told))
	}
}

func TestCancellingTheCallStopsTheCommand(t *testing.T) {
	h := newHost(t, command.Options{})
	ctx, cancel := context.WithCancel(h.Context)
	h.Subscribe(func(command.Info) { cancel() })
	h.Context = ctx
	h.Refuses("run_command", args{"command": "sleep 60"}, arenaerr.Cancelled, "")
	if list := h.List("me"); list[0].Status != command.Stopped {
		t.Errorf("got %+v", list)
	}
}

func TestReleaseEndsWhatCommandsLeftBehind(t *testing.T) {
	h := newHost(t, command.Options{})
	h.page("run_command", args{"command": "mkfifo held"})
	held, err := os.OpenFile(filepath.Join(h.dir, "held"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	defer held.Close()
	const leave = `exec 3>held; trap '' TERM; sleep 600 >/dev/null 2>&1 &`
	h.page("run_command", args{"command": leave})
	h.page("bash", args{"command": leave})
	if _, err := syscall.Read(int(held.Fd()), make([]byte, 1)); !errors.Is(err, syscall.EAGAIN) {
		t.Fatalf("nothing was left running: %v", err)
	}
	h.Release("me")
	check(t, syscall.SetNonblock(int(held.Fd()), false))
	_, err = io.ReadAll(held) // it ends with the last process that has it open
	check(t, err)
	check(t, h.Close())
	h.Refuses("run_command", args{"command": "true"}, arenaerr.Closed, "closed")
}

func TestOnlyAnUnsandboxedCommandLeavesTheWorkspace(t *testing.T) {
	h := newHost(t, command.Options{OfferUnsandboxed: true})
	if !h.sandboxed {
		t.Skip("there is no sandbox")
	}
	write := "echo $HOME > '" + t.TempDir() + "/out' && echo $HOME"
	for _, tool := range []string{"run_command", "start_terminal"} {
		if _, page := h.until(h.page(tool, args{"command": write}), ""); *page.ExitCode == 0 {
			t.Errorf("%s wrote outside the workspace", tool)
		}
	}
	if page := h.page("run_command", args{"command": write}); !strings.Contains(page.Hint, "sandbox") {
		t.Errorf("no hint in %+v", page)
	}
	h.Refuses("run_command", args{"command": write, "unsandboxed": true}, arenaerr.Validation, "network: true")
	if page := h.page("run_command", args{"command": write, "unsandboxed": true, "network": true}); page.Output != os.Getenv("HOME")+"\n" {
		t.Errorf("got %+v", page)
	}
}

func TestBackgroundTasksGetTheSessionsVariables(t *testing.T) {
	h := newHost(t, command.Options{Workspace: tooltest.Workspace(t, workspace.Options{Virtual: true}, nil)})
	h.Context = command.WithEnv(h.Context, map[string]string{"MY_TOKEN": "秘", "PAGER": "less"})
	call := func(tool string, a args) args { return tooltest.Call[args](h.Caller, tool, a) }
	const show, want = `echo "$MY_TOKEN $PAGER $PWD"`, "秘 cat /home/user\n"
	if got := call("bash", args{"command": show}); got["stdout"] != want || os.Getenv("MY_TOKEN") != "" {
		t.Errorf("got %v", got)
	}
	for _, id := range []string{"b1", "b2"} {
		if got := call("bash", args{"command": show + "; sleep 60", "run_in_background": true}); got["task_id"] != id {
			t.Fatalf("got %v", got)
		}
	}
	first := call("task_output", args{"task_id": "b1", "wait": 60})
	stopped := call("task_stop", args{"task_id": "b1"})
	unread := call("task_output", args{"task_id": "b1"})
	again := call("task_output", args{"task_id": "b1", "from_start": true})
	if first["output"] != want || first["status"] != "running" || stopped["status"] != "stopped" || unread["output"] != nil || again["output"] != want {
		t.Errorf("got %v, %v, %v, %v", first, stopped, unread, again)
	}
	h.Refuses("run_command", args{"command": "true", "unsandboxed": true, "network": true}, arenaerr.Validation, "unsandboxed")
	h.Context = command.WithEnv(h.Context, map[string]string{"A=B": ""})
	h.Refuses("bash", args{"command": "true"}, arenaerr.Configuration, "A=B")
}

func TestTerminal(t *testing.T) {
	h := newHost(t, command.Options{})
	id := h.page("start_terminal", args{"command": "bash", "columns": 90, "rows": 20, "network": true}).ID
	enter := func(line string, keys ...string) command.Page {
		return h.page("write_terminal", args{"command_id": id, "command": line, "keys": append([]string{}, keys...), "network": true})
	}
	h.until(enter("stty size; echo 汉$((1+1))"), "20 90\r\n汉2")
	h.page("resize_terminal", args{"command_id": id, "columns": 70, "rows": 10})
	h.until(enter("sh -c 'stty size; exec sleep 600'"), "10 70")
	h.until(enter("", "ctrl-c"), "^C")
	h.Refuses("write_terminal", args{"command_id": id, "command": "true"}, arenaerr.Validation, "network: true")
	h.Refuses("write_terminal", args{"command_id": id, "command": "echo \x15true", "network": true}, arenaerr.Validation, "control character")
	if _, page := h.until(enter("exit 7"), ""); *page.ExitCode != 7 {
		t.Errorf("got %+v", page)
	}
	h.Refuses("write_terminal", args{"command_id": id, "command": ""}, arenaerr.Conflict, "has ended")
	if left, _ := os.ReadDir(h.dir); len(left) > 0 {
		t.Errorf("the terminal left %v", left)
	}
	if page := h.page("stop_command", args{"command_id": h.page("start_terminal", args{"command": "bash"}).ID}); page.Status != command.Stopped {
		t.Errorf("got %+v", page)
	}
}
