//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const sharedMemory = "/dev/shm"

// freezeMounts makes everything but the writable folders read-only, in this
// process's own mount namespace. That stops what Landlock does not look at:
// chmod, chown, utimes and extended attributes. Descriptors close at exec.
func freezeMounts(writable []string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	type copied struct{ tree, place int }
	var copies []copied
	for _, dir := range slices.Compact(slices.Clone(writable)) {
		place, err := openPath(dir)
		if err != nil {
			return err
		}
		tree, err := unix.OpenTree(place, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
		if err != nil {
			return err
		}
		copies = append(copies, copied{tree, place})
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return err
	}
	for _, c := range copies {
		if err := unix.MoveMount(c.tree, "", c.place, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH); err != nil {
			return err
		}
	}
	if ownsSharedMemory(writable) {
		err := unix.Mount("tmpfs", sharedMemory, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "size=512m")
		if err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	return reopenNull()
}

// ownsSharedMemory reports whether the command gets an empty /dev/shm, where
// POSIX semaphores live. It does not if that would cover one of its folders.
func ownsSharedMemory(writable []string) bool {
	return !slices.ContainsFunc(writable, func(dir string) bool { return strings.HasPrefix(dir+"/", sharedMemory+"/") })
}

// reopenNull replaces a standard stream that is /dev/null. It was opened on the
// host's writable mount, so root could change the device's mode through it.
func reopenNull() error {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	var device, stream unix.Stat_t
	if err := unix.Fstat(null, &device); err != nil {
		return err
	}
	for fd := range 3 {
		if unix.Fstat(fd, &stream) == nil && stream.Dev == device.Dev && stream.Ino == device.Ino {
			if err := unix.Dup3(null, fd, 0); err != nil {
				return err
			}
		}
	}
	return nil
}
