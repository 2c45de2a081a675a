//go:build linux && (amd64 || arm64)

package confine

import (
	"encoding/gob"
	"fmt"
	"math"
	"os"
	goruntime "runtime"

	"golang.org/x/sys/unix"
)

// Main returns at once, unless this process is a helper.
func Main() {
	if len(os.Args) != 1 || os.Args[0] != helperName {
		return
	}
	// Each restriction binds one thread, and exec ends all the others. So none
	// has to be spread across threads, which differs with and without cgo.
	goruntime.LockOSThread()
	var o order
	err := gob.NewDecoder(os.NewFile(orderDescriptor, "order")).Decode(&o)
	switch {
	case err != nil:
	case o.Probe:
		err = freezeMounts(nil)
	default:
		err = become(o)
	}
	if err != nil {
		_, _ = unix.Write(failureDescriptor, []byte(err.Error()))
		unix.Exit(126)
	}
	unix.Exit(0)
}

// become returns only if a step fails.
func become(o order) error {
	if o.Mounts {
		if err := freezeMounts(o.Writable); err != nil {
			return fmt.Errorf("making the system read-only: %w", err)
		}
	}
	if err := os.Chdir(o.Dir); err != nil {
		return err
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := restrictFiles(o.Plan); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("closing descriptors: %w", err)
	}
	if err := loadFilter(refusals(o)); err != nil {
		return fmt.Errorf("applying seccomp: %w", err)
	}
	return fmt.Errorf("starting %s: %w", o.Path, unix.Exec(o.Path, o.Args, o.Env))
}

// securebits keep root from regaining capabilities, and lock themselves: NOROOT
// and NO_SETUID_FIXUP with their locks, KEEP_CAPS_LOCKED, and
// NO_CAP_AMBIENT_RAISE with its lock.
const securebits = 0b1110_1111

func dropCapabilities() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, none [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	// Without CAP_SETPCAP these cannot be changed, and no_new_privs alone keeps
	// exec from granting anything.
	if held[0].Effective&(1<<unix.CAP_SETPCAP) != 0 {
		if err := unix.Prctl(unix.PR_SET_SECUREBITS, securebits, 0, 0, 0); err != nil {
			return err
		}
		for capability := uintptr(0); unix.Prctl(unix.PR_CAPBSET_READ, capability, 0, 0, 0) == nil; capability++ {
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil {
				return err
			}
		}
	}
	return unix.Capset(&header, &none[0]) // which empties the ambient set too
}

// openPath opens a real path, and fails if a link has since been put in its way.
func openPath(path string) (int, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return -1, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return fd, nil
}
