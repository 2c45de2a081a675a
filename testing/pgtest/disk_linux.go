package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// FillDisk has the server's writes to files fail from now on, by a limit on their
// size. As on a full disk, it dies when it cannot write its log. Crash and Resume
// bring it back. It needs the program prlimit.
func (s *Server) FillDisk() {
	s.t.Helper()
	limit := func(pid string) error {
		cmd := exec.Command("prlimit", "--fsize=1", "--pid", pid)
		cmd.Dir = s.dir
		confine(cmd) // the limits are for the server's own user to set
		return cmd.Run()
	}
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", s.PID()))
	must(s.t, err)
	must(s.t, limit(strconv.Itoa(s.PID())))
	for child := range strings.FieldsSeq(string(children)) {
		_ = limit(child) // it may just have ended
	}
}
