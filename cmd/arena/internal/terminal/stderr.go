package terminal

import (
	"io"
	"os"
	"sync/atomic"
)

var diverted atomic.Pointer[func(text string)]

// Stderr is where notices and logs go: the process's stderr, unless it is diverted.
var Stderr io.Writer = stderr{}

type stderr struct{}

func (stderr) Write(text []byte) (int, error) {
	if take := diverted.Load(); take != nil {
		(*take)(string(text))
		return len(text), nil
	}
	return os.Stderr.Write(text)
}

// Divert hands all that is written to [Stderr] to take, which must not block. It is
// for a program that draws on the terminal, and that a stray line would garble.
func Divert(take func(text string)) (restore func()) {
	diverted.Store(&take)
	return func() { diverted.Store(nil) }
}
