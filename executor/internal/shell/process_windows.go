package shell

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the shell away from Arena's console and its Ctrl-C.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// stopAll ends the shell and its descendants. Once the shell has been waited
// for, its id may be another process's, so nothing is done.
func stopAll(shell *os.Process) {
	_ = shell.WithHandle(func(uintptr) {
		ctx, cancel := context.WithTimeout(context.Background(), termGrace)
		defer cancel()
		_ = exec.CommandContext(ctx, "taskkill", "/T", "/F", "/PID", strconv.Itoa(shell.Pid)).Run()
	})
	_ = shell.Kill()
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// hasFollowers is false, since a process that has gone leaves no way to its children.
func hasFollowers(*os.Process) bool { return false }
