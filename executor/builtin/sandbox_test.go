//go:build linux

package builtin_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/builtin"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/runtime"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

// confined returns a host whose bash is sandboxed, in the same workspace.
func (h host) confined(options sandbox.Options) host {
	h.t.Helper()
	if options.Cache == "" {
		options.Cache = h.t.TempDir()
	}
	box, err := sandbox.New(options)
	if err != nil && os.Getenv("CI") != "true" {
		h.t.Skip(err)
	}
	check(h.t, err)
	h.Runtime, err = runtime.New(runtime.Options{ToolExecutor: builtin.Bash(builtin.Options{Workspace: h.workspace, Sandbox: box})})
	check(h.t, err)
	return h
}

func (h host) hints(params object, words string) {
	h.t.Helper()
	data := dataOf[object](h.t, h.call("bash", params))
	if hint, _ := data["hint"].(string); !strings.Contains(hint, words) || (words == "") != (hint == "") {
		h.t.Errorf("%v\ngot %v, want the hint %q", params, data, words)
	}
}

func TestSandboxedBashWorksAsUsual(t *testing.T) {
	h := newHostIn(t, "it's a folder").confined(sandbox.Options{})
	h.prints(`mkdir sub; echo a >"/home/user/f"; cat '/home/user/f' ~/f; sh -c 'cat /home/user/f'; echo $GIT_PAGER`, "a\na\na\ncat\n")
	if got := dataOf[commandData](t, h.call("bash", object{"command": "pwd; exit 126", "cwd": "sub"})); got.Stdout != "/home/user/sub\n" || *got.ExitCode != 126 {
		t.Errorf("got %+v", got)
	}
	if got := dataOf[commandData](t, h.call("bash", object{"command": "sleep 60", "timeout": 1})); got.Stderr != "command exceeded 1s" {
		t.Errorf("got %+v", got)
	}
	h.prints("wc -c <<'EOF'\n"+strings.Repeat("数", 63_000)+"\nEOF", "189001\n")
}

func TestSandboxedBashHintsAtWhatWasRefused(t *testing.T) {
	free := newHost(t)
	h := free.confined(sandbox.Options{})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port

	for program, command := range map[string]string{
		"bash":    `: >/dev/tcp/127.0.0.1/%d`,
		"node":    `node -e 'const c = net.connect(%d, "127.0.0.1", () => c.destroy())'`,
		"python3": `python3 -c 'import socket; socket.create_connection(("127.0.0.1", %d))'`,
	} {
		need(t, program)
		command = fmt.Sprintf(command, port) + " && echo connected"
		h.hints(object{"command": command}, "network: true")
		if got := dataOf[commandData](t, h.call("bash", object{"command": command, "network": true})); got.Stdout != "connected\n" {
			t.Errorf("with network: %+v", got)
		}
	}
	h.hints(object{"command": "echo >../outside"}, "$TMPDIR")
	h.hints(object{"command": "echo permission denied"}, "")
	h.hints(object{"command": "false"}, "")
	free.hints(object{"command": "echo >../outside; echo permission denied; false"}, "")
}

func TestBashDoesNotRunIfItsSandboxFails(t *testing.T) {
	h := newHost(t)
	h.put("../file", "")
	h.confined(sandbox.Options{Cache: h.path("../file/cache")}).refuses("bash", object{"command": "touch ran"}, arenaerr.Configuration, "was not run")
	h.prints("ls", "")
}

func TestAWorkspaceWithArenasHomeHasNoSandbox(t *testing.T) {
	h := newHost(t)
	h.confined(sandbox.Options{Private: []string{h.path(".arena")}}).prints("echo a >../outside; cat ../outside", "a\n")
}
