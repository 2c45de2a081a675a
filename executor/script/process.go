package script

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script/internal/wire"
)

const (
	startTimeout      = 30 * time.Second
	maxLastWordsBytes = 2 << 10
)

// process is a worker, seen from its pool.
type process struct {
	*wire.Conn
	cmd        *exec.Cmd
	output     *os.File
	lastWords  head
	exited     chan struct{}
	retirement *time.Timer // while it is idle
}

// ownProgram returns a path of this program. On Linux that holds even after an
// upgrade has replaced the file.
func ownProgram() (string, error) {
	if goruntime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// startProcess returns a worker that is ready. It counts in alive until it exits.
func startProcess(ctx context.Context, limits *wire.Limits, alive *sync.WaitGroup) (*process, error) {
	path, err := ownProgram()
	if err != nil {
		return nil, err
	}
	// Not StdoutPipe, which Wait would close before all of it is read.
	output, workerEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &process{output: output, exited: make(chan struct{})}
	p.cmd = &exec.Cmd{Path: path, Args: []string{wire.WorkerName}, Env: []string{}, Stdout: workerEnd, Stderr: &p.lastWords}
	input, err := p.cmd.StdinPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	_ = workerEnd.Close()
	if err != nil {
		_ = output.Close()
		return nil, err
	}
	p.Conn = wire.NewConn(output, input)
	alive.Go(func() {
		_ = p.cmd.Wait() // ProcessState has it
		close(p.exited)
	})

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, p.kill)
	if err = p.AwaitGreeting(); err == nil {
		err = p.Send(wire.Message{Limits: limits})
	}
	if !stop() || err != nil {
		return nil, fmt.Errorf("it ended with %s; script.Main() must be the first line of main", p.epitaph())
	}
	return p, nil
}

// kill ends the process, and with it any read or write that waits on it.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may be gone already
	_ = p.output.Close()
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// epitaph makes sure that the process has ended, and tells how.
func (p *process) epitaph() string {
	p.kill()
	<-p.exited
	first, _, _ := strings.Cut(strings.TrimSpace(string(p.lastWords)), "\n")
	return strings.TrimSuffix(fmt.Sprintf("%s: %s", p.cmd.ProcessState, first), ": ")
}

// causeOfDeath explains a worker that broke off in the middle of a job.
func (p *process) causeOfDeath(file string, memoryBytes int) *arenaerr.Error {
	epitaph := p.epitaph()
	said := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(string(p.lastWords), phrase) })
	}
	switch {
	case said("stack overflow"):
		return wire.ErrorAt(arenaerr.Limit, file, 0, "the script ran out of stack: its code or data is nested too deeply")
	case said(wire.OutOfMemory, "cannot allocate", "failed to allocate", "address space collisions"):
		return wire.ErrorAt(arenaerr.Limit, file, 0,
			fmt.Sprintf("the script needs more than %d MiB of memory: work on less at a time", memoryBytes>>20))
	}
	return wire.ErrorAt(arenaerr.Execution, file, 0, "the script's worker ended with "+epitaph)
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	*h = append(*h, data[:min(len(data), maxLastWordsBytes-len(*h))]...)
	return len(data), nil
}
