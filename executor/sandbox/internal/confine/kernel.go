//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	seccomp "github.com/elastic/go-seccomp-bpf"
	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Kernel is a system that can confine commands.
type Kernel struct {
	mu       sync.Mutex
	features Features
	probed   bool
}

// Detect asks the kernel for what the sandbox cannot do without.
func Detect() (*Kernel, error) {
	abi, err := landlock.LandlockGetABIVersion()
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return nil, errors.New("this kernel has Landlock turned off; add landlock to its lsm= boot parameter")
	case err != nil:
		return nil, fmt.Errorf("it needs Landlock, from Linux 5.19 on, which this kernel or container does not offer (%w)", err)
	case abi < abiRefer:
		return nil, errors.New("this kernel's Landlock is too old; it needs Linux 5.19 or later")
	case !seccomp.Supported():
		return nil, errors.New("this kernel has no seccomp filters")
	}
	if _, err := os.Stat(ownBinary); err != nil {
		return nil, fmt.Errorf("it needs /proc to be mounted: %w", err)
	}
	return &Kernel{features: Features{ABI: abi}}, nil
}

// Assume returns a kernel that is taken to offer just these features.
func Assume(features Features) *Kernel { return &Kernel{features: features, probed: true} }

// Features finds out, once, whether namespaces are permitted. Only trying tells:
// containers, sysctls and AppArmor each refuse them at a different step.
func (k *Kernel) Features() (Features, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.probed {
		return k.features, nil
	}
	for _, userNamespace := range []bool{false, true} {
		features := Features{ABI: k.features.ABI, Mounts: true, UserNamespace: userNamespace}
		permitted, err := probe(features)
		if err != nil {
			return Features{}, err // a passing shortage must not weaken every later command
		}
		if permitted {
			k.features = features
			break
		}
	}
	k.probed = true
	return k.features, nil
}

func probe(features Features) (permitted bool, err error) {
	cmd := &exec.Cmd{}
	helper, err := prepare(cmd, order{Plan: Plan{Features: features}, Probe: true})
	if err != nil {
		return false, err
	}
	err = cmd.Run()
	if helper.Close() != nil {
		return false, nil
	}
	for _, refusal := range []error{unix.EPERM, unix.EACCES, unix.EINVAL, unix.ENOSPC, unix.ENOSYS, unix.EROFS} {
		if errors.Is(err, refusal) {
			return false, nil
		}
	}
	return err == nil, err
}
