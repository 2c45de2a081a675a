//go:build linux && (amd64 || arm64)

package confine

import (
	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	readAccess   = landlock.AccessFSExecute | landlock.AccessFSReadFile | landlock.AccessFSReadDir
	deviceAccess = landlock.AccessFSReadFile | landlock.AccessFSWriteFile | landlock.AccessFSIoctlDev
	// fileAccess is all that can be granted on what is not a folder.
	fileAccess  = deviceAccess | landlock.AccessFSExecute | landlock.AccessFSTruncate
	neverAccess = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock | landlock.AccessFSResolveUnix
)

// restrictFiles puts this thread under Landlock, which also keeps it from
// tracing any process outside, or reading its memory or environment.
func restrictFiles(plan Plan) error {
	ruleset := landlock.RulesetAttr{HandledAccessFS: landlock.AccessFSRefer<<1 - 1}
	if plan.ABI >= abiTruncate {
		ruleset.HandledAccessFS |= landlock.AccessFSTruncate
	}
	if plan.ABI >= abiIoctl {
		ruleset.HandledAccessFS |= landlock.AccessFSIoctlDev
	}
	if plan.ABI >= abiScopes {
		ruleset.Scoped = landlock.ScopeSignal | landlock.ScopeAbstractUnixSocket
	}
	if plan.ABI >= abiUnix {
		ruleset.HandledAccessFS |= landlock.AccessFSResolveUnix
	}
	fd, err := landlock.LandlockCreateRuleset(&ruleset, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)

	writeAccess := ruleset.HandledAccessFS &^ neverAccess
	for _, dir := range plan.Writable {
		if err := allow(fd, dir, writeAccess); err != nil {
			return err
		}
	}
	// Any of these may be absent or out of reach, and then stays closed.
	for _, path := range plan.Readable {
		_ = allow(fd, path, readAccess)
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		_ = allow(fd, "/dev/"+name, deviceAccess&ruleset.HandledAccessFS)
	}
	if plan.Mounts && ownsSharedMemory(plan.Writable) {
		_ = allow(fd, sharedMemory, writeAccess)
	}
	return landlock.LandlockRestrictSelf(fd, 0)
}

func allow(ruleset int, path string, access uint64) error {
	fd, err := openPath(path)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= fileAccess
	}
	return landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: access, ParentFd: fd}, 0)
}
