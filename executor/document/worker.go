package document

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	goruntime "runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync/atomic"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document/internal/pdftext"
	"github.com/arena/arena/executor/document/internal/workbook"
)

const (
	workerName      = "arena-document-worker"
	maxWorkerMemory = 512 << 20
	exitOutOfMemory = 3
)

// hasWorker keeps a binary that never calls Main from being started a second time.
var hasWorker atomic.Bool

// Main must be called at the start of the host's main function, or of TestMain. In
// a process that was started to read a PDF or a workbook, it never returns.
func Main() {
	if len(os.Args) < 2 || os.Args[0] != workerName {
		hasWorker.Store(true)
		return
	}
	results := json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // the parser prints
	debug.SetMaxStack(64 << 20)
	debug.SetMemoryLimit(maxWorkerMemory / 2)
	go watchWorker()
	data, err := io.ReadAll(os.Stdin)
	if err != nil || results.Encode(parse(data, os.Args[1:])) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// parse does a worker's job: "xlsx", or "pdf" and its first page.
func parse(data []byte, job []string) any {
	if job[0] == "xlsx" {
		return workbook.Read(data, maxCharacters, calculationTime)
	}
	first, _ := strconv.Atoi(job[len(job)-1])
	return pdftext.Read(data, first, maxPages, maxCharacters)
}

// watchWorker ends a worker that takes too much memory, or outlives its parent's patience.
func watchWorker() {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for deadline := time.Now().Add(timeout + time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if metrics.Read(sample); sample[0].Value.Uint64() > maxWorkerMemory {
			os.Exit(exitOutOfMemory)
		}
	}
	os.Exit(1)
}

func runWorker[Result any](ctx context.Context, data []byte, job ...string) (found Result, err error) {
	if !hasWorker.Load() {
		return found, arenaerr.Configuration.Errorf("this program cannot read such a file: its main function must call document.Main() first")
	}
	program := "/proc/self/exe" // it holds even after an upgrade has replaced the file
	if goruntime.GOOS != "linux" {
		if program, err = os.Executable(); err != nil {
			return found, arenaerr.Execution.Errorf("cannot start its reader: %w", err)
		}
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Args, cmd.Env, cmd.Stdin = append([]string{workerName}, job...), []string{}, bytes.NewReader(data)
	output, err := cmd.Output()
	switch {
	case cmd.ProcessState == nil:
		return found, arenaerr.Execution.Errorf("cannot start its reader: %w", err)
	case cmd.ProcessState.ExitCode() == exitOutOfMemory:
		return found, arenaerr.Limit.Errorf("reading it takes more than %d MB of memory; it may be damaged, or else split it", maxWorkerMemory>>20)
	case err != nil:
		return found, fmt.Errorf("its reader ended with %w", err)
	}
	return found, json.Unmarshal(output, &found)
}
