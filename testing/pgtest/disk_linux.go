package pgtest

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// FillDisk has the server's writes to files fail from now on, by a limit on their
// size. As on a full disk, it dies when it cannot write its log. Crash and Resume
// bring it back.
func (s *Server) FillDisk() {
	s.t.Helper()
	none := &unix.Rlimit{Cur: 1, Max: 1}
	must(s.t, unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, none, nil))
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", s.PID()))
	must(s.t, err)
	for field := range strings.FieldsSeq(string(children)) {
		child, _ := strconv.Atoi(field)
		_ = unix.Prlimit(child, unix.RLIMIT_FSIZE, none, nil) // it may just have ended
	}
}
