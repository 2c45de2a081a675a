package script_test

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script"
)

func TestScaffoldOnAFullDiskLeavesNoCutFile(t *testing.T) {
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
