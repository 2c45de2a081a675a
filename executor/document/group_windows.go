package document

import (
	"os/exec"
	"strconv"
)

// stopAsGroup makes cancelling cmd end its children too: soffice is only a launcher.
func stopAsGroup(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
}
