//go:build unix

package document

import (
	"os/exec"
	"syscall"
)

// stopAsGroup makes cancelling cmd end its children too: soffice is only a launcher.
func stopAsGroup(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
