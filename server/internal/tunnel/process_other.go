//go:build !linux && !windows

package tunnel

import (
	"os/exec"
	"strconv"
	"strings"
)

// startBound only starts cmd: these systems cannot tie a child's life to ours.
func startBound(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }

func processesNamed(prefix string) (pids []int, err error) {
	listing, err := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ucomm=").Output()
	for line := range strings.Lines(string(listing)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if pid, err := strconv.Atoi(id); err == nil && strings.HasPrefix(strings.TrimSpace(name), prefix) {
			pids = append(pids, pid)
		}
	}
	return pids, err
}
