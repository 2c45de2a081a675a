package tunnel

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// startBound starts cmd so that it dies with the calling thread.
func startBound(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return func() {}, cmd.Start()
}

func processesNamed(prefix string) (pids []int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // "pid (name) state …", or nothing if it has just gone
		if bytes.HasPrefix(stat, []byte(entry.Name()+" ("+prefix)) && !bytes.Contains(stat, []byte(") Z ")) {
			pids = append(pids, pid)
		}
	}
	return pids, err
}
