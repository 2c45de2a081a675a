//go:build linux && (amd64 || arm64)

package confine

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// ownBinary stays the running program even if its file is replaced.
	ownBinary  = "/proc/self/exe"
	helperName = "arena-sandbox-helper"

	orderDescriptor, failureDescriptor = 3, 4
	maxFailureBytes                    = 8 << 10
)

// order is all that the helper is told. It travels as gob, which unlike JSON
// keeps names that are not UTF-8.
type order struct {
	Plan
	Path            string
	Args            []string
	Host, HostGroup int
	Probe           bool // only try the mounts
}

// launch holds the two files in memory that are shared with a helper.
type launch struct{ order, failure *os.File }

// Prepare makes cmd start the helper in its place. Once cmd has ended, closing
// the result tells whether the helper gave up.
func Prepare(cmd *exec.Cmd, plan Plan) (io.Closer, error) {
	// The kernel would pass on both of two variables with one name.
	plan.Env = (&exec.Cmd{Env: plan.Env}).Environ()
	return prepare(cmd, order{Plan: plan, Path: cmd.Path, Args: cmd.Args, Host: os.Getpid(), HostGroup: unix.Getpgrp()})
}

func prepare(cmd *exec.Cmd, o order) (*launch, error) {
	var l launch
	for _, file := range []**os.File{&l.order, &l.failure} {
		fd, err := unix.MemfdCreate(helperName, unix.MFD_CLOEXEC)
		if err != nil {
			_ = l.order.Close()
			return nil, os.NewSyscallError("memfd_create", err)
		}
		*file = os.NewFile(uintptr(fd), helperName)
	}
	if err := gob.NewEncoder(io.NewOffsetWriter(l.order, 0)).Encode(o); err != nil {
		return nil, errors.Join(err, l.Close())
	}

	var attributes syscall.SysProcAttr
	if cmd.SysProcAttr != nil {
		attributes = *cmd.SysProcAttr
	}
	attributes.Setsid, attributes.Setpgid = true, false // away from the user's terminal
	if o.Mounts {
		attributes.Cloneflags |= unix.CLONE_NEWNS
	}
	if o.UserNamespace {
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP}
	}
	// Until it is confined, the helper has the host's folder and variables:
	// nothing that a command chose can reach the loader or an init function.
	cmd.Path, cmd.Args, cmd.Dir = ownBinary, []string{helperName}, ""
	cmd.SysProcAttr, cmd.ExtraFiles = &attributes, []*os.File{l.order, l.failure}
	return &l, nil
}

func (l *launch) Close() error {
	defer l.order.Close()
	defer l.failure.Close()
	failure, err := io.ReadAll(io.NewSectionReader(l.failure, 0, maxFailureBytes))
	if len(failure) > 0 {
		return errors.New(string(failure))
	}
	return err
}
