package script_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/runtime"
)

func childrenOf(parent int) (children []int) {
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range statuses {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent)) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			children = append(children, pid)
		}
	}
	return children
}

// onlyChild returns the one child of parent, and a function that waits for its end.
func (w *world) onlyChild(parent int) (pid int, awaitExit func()) {
	w.Helper()
	children := childrenOf(parent)
	w.equal(len(children), 1)
	fd, err := unix.PidfdOpen(children[0], 0)
	w.must(err)
	w.Cleanup(func() { _ = unix.Close(fd) })
	return children[0], func() {
		w.Helper()
		for w.ctx.Err() == nil {
			if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 1000); ready > 0 {
				return
			}
		}
		w.Fatal("the worker lives on")
	}
}

// spinning returns a world in which a script tells when it has begun.
func spinning(t *testing.T) (w *world, code string, begun chan string) {
	begun = make(chan string, 1)
	w = newWorld(t, script.Options{Console: func(_, line string) { begun <- line }}, runtime.Options{})
	return w, "console.log('begun'); for (;;);", begun
}

func TestWorkersStartLazilyAndInheritNothing(t *testing.T) {
	w := plainWorld(t)
	w.watch(nil)
	w.equal(len(childrenOf(os.Getpid())), 0)

	w.write("../private.txt", "")
	inheritable, err := unix.Open(filepath.Join(w.dir, "../private.txt"), unix.O_RDONLY, 0)
	w.must(err)
	defer unix.Close(inheritable)
	w.gives(w.run("return 1"), "1")
	pid, _ := w.onlyChild(os.Getpid())
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	w.must(err)
	w.equal(string(environment), "")
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasSuffix(target, "private.txt") {
			t.Errorf("the worker has %s open", target)
		}
	}
}

func TestCancelKillsTheWorker(t *testing.T) {
	w, code, begun := spinning(t)
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- w.rt.ExecuteTool(ctx, "run_script", map[string]string{"code": code}).Err() }()
	receive(w, begun)
	_, awaitExit := w.onlyChild(os.Getpid())
	cancel()
	w.fails(receive(w, done), arenaerr.Cancelled)
	awaitExit()
	w.gives(w.run("return 1"), "1")
}

func TestCloseLeavesNoChild(t *testing.T) {
	w, code, begun := spinning(t)
	running := w.start(code)
	receive(w, begun)
	w.gives(w.run("return 1"), "1")
	w.equal(len(childrenOf(os.Getpid())), 2)
	w.must(w.pool.Close())
	w.equal(len(childrenOf(os.Getpid())), 0)
	w.fails(receive(w, running).Err(), arenaerr.Closed)
	w.fails(w.run("return 1").Err(), arenaerr.Closed)
}

func TestAKilledWorkerIsAToolError(t *testing.T) {
	w, code, begun := spinning(t)
	running := w.start(code)
	receive(w, begun)
	pid, _ := w.onlyChild(os.Getpid())
	w.must(unix.Kill(pid, unix.SIGKILL))
	w.fails(receive(w, running).Err(), arenaerr.Execution, "signal: killed")
	w.gives(w.run("return 1"), "1")
}

func TestAnIdleWorkerRetires(t *testing.T) {
	w := newWorld(t, script.Options{IdleTimeout: time.Second}, runtime.Options{})
	w.gives(w.run("return 1"), "1")
	_, awaitExit := w.onlyChild(os.Getpid())
	awaitExit()
	w.gives(w.run("return 1"), "1")
}

// startHost runs this binary as a host, and returns the first line that it prints.
func (w *world) startHost(role string) (*os.Process, string) {
	host := exec.CommandContext(w.ctx, os.Args[0])
	host.Env = []string{roleVariable + "=" + role}
	output, err := host.StdoutPipe()
	w.must(err)
	w.must(host.Start())
	w.Cleanup(func() { _, _ = host.Process.Kill(), host.Wait() })
	line, err := bufio.NewReader(output).ReadString('\n')
	w.must(err)
	return host.Process, line
}

func TestABusyWorkerDiesWithItsHost(t *testing.T) {
	w := plainWorld(t)
	host, line := w.startHost("proper")
	w.equal(line, "spinning\n")
	_, awaitExit := w.onlyChild(host.Pid)
	w.must(host.Kill())
	awaitExit()
}

func TestAHostIsToldToAddTheHook(t *testing.T) {
	w := plainWorld(t)
	_, line := w.startHost("forgetful")
	w.contains(line, "add script.Main() as the first line of main")
}
