package script_test

import (
	"flag"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script"
)

func TestScaffoldOnAFullDiskLeavesNoCutFile(t *testing.T) {
	if flag.Lookup("test.testlogfile").Value.String() != "" { // the limit would cut go test's own log
		if output, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	w := plainWorld(t)
	var before unix.Rlimit
	w.must(unix.Getrlimit(unix.RLIMIT_FSIZE, &before))
	w.must(unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 10, Max: before.Max}))
	_, failure := script.Scaffold(w.dir, "greet", script.ScaffoldOptions{})
	w.must(unix.Setrlimit(unix.RLIMIT_FSIZE, &before))
	w.fails(failure, arenaerr.Configuration)

	left, err := os.ReadDir(w.dir)
	w.must(err)
	w.equal(len(left), 0)
}
