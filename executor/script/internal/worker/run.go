package worker

import (
	"errors"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/arena/arena/executor/script/internal/bundle"
	"github.com/arena/arena/executor/script/internal/wire"
)

var (
	errTimeUp = errors.New("the script was still waiting for a timer")
	errStuck  = errors.New("the script waits for a promise that nothing can settle")
)

// run is one job's VM and event loop.
type run struct {
	*worker
	program *program
	vm      *goja.Runtime
	// These are taken before the script can replace them.
	parse, stringify goja.Callable
	errorType        goja.Value

	started   bool // the module is loaded, and its function called
	requests  requests
	timers    timers
	made      map[*goja.Object]wire.Message // what the helpers returned, and what each stands for
	unhandled map[*goja.Promise]int         // rejections, with their order
	rejected  int
}

func newRun(w *worker, p *program) *run {
	r := &run{worker: w, program: p, vm: goja.New(), unhandled: map[*goja.Promise]int{}}
	r.vm.SetParserOptions(parser.WithDisableSourceMaps) // for eval
	r.vm.SetMaxCallStackSize(w.limits.StackDepth)
	r.vm.SetPromiseRejectionTracker(func(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
		if operation == goja.PromiseRejectionHandle {
			delete(r.unhandled, promise)
			return
		}
		r.rejected++
		r.unhandled[promise] = r.rejected
	})
	codec := r.vm.Get("JSON").ToObject(r.vm)
	r.parse, _ = goja.AssertFunction(codec.Get("parse"))
	r.stringify, _ = goja.AssertFunction(codec.Get("stringify"))
	r.errorType = r.vm.Get("Error")
	return r
}

func (r *run) execute(job wire.Message) (outcome wire.Message) {
	r.installGlobals(job.Op != wire.Evaluate)
	main, descriptor, err := r.load()
	switch {
	case err != nil:
	case job.Op == wire.Describe:
		err = r.enter(func() { outcome.Data = r.encode(descriptor, "the descriptor") })
	default:
		outcome, err = r.call(main, job.Data)
	}
	if err != nil {
		return wire.Message{Error: r.explain(err)}
	}
	return outcome
}

func (r *run) load() (main goja.Callable, descriptor goja.Value, err error) {
	_ = r.vm.Set(bundle.Register, func(call goja.FunctionCall) goja.Value {
		main, _ = goja.AssertFunction(call.Argument(0))
		descriptor = call.Argument(1)
		return goja.Undefined()
	})
	if _, err = r.vm.RunProgram(r.program.compiled); err == nil && (main == nil || goja.IsUndefined(descriptor)) {
		err = errors.New(`a tool needs "export const descriptor = {...}" and "export default async function (args) {...}"; ` +
			"to make this file a library, start its name with _")
	}
	return main, descriptor, err
}

// call runs main until it has returned and all the calls that it made have ended.
func (r *run) call(main goja.Callable, arguments []byte) (outcome wire.Message, err error) {
	r.started = true
	promise, resolve, _ := r.vm.NewPromise()
	err = r.enter(func() { check(resolve(must(main(goja.Undefined(), r.decode(arguments))))) })
	for err == nil && (promise.State() == goja.PromiseStatePending || promise.State() == goja.PromiseStateFulfilled && len(r.requests.open) > 0) {
		err = r.turn()
	}
	if promise.State() == goja.PromiseStateRejected && err == nil {
		err = thrown{promise.Result()}
	}
	if err == nil || errors.Is(err, errStuck) {
		err = r.firstUnhandled(err)
	}
	if err == nil {
		err = r.enter(func() { outcome = r.outcome(promise.Result()) })
	}
	return outcome, err
}

// turn waits for a reply or a timer, and runs what follows from it.
func (r *run) turn() error {
	var due <-chan time.Time
	if len(r.timers.queue) > 0 {
		due = time.After(time.Until(r.timers.queue[0].due))
	}
	calling := len(r.requests.open) > 0
	if !calling && due == nil {
		return errStuck
	}
	pause := calling && len(r.inbox) == 0
	if pause {
		r.send(wire.Message{Op: wire.Waiting})
		r.memory.rest()
	}
	next := r.fireTimer
	select {
	case <-due:
	case message := <-r.inbox:
		if message.Op == wire.Interrupt {
			return errTimeUp
		}
		next = func() { r.settle(message) }
	}
	if pause {
		r.send(wire.Message{Op: wire.Running})
		r.memory.watch()
	}
	return r.enter(next)
}

// firstUnhandled keeps a missing await from hiding a failure.
func (r *run) firstUnhandled(otherwise error) error {
	first, err := r.rejected+1, otherwise
	for promise, order := range r.unhandled {
		if order < first {
			first, err = order, thrown{promise.Result()}
		}
	}
	return err
}

// enter runs f as the VM would run a function: f may throw by panicking, and the
// promise jobs that it queues run afterwards.
func (r *run) enter(f func()) error {
	wrapped, _ := goja.AssertFunction(r.vm.ToValue(func(goja.FunctionCall) goja.Value {
		f()
		return goja.Undefined()
	}))
	_, err := wrapped(goja.Undefined())
	return err
}

// check throws an error of the VM on.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
