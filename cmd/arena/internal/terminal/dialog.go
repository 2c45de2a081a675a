package terminal

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/mattn/go-isatty"
)

// Is reports whether a file is a terminal.
func Is(file *os.File) bool {
	return isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd())
}

// Dialog asks the person at the terminal, one question at a time.
type Dialog struct {
	mu    sync.Mutex
	lines chan string
}

// NewDialog returns nil unless a person can both see a question and answer it.
func NewDialog() *Dialog {
	if !Is(os.Stdin) || !Is(os.Stderr) {
		return nil
	}
	return new(Dialog)
}

// Ask returns the line that is typed, or "" if the input or ctx ends first.
func (d *Dialog) Ask(ctx context.Context, question string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if ctx.Err() != nil {
		return ""
	}
	if d.lines == nil {
		d.lines = make(chan string)
		go d.read() // a read of the terminal cannot be interrupted, so it ends with the process
	}
	fmt.Fprint(os.Stderr, Text(question), " ")
	select {
	case line := <-d.lines:
		return line
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return ""
	}
}

func (d *Dialog) read() {
	defer close(d.lines)
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		d.lines <- strings.TrimSpace(input.Text())
	}
}

// Confirm is true only for a yes.
func (d *Dialog) Confirm(ctx context.Context, question string) bool {
	answer := strings.ToLower(d.Ask(ctx, question+" [y/N]"))
	return answer == "y" || answer == "yes"
}
