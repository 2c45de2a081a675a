//go:build linux && (amd64 || arm64)

package confine

import "golang.org/x/sys/unix"

const newNamespaces = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
	unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET

// refusals returns the system calls that a command may not make.
func refusals(o order) filter {
	f := filter{}
	// Their arguments are out of a filter's sight. ENOSYS makes programs use the older calls.
	f.answer(unix.ENOSYS, "clone3 io_uring_setup io_uring_enter io_uring_register")

	f.deny("add_key request_key keyctl bpf perf_event_open userfaultfd syslog fanotify_init open_by_handle_at setns")
	// These objects are shared by all of a user's processes, and have no path to guard.
	f.deny("shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink")
	f.deny("clone unshare", hasAny(0, newNamespaces))
	f.deny("ioctl", oneOf(1, unix.TIOCSTI, unix.TIOCLINUX))
	f.deny("prlimit64", noneOf(0, 0)) // lowering another process's limits would end it
	f.deny("chmod fchmod", hasAny(1, unix.S_ISUID))
	f.deny("fchmodat fchmodat2", hasAny(2, unix.S_ISUID))

	refuseSockets(f, o.Plan)
	if o.ABI < abiTruncate {
		f.deny("truncate")
		f.answer(unix.ENOSYS, "openat2")
		// O_TRUNC works even on a file that is not opened for writing.
		for name, flags := range map[string]uint32{"open": 1, "openat": 2} {
			f.deny(name, hasAny(flags, unix.O_TRUNC), hasNone(flags, unix.O_ACCMODE))
			f.deny(name, hasAny(flags, unix.O_TRUNC), hasAny(flags, unix.O_WRONLY), hasAny(flags, unix.O_RDWR))
		}
	}
	if !o.ScopesSignals() {
		// This stops a careless pkill. The id of one of the host's threads gets past it.
		f.deny("kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_open",
			oneOf(0, uint32(o.Host), uint32(-o.HostGroup), ^uint32(0)))
	}
	return f
}

func refuseSockets(f filter, plan Plan) {
	const domain, kind, protocol = 0, 1, 2
	f.deny("socketpair", noneOf(domain, unix.AF_UNIX))
	if plan.ABI < abiUnix { // one end of a datagram pair can still send to any path
		f.deny("socketpair", noneOf(kind, withFlags(unix.SOCK_STREAM, unix.SOCK_SEQPACKET)...))
	}
	if !plan.Network && plan.InertSockets {
		f.deny("socket", noneOf(domain, unix.AF_UNIX))
		f.deny("socket", noneOf(kind, withFlags(unix.SOCK_STREAM)...)) // only these must connect to send
		f.deny("connect")
		f.answer(pretend, "bind listen")
		return
	}
	if !plan.Network {
		f.deny("socket")
		return
	}
	internet := oneOf(domain, unix.AF_INET, unix.AF_INET6)
	f.deny("socket", noneOf(domain, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK))
	f.deny("socket", internet, noneOf(kind, withFlags(unix.SOCK_STREAM, unix.SOCK_DGRAM)...))
	f.deny("socket", internet, noneOf(protocol, 0, unix.IPPROTO_TCP, unix.IPPROTO_UDP))
	// Resolvers and servers list the interfaces through this one.
	f.deny("socket", oneOf(domain, unix.AF_NETLINK), noneOf(protocol, unix.NETLINK_ROUTE))
}

func withFlags(kinds ...uint32) []uint32 {
	var all []uint32
	for _, kind := range kinds {
		all = append(all, kind, kind|unix.SOCK_CLOEXEC, kind|unix.SOCK_NONBLOCK, kind|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
	}
	return all
}
