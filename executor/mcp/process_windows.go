package mcp

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps a server away from Arena's console and its Ctrl-C.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// terminateAll ends the tree of a process that still runs, and so still owns its id.
func terminateAll(leader *os.Process) {
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	_ = leader.WithHandle(func(uintptr) {
		_ = exec.CommandContext(ctx, "taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() // killAll follows
	})
}

func killAll(leader *os.Process) { _ = leader.Kill() }
