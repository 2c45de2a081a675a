package worker

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// addressSlack is for what is reserved but not used: threads' stacks, the C
// allocator's arenas and gaps in the heap.
const addressSlack = 768 << 20

// confine closes inherited descriptors, and has the kernel refuse an allocation
// that is too large to wait for the memory guard.
func confine(memoryBytes int) error {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		// What Go itself has opened since the start is marked close-on-exec.
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}

	sizes, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(sizes), &pages); err != nil {
		return err
	}
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &limit); err != nil {
		return err
	}
	// Go starts with over a gigabyte reserved, so the budget comes on top of that.
	limit.Cur = min(limit.Cur, pages*uint64(os.Getpagesize())+uint64(memoryBytes)+addressSlack)
	if err := unix.Setrlimit(unix.RLIMIT_AS, &limit); err != nil {
		return err
	}
	return unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
}
