package document

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	goruntime "runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/document/internal/pdftext"
)

const (
	workerName      = "arena-pdf-worker"
	maxWorkerMemory = 512 << 20
	exitOutOfMemory = 3
)

// hasWorker keeps a binary that never calls Main from being started a second time.
var hasWorker atomic.Bool

// Main must be called at the start of the host's main function, or of TestMain. In
// a process that was started to read a PDF, it never returns.
func Main() {
	if len(os.Args) != 2 || os.Args[0] != workerName {
		hasWorker.Store(true)
		return
	}
	results := json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // the parser prints
	debug.SetMaxStack(64 << 20)
	debug.SetMemoryLimit(maxWorkerMemory / 2)
	go watchWorker()
	first, _ := strconv.Atoi(os.Args[1])
	data, err := io.ReadAll(os.Stdin)
	if err != nil || results.Encode(pdftext.Read(data, first, maxPages, maxCharacters)) != nil {
		os.Exit(1)
	}
	os.Exit(0)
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

func runWorker(ctx context.Context, data []byte, first int) (found pdftext.Result, err error) {
	if !hasWorker.Load() {
		return found, arenaerr.Configuration.Errorf("this program cannot read a PDF: its main function must call document.Main() first")
	}
	program := "/proc/self/exe" // it holds even after an upgrade has replaced the file
	if goruntime.GOOS != "linux" {
		if program, err = os.Executable(); err != nil {
			return found, arenaerr.Execution.Errorf("cannot start the PDF reader: %w", err)
		}
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Args, cmd.Env, cmd.Stdin = []string{workerName, strconv.Itoa(first)}, []string{}, bytes.NewReader(data)
	output, err := cmd.Output()
	switch {
	case cmd.ProcessState == nil:
		return found, arenaerr.Execution.Errorf("cannot start the PDF reader: %w", err)
	case cmd.ProcessState.ExitCode() == exitOutOfMemory:
		return found, arenaerr.Limit.Errorf("reading it takes more than %d MB of memory; it may be damaged", maxWorkerMemory>>20)
	case err != nil:
		return found, fmt.Errorf("the PDF reader ended with %w", err)
	}
	return found, json.Unmarshal(output, &found)
}

func readPDF(ctx context.Context, data []byte, first int) (Text, error) {
	found, err := runWorker(ctx, data, first)
	switch {
	case err != nil:
		return Text{}, err
	case found.Encrypted:
		return Text{}, arenaerr.Validation.Errorf("it is encrypted; save it without a password or restrictions")
	case found.Fault != "":
		return Text{}, errors.New(found.Fault)
	case first > found.Total:
		return Text{}, arenaerr.Validation.Errorf("it has no page %d: the last is %d", first, found.Total)
	}
	var content strings.Builder
	var damaged, empty, garbled []string
	for i, page := range found.Pages {
		number := strconv.Itoa(first + i)
		fmt.Fprintf(&content, "## Page %s\n\n%s\n\n", number, page.Text)
		switch {
		case page.Damaged:
			damaged = append(damaged, number)
		case page.Text == "":
			empty = append(empty, number)
		case strings.ContainsRune(page.Text, utf8.RuneError):
			garbled = append(garbled, number)
		}
	}
	text := Text{Content: strings.TrimSpace(content.String()), Pages: found.Total, PagesParsed: len(found.Pages)}
	text.Warning = about("Damaged, so text may be missing", damaged) + about("Without text, perhaps scanned", empty) +
		about("With characters that their font does not name, shown as U+FFFD", garbled)
	if last := first + len(found.Pages) - 1; last < found.Total {
		text.Truncated = true
		text.Warning += fmt.Sprintf("These are pages %d to %d of %d.", first, last, found.Total)
	}
	text.Warning = strings.TrimSpace(text.Warning)
	return text, nil
}

func about(finding string, pages []string) string {
	if pages == nil {
		return ""
	}
	return finding + ": page " + strings.Join(pages, ", ") + ". "
}
