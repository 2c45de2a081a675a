//go:build linux && (amd64 || arm64)

package sandbox_test

import (
	"fmt"
	"os"
	"os/exec"
	goruntime "runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// call returns a script that makes one system call, and prints its errno if it fails.
func call(number int, arguments string) string {
	return fmt.Sprintf(`perl -e '$b = "\0" x 256; syscall(%d, %s) >= 0 or do { print $!+0; exit 1 }'`, number, arguments)
}

// answers checks the errno of a call that, without the sandbox, succeeds or fails otherwise.
func (m *machine) answers(script string, errno unix.Errno) {
	m.t.Helper()
	want := fmt.Sprint(int(errno))
	if got, _ := m.confined(script); got != want {
		m.t.Errorf("%s\ngave errno %q, want %s", script, got, want)
	}
	if got, _ := m.free(script); got == want {
		m.t.Logf("%s\nis refused on this system even without the sandbox", script)
	}
}

func TestNoCapabilityIsLeft(t *testing.T) {
	onEachKernel(t, func(_ *testing.T, m *machine) {
		sets := "Inh|Prm|Eff|Amb"
		if os.Geteuid() == 0 || m.features.Mounts {
			sets += "|Bnd"
			m.prints(`perl -e 'print syscall(`+fmt.Sprint(unix.SYS_PRCTL, ",", unix.PR_GET_SECUREBITS)+`, 0, 0, 0, 0)'`, "239")
		}
		m.prints(`grep -E '^Cap(`+sets+`)' /proc/self/status | cut -f2 | uniq`, "0000000000000000\n")
		m.prints(`grep NoNewPrivs /proc/self/status`, "NoNewPrivs:\t1\n")
		if os.Geteuid() == 0 {
			m.refuses(`touch f; chown 1 f`)
		}
	})
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	need(t, "perl")
	onEachKernel(t, func(t *testing.T, m *machine) {
		other := exec.CommandContext(t.Context(), "sleep", "60")
		other.Env = []string{"SECRET=made-up"}
		check(t, other.Start())
		t.Cleanup(func() { _ = other.Wait() })
		pid := other.Process.Pid

		m.refuses(
			fmt.Sprintf(`grep -q made-up /proc/%d/environ`, pid), fmt.Sprintf(`readlink /proc/%d/fd/0`, pid),
			`: </proc/$PPID/environ`, `kill -0 $PPID`,
			call(unix.SYS_PRLIMIT64, fmt.Sprintf("%d, %d, $b, 0", pid, unix.RLIMIT_CORE)),
		)
		m.answers(call(unix.SYS_PTRACE, fmt.Sprintf("%d, %d, 0, 0", unix.PTRACE_SEIZE, pid)), unix.EPERM)
		m.answers(fmt.Sprintf(`perl -e 'open F, "/proc/%d/mem" or print $!+0'`, pid), unix.EACCES)
		if m.features.ScopesSignals() {
			m.refuses(fmt.Sprintf(`kill -0 %d`, pid))
		}
		m.prints(`sleep 60 & kill -0 $!; kill -9 $!; wait $! 2>/dev/null || echo $?`, "137\n")
	})
}

func TestNoSecretIsInherited(t *testing.T) {
	m := newMachine(t)
	for name, value := range map[string]string{
		"OPENAI_API_KEY": "made-up", "HARMLESS_NAME": "made-up", "DATABASE_URL": "postgres://u:made-up@db.invalid",
		"https_proxy": "u:made-up@proxy.invalid", "PIP_INDEX_URL": "https://made-up@index.invalid", "GOPROXY": "https://go.invalid?key=made-up",
	} {
		t.Setenv(name, value)
		m.refuses(`printenv ` + name + ` | grep made-up`)
	}
	t.Setenv("TZ", "Asia/Tokyo")
	m.grant.Env = append(m.grant.Env, "HOME=/given")
	m.prints(`echo $TZ; tr '\0' '\n' </proc/$$/environ | grep ^HOME=`, "Asia/Tokyo\nHOME=/given\n")
}

func TestNoDescriptorIsInherited(t *testing.T) {
	m := newMachine(t)
	file, err := os.Open(m.root + "/home/notes")
	check(t, err)
	defer file.Close()
	leaked, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD, 50)
	check(t, err)
	defer unix.Close(leaked)
	m.refuses(fmt.Sprintf(`cat <&%d`, leaked))
	m.prints(`ls /proc/$$/fd; true`, "0\n1\n2\n")
}

func TestSideDoorsOfTheKernelAreShut(t *testing.T) {
	need(t, "perl")
	m := newMachine(t)
	for script, errno := range map[string]unix.Errno{
		call(unix.SYS_IO_URING_SETUP, "1, $b"):                                         unix.ENOSYS,
		call(unix.SYS_CLONE3, "0, 0"):                                                  unix.ENOSYS,
		call(unix.SYS_UNSHARE, fmt.Sprint(unix.CLONE_NEWUSER)):                         unix.EPERM,
		call(unix.SYS_CLONE, fmt.Sprint(unix.CLONE_NEWUSER|unix.CLONE_FS, ", 0")):      unix.EPERM,
		call(unix.SYS_KEYCTL, fmt.Sprint("0, ", unix.KEY_SPEC_PROCESS_KEYRING, ", 1")): unix.EPERM,
		call(unix.SYS_SHMGET, "0, 0, 0"):                                               unix.EPERM,
		call(unix.SYS_IOCTL, fmt.Sprint("1, ", unix.TIOCSTI, ", $b")):                  unix.EPERM,
		call(unix.SYS_IOCTL, fmt.Sprint("1, ", 1<<32|unix.TIOCSTI, ", $b")):            unix.EPERM,
		call(1<<30|unix.SYS_GETPID, "0"):                                               unix.ENOSYS, // x32
	} {
		m.answers(script, errno)
	}
}

func TestAForeignArchitectureIsKilled(t *testing.T) {
	if goruntime.GOARCH != "amd64" {
		t.Skip("the program is for x86")
	}
	need(t, "gcc")
	m := newMachine(t)
	m.prints(`echo 'int main() { long n = 20; __asm__ volatile("int $0x80" : "+a"(n)); return 0; }' | gcc -xc -o getpid32 -`, "")
	if _, err := m.free("./getpid32"); err != nil {
		t.Skip("this kernel has no 32-bit calls")
	}
	if output, _ := m.confined(`ulimit -c 0; ./getpid32 || echo $?`); !strings.HasSuffix(output, fmt.Sprintln(128+int(unix.SIGSYS))) {
		t.Errorf("got %q", output)
	}
}
