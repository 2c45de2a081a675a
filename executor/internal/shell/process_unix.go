//go:build unix

package shell

import (
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// detached gives the shell a session of its own: a process group to signal, and
// no terminal on which to ask for a password.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// stopAll ends the shell and what it started, whether or not the shell still lives.
func stopAll(shell *os.Process) {
	groups := groupsIn(shell.Pid)
	signal(groups, unix.SIGTERM)
	for deadline := time.Now().Add(termGrace); time.Now().Before(deadline) && signal(groups, 0); {
		time.Sleep(10 * time.Millisecond) // only a parent can wait for a process
	}
	signal(groupsIn(shell.Pid), unix.SIGKILL)
}

// signal reports whether any of the groups still has a process.
func signal(groups []int, sig syscall.Signal) (alive bool) {
	for _, group := range groups {
		if unix.Kill(-group, sig) == nil {
			alive = true
		}
	}
	return alive
}

// groupsIn returns the process groups in the shell's session: its own and, where
// there is a /proc, those that timeout(1) or job control have made.
func groupsIn(session int) []int {
	groups := []int{session}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if sid, err := unix.Getsid(pid); err != nil || sid != session {
			continue
		}
		if group, err := unix.Getpgid(pid); err == nil && group > 1 && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}

// exitCode reports death by a signal as shells do.
func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// hasFollowers reports whether the session of a shell that has gone still has a process.
func hasFollowers(shell *os.Process) bool { return signal(groupsIn(shell.Pid), 0) }
