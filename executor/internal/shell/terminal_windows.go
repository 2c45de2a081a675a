package shell

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/charmbracelet/x/conpty"
	"golang.org/x/sys/windows"
)

func startOnTerminal(cmd *exec.Cmd, size Size) (*os.Process, Terminal, error) {
	if cmd.Err != nil {
		return nil, nil, cmd.Err
	}
	console, err := conpty.New(size.Columns, size.Rows, 0)
	if err != nil {
		return nil, nil, err
	}
	pid, handle, err := console.Spawn(cmd.Path, cmd.Args, &syscall.ProcAttr{Dir: cmd.Dir, Env: cmd.Environ()})
	if err != nil {
		_ = console.Close()
		return nil, nil, err
	}
	defer func() { _ = windows.CloseHandle(windows.Handle(handle)) }() // until then the id is this process's
	process, err := os.FindProcess(pid)
	if err != nil {
		_ = console.Close()
		return nil, nil, err
	}
	return process, console, nil
}
