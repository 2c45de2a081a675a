package mcp_test

import (
	"os"
	"strings"
	"testing"
)

func TestCloseLeavesNoProcess(t *testing.T) {
	for _, habit := range []string{"polite", "stubborn"} {
		w := newWorld(t)
		pids := strings.Fields(w.connect(w.overStdio("f", newer, habit)).text("mcp_f_spawn", `{}`))
		runs := func(pid string) bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err == nil && !strings.Contains(string(stat), ") Z ")
		}
		w.equal([]bool{runs(pids[0]), runs(pids[1])}, []bool{true, true})
		w.client.Close()
		w.equal(runs(pids[0]), false)
		w.until("the end of its child", func() bool { return !runs(pids[1]) })
	}
}
