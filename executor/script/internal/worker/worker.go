// Package worker is the process that scripts run in. It does one job at a time,
// each in a fresh VM, and exits when its standard input ends.
package worker

import (
	"fmt"
	"os"
	"os/signal"
	goruntime "runtime"
	"sync/atomic"

	"github.com/dop251/goja"

	"github.com/arena/arena/executor/script/internal/bundle"
	"github.com/arena/arena/executor/script/internal/wire"
)

type worker struct {
	conn     *wire.Conn
	limits   wire.Limits
	inbox    chan wire.Message
	current  atomic.Pointer[goja.Runtime]
	memory   *memoryGuard
	programs cache
}

// Serve does jobs until the pool goes away. It does not return.
func Serve() {
	signal.Ignore(os.Interrupt) // Ctrl-C is for the host to act on
	goruntime.GOMAXPROCS(2)     // the script, and whatever watches it
	w := &worker{conn: wire.NewConn(os.Stdin, os.Stdout)}
	fmt.Print("\n" + wire.Greeting + "\n")
	w.limits = *w.receive().Limits
	if err := confine(w.limits.MemoryBytes); err != nil {
		quit(err.Error())
	}
	w.memory = guardMemory(w.limits.MemoryBytes)
	// There is room for all that can be under way, so listen never blocks.
	w.inbox = make(chan wire.Message, w.limits.ParallelCalls+2)
	go w.listen()
	for message := range w.inbox {
		if message.Op == wire.Reply || message.Op == wire.Interrupt {
			continue // it crossed the end of its job
		}
		w.memory.watch()
		outcome := w.do(message)
		outcome.Op = wire.Done
		w.send(outcome)
		w.memory.rest()
	}
}

func (w *worker) do(job wire.Message) (outcome wire.Message) {
	if job.Op == wire.Bundle {
		outcome.Program, outcome.Error = bundle.Module(job.Text, job.Name)
		return outcome
	}
	p, err := w.program(job)
	if err != nil {
		return wire.Message{Error: err}
	}
	r := newRun(w, p)
	w.current.Store(r.vm)
	defer w.current.Store(nil)
	return r.execute(job)
}

// listen reads while a script runs, and so also notices that the host has died.
func (w *worker) listen() {
	for {
		message := w.receive()
		if vm := w.current.Load(); vm != nil && message.Op == wire.Interrupt {
			vm.Interrupt(nil)
		}
		w.inbox <- message
	}
}

func (w *worker) receive() wire.Message {
	message, err := w.conn.Receive()
	if err != nil {
		quit(err.Error())
	}
	return message
}

func (w *worker) send(message wire.Message) {
	if err := w.conn.Send(message); err != nil {
		quit(err.Error())
	}
}

func quit(reason string) {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(1)
}
