package sqlite_test

import (
	"os"
	"syscall"
	"testing"
)

// A limit on the size of this process's files stands in for a full disk.
func TestCommitWithNoRoomToWrite(t *testing.T) {
	failedCommitChangesNothing(t, func(path string) func() {
		wal, err := os.Stat(path + "-wal")
		ok(t, err)
		var usual syscall.Rlimit
		ok(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		repair := func() { ok(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
		t.Cleanup(repair)
		ok(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(wal.Size()) + 10_000, Max: usual.Max}))
		return repair
	})
}
