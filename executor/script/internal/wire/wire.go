// Package wire is what a pool and its workers say to each other: one JSON
// message a line, over the worker's standard input and output.
package wire

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/widget"
)

const (
	// WorkerName is the only argument of a process that is to be a worker.
	WorkerName = "arena-script-worker"
	// Greeting is the line that a worker starts with. Whatever the host program
	// printed before it is no message.
	Greeting = WorkerName + " is ready"
	// OutOfMemory is what a worker says on its standard error as it gives up. Go
	// says the same when the system refuses it memory.
	OutOfMemory = "out of memory"
	// MaxLineBytes bounds a message. The limits on values and sources keep below it.
	MaxLineBytes = 128 << 20
)

// Op says what a message is.
type Op string

// From the pool. The first four start a job, which ends with Done.
const (
	Bundle    Op = "bundle"    // the file Name in the folder Text, giving a Program
	Describe  Op = "describe"  // the module whose key is Text, giving its descriptor as Data
	Invoke    Op = "invoke"    // that module, with the arguments Data
	Evaluate  Op = "evaluate"  // the function body Text
	Reply     Op = "reply"     // to the request ID, or to Fetch
	Interrupt Op = "interrupt" // the time is up
)

// From a worker.
const (
	Fetch    Op = "fetch"    // the job's Program is not in its cache
	Call     Op = "call"     // the tool Name, with the arguments Data
	Ask      Op = "ask"      // the questions Data
	Progress Op = "progress" // the report Data
	Log      Op = "log"      // the line Text
	Waiting  Op = "waiting"  // it has nothing to do until a reply comes
	Running  Op = "running"  // it has again
	Done     Op = "done"     // with Data, Content, a Program or an Error
)

// Message is one line. Its Op says which fields count.
type Message struct {
	Op      Op              `json:"op"`
	ID      int             `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	Text    string          `json:"text,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	Content widget.Content  `json:"content,omitempty"`
	Error   *arenaerr.Error `json:"error,omitempty"`
	Program *Program        `json:"program,omitempty"`
	Limits  *Limits         `json:"limits,omitempty"` // the first message has only these
}

// Limits are those that a worker applies to itself.
type Limits struct {
	MemoryBytes, StackDepth, ValueBytes, LogBytes, Calls, ParallelCalls int
}

// Program is JavaScript that goja can run, and where it came from.
type Program struct {
	File      string
	Code      string
	SourceMap string
	Sources   string `json:",omitempty"` // every file that went into a bundle
}

// ErrorAt returns an error that names its place in a script. Line 0 is unknown.
func ErrorAt(code arenaerr.Code, file string, line int, message string) *arenaerr.Error {
	place := file
	if line > 0 {
		place = fmt.Sprintf("%s:%d", file, line)
	}
	return &arenaerr.Error{Code: code, Message: place + ": " + message, Context: map[string]any{"file": file, "line": line}}
}

// Conn is one end of the pipes. Any goroutine may send, and one may receive.
type Conn struct {
	lines *bufio.Scanner

	mu      sync.Mutex
	encoder *json.Encoder
}

// NewConn returns the end that reads in and writes out.
func NewConn(in io.Reader, out io.Writer) *Conn {
	c := &Conn{lines: bufio.NewScanner(in), encoder: json.NewEncoder(out)}
	c.lines.Buffer(nil, MaxLineBytes)
	c.encoder.SetEscapeHTML(false)
	return c
}

// Send writes one message.
func (c *Conn) Send(m Message) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.encoder.Encode(m)
}

// Receive reads one message.
func (c *Conn) Receive() (m Message, err error) {
	if !c.lines.Scan() {
		return m, io.ErrUnexpectedEOF
	}
	err = json.Unmarshal(c.lines.Bytes(), &m)
	return m, err
}

// AwaitGreeting reads up to the [Greeting].
func (c *Conn) AwaitGreeting() error {
	for c.lines.Scan() {
		if c.lines.Text() == Greeting {
			return nil
		}
	}
	return io.ErrUnexpectedEOF
}
