//go:build unix

package mcp

import (
	"os"
	"syscall"
)

// detached gives a server a process group to signal, out of reach of the terminal's
// Ctrl-C. Launchers such as npx put the real server in it too.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Either fails only when the group has no process left.
func terminateAll(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }
func killAll(leader *os.Process)      { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
