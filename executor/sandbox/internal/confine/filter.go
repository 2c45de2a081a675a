//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// lastKnownCall is the newest system call that the refusals have taken into
// account. Later ones do not exist for a command, nor do those of x32, whose
// numbers are higher still.
const lastKnownCall = unix.SYS_FILE_SETATTR

// filter holds the rules for each system call, by name.
//
// It is laid out here, with the library's assembler and tables, because a
// seccomp.Policy gives foreign architectures its default action, and compares
// all 64 bits of arguments of which the kernel reads 32.
type filter map[string][]rule

// pretend stands for the errno 0, which the assembler would turn into EPERM: the call
// is not made, and reports success.
const pretend = unix.Errno(unix.SECCOMP_RET_DATA)

// rule answers a call with errno if all its tests hold.
type rule struct {
	errno unix.Errno
	tests []test
}

// test holds if the argument's low 32 bits match one of the values or, when
// negated, none of them.
type test struct {
	argument uint32
	match    bpf.JumpTest
	values   []uint32
	negated  bool
}

func oneOf(argument uint32, values ...uint32) test {
	return test{argument, bpf.JumpEqual, values, false}
}
func noneOf(argument uint32, values ...uint32) test {
	return test{argument, bpf.JumpEqual, values, true}
}
func hasAny(argument, bits uint32) test {
	return test{argument, bpf.JumpBitsSet, []uint32{bits}, false}
}
func hasNone(argument, bits uint32) test {
	return test{argument, bpf.JumpBitsSet, []uint32{bits}, true}
}

func (f filter) deny(names string, tests ...test) { f.answer(unix.EPERM, names, tests...) }

func (f filter) answer(errno unix.Errno, names string, tests ...test) {
	for name := range strings.FieldsSeq(names) {
		f[name] = append(f[name], rule{errno, tests})
	}
}

func (f filter) assemble() ([]bpf.RawInstruction, error) {
	native, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	program := seccomp.NewProgram()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		number, exists := native.SyscallNames[name]
		if !exists {
			if name == "open" || name == "chmod" { // arm64 has only their successors
				continue
			}
			return nil, fmt.Errorf("%s has no system call %s", native.Name, name)
		}
		nextCall := program.NewLabel()
		program.JmpIfTrue(bpf.JumpNotEqual, uint32(number), nextCall)
		for _, r := range f[name] {
			r.assemble(&program)
		}
		program.Ret(seccomp.ActionAllow)
		program.SetLabel(nextCall)
	}
	program.Ret(seccomp.ActionAllow)
	body, err := program.Assemble()
	if err != nil {
		return nil, err
	}
	for i, instruction := range body {
		if instruction == (bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(pretend)}) {
			body[i] = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO}
		}
	}
	const numberOffset, architectureOffset = 0, 4
	return bpf.Assemble(append([]bpf.Instruction{
		bpf.LoadAbsolute{Off: architectureOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(native.ID), SkipTrue: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS},
		bpf.LoadAbsolute{Off: numberOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpGreaterThan, Val: lastKnownCall, SkipFalse: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}, body...))
}

func (r rule) assemble(program *seccomp.Program) {
	nextRule := program.NewLabel()
	for _, t := range r.tests {
		nextTest := program.NewLabel()
		matched, unmatched := nextTest, nextRule
		if t.negated {
			matched, unmatched = nextRule, nextTest
		}
		program.LdLo(t.argument)
		last := len(t.values) - 1
		for _, value := range t.values[:last] {
			program.JmpIfTrue(t.match, value, matched)
		}
		program.JmpIf(t.match, t.values[last], matched, unmatched)
		program.SetLabel(nextTest)
	}
	program.Ret(seccomp.ActionErrno | seccomp.Action(r.errno))
	program.SetLabel(nextRule)
}

// loadFilter puts this thread under f.
func loadFilter(f filter) error {
	raw, err := f.assemble()
	if err != nil {
		return err
	}
	code := make([]unix.SockFilter, len(raw))
	for i, instruction := range raw {
		code[i] = unix.SockFilter{Code: instruction.Op, Jt: instruction.Jt, Jf: instruction.Jf, K: instruction.K}
	}
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
